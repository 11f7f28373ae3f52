import type { Stance, Verdict, WitnessName } from "../core/claims.js";
import type { Testimony } from "../core/evidence.js";
import type { Body, Trigger } from "../core/reflex.js";

/** Something that the fingers did, and what the latest look made of it. */
export interface Act {
  readonly since: Body;
  verdict: Verdict;
  testimony: Testimony | undefined;
}

/** From one move of the fingers to the next; its verdict is about the grasp. */
export interface Phase extends Act {
  readonly kind: "start" | "closed" | "slipped" | "opened";
  /** A camera has seen something go with the hand, whatever the fingers feel. */
  seenCarried: boolean;
}

/** Where the fingers let go of something; its verdict is about the placement `subgoal`. */
export interface LetGo extends Act {
  subgoal: number | undefined;
}

/** Longer than fingers take to close, so that the baseline has no contact force in it. */
const BASELINE_SECONDS = 0.5;
const MAX_LET_GOS = 8;
const BEGINS: Partial<Record<Trigger, Phase["kind"]>> = { closed: "closed", slip: "slipped", release: "opened" };

export const said = ({ testimony }: Act, name: WitnessName, stance: Stance): boolean =>
  testimony?.claims.some((claim) => claim.witness === name && claim.stance === stance) ?? false;

/** What the fingers have done, as the triggers tell it. */
export class Hand {
  phase: Phase;
  /** Those that no placement has been earned by, oldest first. */
  letGos: LetGo[] = [];
  /** The arm when the fingers last closed: where anything in them came from. */
  graspedAt: Body | undefined;
  emptyHanded: Body | undefined;
  grasps = 0;
  /** Set while Pawl itself opens the fingers, which places nothing. */
  puttingBack = false;
  #lastOpen: Body | undefined;

  constructor(body: Body) {
    this.phase = { kind: "start", since: body, verdict: "unknown", testimony: undefined, seenCarried: false };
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
    const unjudged = { since, verdict: "unknown", testimony: undefined } as const;
    this.phase = { ...unjudged, kind, seenCarried: false };
    if (kind !== "closed") {
      // What slips may fall into its place, too.
      const hadSomething = last.kind === "closed" && (last.since.grip !== "empty" || last.seenCarried);
      if (!hadSomething || this.puttingBack) return;
      if (this.letGos.push({ ...unjudged, subgoal: undefined }) > MAX_LET_GOS) this.letGos.shift();
    } else if (last.kind === "start" || last.kind === "opened") {
      // Fingers that close further after a slip are still on the same grasp.
      this.graspedAt = since;
      this.grasps += 1;
    }
  }

  /** Only a failed verdict in which nothing was felt, and nothing ever seen, shows that opening drops nothing. */
  mayHold(body: Body): boolean {
    const { phase } = this;
    const empty = phase.verdict === "failed" && said(phase, "grip", "refutes") && body.grip === "empty";
    return body.gripperCommand === "closed" && (!empty || phase.seenCarried);
  }
}
