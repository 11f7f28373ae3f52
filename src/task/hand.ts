import type { Stance, Verdict, WitnessName } from "../core/claims.js";
import type { Testimony } from "../core/evidence.js";
import type { Pose } from "../core/geometry.js";
import { type Body, type Trigger, WIDE_OPEN_SHARE } from "../core/reflex.js";

/** Something that the fingers did, and what the latest look made of it. */
export interface Act {
  readonly since: Body;
  verdict: Verdict;
  testimony: Testimony | undefined;
  /** Only the verifier could confirm it, and gave no answer when it was last asked. */
  unanswered?: boolean;
}

/** From one move of the fingers to the next; its verdict is about the grasp. */
export interface Phase extends Act {
  readonly kind: "start" | "closed" | "slipped" | "opened";
  /** A camera has seen something go with the hand, whatever the fingers feel. */
  seenCarried: boolean;
  /** A person says that the fingers are empty, or they were found so before the task. */
  knownEmpty?: boolean;
  /** They closed for a push, a drawer or a switch. */
  working?: boolean;
}

/** Where the fingers let go of something; its verdict is about the next placement. */
export interface LetGo extends Act {
  /** It was not that placement, or cannot be shown to have been. */
  dismissed: boolean;
  readonly graspedAt: Pose | undefined;
}

/** Longer than fingers take to close, so that the baseline has no contact force in it. */
const BASELINE_SECONDS = 0.5;
const MAX_LET_GOS = 8;
/** A handle stays at its height. What the fingers take further up or down than this is being carried. */
const LEVEL_METRES = 0.02;
/** As in the reflex: fingers have moved by this much, whatever their sensor's noise. */
const MOVED_METRES = 0.002;
const BEGINS: Partial<Record<Trigger, Phase["kind"]>> = { closed: "closed", slip: "slipped", release: "opened" };

const isCarrying = ({ seenCarried, verdict }: Phase): boolean => seenCarried || verdict === "achieved";

export const unjudged = (since: Body): Act => ({ since, verdict: "unknown", testimony: undefined });

export const said = ({ testimony }: Act, name: WitnessName, stance: Stance): boolean =>
  testimony?.claims.some((claim) => claim.witness === name && claim.stance === stance) ?? false;

export interface FingerSettings {
  readonly maxOpeningMetres: number;
  readonly emptyBelowMetres: number;
}

/** What the opening alone says. After a restart the reflex has sent no command, and nothing else shows a grasp. */
export function gapOf({ openingMetres }: Body, settings: FingerSettings): "wide" | "partial" | "shut" | undefined {
  if (openingMetres === undefined) return undefined;
  if (openingMetres <= settings.emptyBelowMetres) return "shut";
  return openingMetres < WIDE_OPEN_SHARE * settings.maxOpeningMetres ? "partial" : "wide";
}

/** Whether fingers that still count as holding have closed further meanwhile. */
export const gaveWay = (before: Body, after: Body): boolean =>
  after.grip === "holding" && (before.openingMetres ?? 0) - (after.openingMetres ?? 0) > MOVED_METRES;

/** What the fingers have done, as the triggers tell it. */
export class Hand {
  phase: Phase;
  /** Those that no placement has been earned by, oldest first. */
  letGos: LetGo[] = [];
  /** The tool when the fingers last closed: where anything in them came from. */
  graspedAt: Pose | undefined;
  emptyHanded: Body | undefined;
  grasps = 0;
  /** Set while Pawl itself opens the fingers, which places nothing. */
  puttingBack = false;
  /** Set while Pawl closes fingers that were closed before a restart, which is no new grasp. */
  takingOver = false;
  #lastOpen: Body | undefined;

  constructor(body: Body) {
    this.phase = { ...unjudged(body), kind: "start", seenCarried: false };
  }

  sample(body: Body): void {
    if (body.grip !== "open" || body.observedAt < (this.#lastOpen?.observedAt ?? -Infinity) + BASELINE_SECONDS) return;
    this.emptyHanded = this.#lastOpen ?? body;
    this.#lastOpen = body;
  }

  feel(trigger: Trigger, since: Body): void {
    const kind = BEGINS[trigger];
    if (kind === undefined) return;
    const last = this.phase;
    const worked = this.atWork(since);
    this.phase = { ...unjudged(since), kind, seenCarried: false };
    if (kind !== "closed") {
      // What slips may fall into its place, too.
      const hadSomething = last.kind === "closed" && (last.since.grip !== "empty" || last.seenCarried);
      if (hadSomething && !this.puttingBack && !last.knownEmpty && !worked) this.letGo(since);
    } else if (this.takingOver) {
      this.takingOver = false;
    } else if (last.kind === "start" || last.kind === "opened") {
      // Fingers that close further after a slip are still on the same grasp.
      this.graspedAt = since.tool;
      this.grasps += 1;
    }
  }

  letGo(since: Body): void {
    if (this.letGos.push({ ...unjudged(since), dismissed: false, graspedAt: this.graspedAt }) > MAX_LET_GOS)
      this.letGos.shift();
  }

  /** The skill is at a subgoal that carries nothing. */
  work(body: Body): void {
    const { phase } = this;
    if ((phase.kind !== "closed" && phase.kind !== "slipped") || isCarrying(phase)) return;
    phase.working = true;
    phase.knownEmpty ||= body.grip === "empty";
  }

  /** The fingers are a fist to push with, or are on a handle. Either way, opening them drops nothing. */
  atWork({ tool }: Body): boolean {
    const { working, knownEmpty } = this.phase;
    // A policy that runs ahead may take the next thing while the pointer is still at the deed.
    if (!working || isCarrying(this.phase)) return false;
    const level = Math.abs(tool.position[2] - (this.graspedAt?.position[2] ?? Number.NaN)) <= LEVEL_METRES;
    return knownEmpty === true || level;
  }

  dismissLetGos(): void {
    for (const letGo of this.letGos) letGo.dismissed = true;
  }

  /** What was not one placement may have been another. */
  reopenLetGos(): void {
    for (const letGo of this.letGos) Object.assign(letGo, unjudged(letGo.since), { dismissed: false });
  }

  /** With the fingers at rest after a wait. Those that a person opened while the arm was idle fired no trigger. */
  catchUp(body: Body): void {
    const { kind } = this.phase;
    if ((kind === "closed" || kind === "slipped") && body.grip === "open") this.feel("release", body);
    this.puttingBack = false;
    this.takingOver = false;
  }

  /** Only a failed verdict in which nothing was felt, and nothing ever seen, shows that opening drops nothing. */
  mayHold(body: Body): boolean {
    const { phase } = this;
    if (phase.knownEmpty || this.atWork(body)) return false;
    const empty = phase.verdict === "failed" && said(phase, "grip", "refutes") && body.grip === "empty";
    return body.gripperCommand === "closed" && (!empty || phase.seenCarried);
  }
}
