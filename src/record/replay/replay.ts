import type { Claim, Ruling } from "../../core/claims.js";
import { type Effect, formatEffect } from "../../core/effects.js";
import { messageOf } from "../../core/errors.js";
import type { Camera } from "../../core/frames.js";
import type { NamedThing } from "../../core/news.js";
import type { Body, ReflexEvent, ReflexRequest } from "../../core/reflex.js";
import type { Glance } from "../../evidence/glance.js";
import type { Panel } from "../../evidence/panel.js";
import { parseDescription } from "../../robot/description/description.js";
import { NativeReflex } from "../../robot/reflex/native-reflex.js";
import type { ReflexSettings } from "../../robot/reflex/settings.js";
import { isUnbounded, shadowReflex } from "../../robot/reflex/unbounded.js";
import type { Item, Recording } from "../recording.js";
import { rowsOf } from "../tape.js";
import { type Commanded, drift, makeRequest, step } from "./drive.js";
import { glanceOf, rehear } from "./rehear.js";
import type { Difference, ReplayedVerdict, ReplayResult } from "./result.js";

export interface ReplayParts {
  readonly settings: ReflexSettings;
  readonly cameras: readonly Camera[];
  readonly panel: Panel;
  /** Lets the panel know of a thing that the operator named. */
  name(thing: NamedThing): void;
}

interface Asked {
  readonly recorded: readonly Claim[];
  readonly claims: readonly Claim[] | undefined;
}

/** A look that is given up is never judged. No more than a few are under way at once. */
const MAX_OPEN_LOOKS = 8;
/** An arm trails its command by more, so within this the recorded senses still stand for the replayed motion. */
const SAME_MOTION_RADIANS = 0.01;

const nameOf = (event: ReflexEvent | undefined): string =>
  event === undefined ? "none" : event.type === "trigger" ? event.trigger : event.fault.code;
const wordsOf = ({ verdict, basis, pointer }: Ruling): string =>
  `${verdict}${basis === "ruled" ? "" : ` (${basis})`}, pointer ${pointer}`;

function remember<T>(looks: Map<number, T>, id: number, value: T): void {
  looks.set(id, value);
  for (const old of looks.keys()) if (old <= id - MAX_OPEN_LOOKS) looks.delete(old);
}

/** Gives a new reflex and the panel what the run's own were given, in the same order, and compares what they decide. */
class Replay {
  readonly #reflex: NativeReflex;
  readonly #glances = new Map<number, Glance>();
  /** By look: the fresh claims, or the camera whose frames are missing. */
  readonly #heard = new Map<number, Claim[] | string>();
  /** What the replayed reflex has done, and the recording has yet to show. */
  readonly #events: ReflexEvent[] = [];
  readonly #rulings: Ruling[] = [];
  readonly #asked: Asked[] = [];
  readonly #verdicts: ReplayedVerdict[] = [];
  readonly #gaps: ReplayResult["gaps"][number][] = [];
  readonly #compared = { steps: 0, commands: 0, events: 0, rulings: 0, claims: 0 };
  #driftRadians = 0;
  #changedCommand: [recorded: string, replayed: string] | undefined;
  /** The replayed reflex has sent a command that the recording has yet to show. */
  #sent = false;
  /** The last recorded command. */
  #commanded: Commanded | undefined;
  #unlisted: ReplayedVerdict | undefined;
  #effects: readonly Effect[] = [];
  #difference: Difference | undefined;
  #claimsChanged = 0;
  #now: number;

  constructor(
    private readonly recording: Recording,
    private readonly parts: ReplayParts,
  ) {
    const { arm, origin } = recording.header;
    this.#now = origin;
    const makings = [parseDescription(arm.urdf, arm), parts.settings, arm.output, { now: () => this.#now }] as const;
    this.#reflex = isUnbounded(arm.output) ? shadowReflex(...makings) : new NativeReflex(...makings);
    this.#reflex.onEvent((event) => this.#events.push(event));
    this.#reflex.tap({ ruling: (ruling) => this.#rulings.push(ruling) });
  }

  async run(): Promise<ReplayResult> {
    try {
      for await (const item of this.recording.items()) {
        await this.#take(item);
        if (this.#difference || item.type === "gap") break;
      }
    } catch (error) {
      this.#gaps.push({
        kind: "damaged",
        at: this.#since(),
        message: `the rest cannot be replayed: ${messageOf(error)}`,
      });
    }
    return {
      identical: this.#difference === undefined && this.#gaps.length === 0,
      release: this.recording.header.release,
      verdicts: this.#verdicts,
      difference: this.#difference,
      gaps: this.#gaps,
      seconds: this.#since(),
      compared: this.#compared,
      driftRadians: this.#driftRadians,
      claimsChanged: this.#claimsChanged,
    };
  }

  async #take(item: Item): Promise<void> {
    if (item.type === "tape") this.#play(item.tape);
    else if (item.type === "request") this.#request(item.at, item.request, item.look);
    else if (item.type === "trigger" || item.type === "fault") this.#compareEvent(item);
    else if (item.type === "ruling") this.#compareRuling(item.ruling);
    else if (item.type === "verdict") this.#list();
    else if (item.type === "task") this.#effects = item.subgoals.map(({ effect }) => effect);
    else if (item.type === "named") this.parts.name(item.thing);
    else if (item.type === "end") this.#checkNothingOwed();
    else if (item.type === "memory") {
      this.#reflex.binding.recall(
        Object.fromEntries(Object.entries(item.memory).map(([name, all]) => [name, all.map(Number)])),
      );
    } else if (item.type === "gap") {
      const { kind, at, until, message } = item;
      this.#gaps.push({ kind, at: this.#since(at), until: until && this.#since(until), message });
    } else if (item.type === "look") {
      remember(this.#glances, item.id, glanceOf(item, this.#body(), this.parts.cameras, this.recording.shelf));
    } else if (item.type === "testimony") {
      // A look that began before the recording did is never judged in it.
      const glance = this.#glances.get(item.id);
      this.#glances.delete(item.id);
      if (glance) remember(this.#heard, item.id, await rehear(this.parts.panel, glance, this.#body(), item));
    }
  }

  #play(tape: Float64Array): void {
    const reflex = this.#reflex;
    for (const row of rowsOf(tape, reflex.jointNames.length)) {
      if (row.kind === "command") {
        this.#compared.commands++;
        this.#commanded = row;
        this.#compareCommand(row);
        continue;
      }
      if (row.kind !== "lease") this.#checkNothingOwed();
      if (this.#difference) return;
      this.#now = row.now;
      if (row.kind === "step") step(reflex, row);
      else if (row.kind === "tick") reflex.tick();
      else reflex.renewLease();
      if (row.kind === "step") this.#compared.steps++;
      if (row.kind !== "lease") this.#sent = reflex.command.send;
    }
  }

  /** Before each turn: all that the last one gave must have been in the recording too. */
  #checkNothingOwed(): void {
    // Sending no command leaves the arm at the last one.
    if (this.#sent && this.#commanded) this.#compareCommand(this.#commanded);
    const [event] = this.#events;
    if (event)
      this.#differ(
        event.type,
        "none",
        event.type === "fault" ? `${nameOf(event)}: ${event.fault.message}` : nameOf(event),
      );
    else if (this.#changedCommand) this.#differ("command", ...this.#changedCommand);
  }

  /** A change is held back until the next turn, since a fault that caused it says more. */
  #compareCommand(row: Commanded): void {
    const { jointNames, command } = this.#reflex;
    const { radians, joint } = drift(this.#reflex, row);
    const position = (all: Float64Array): string => `${jointNames[joint]} to ${all[joint]?.toFixed(3)}`;
    const opening = (metres: number | undefined): string =>
      Number.isFinite(metres) ? `the fingers to ${metres} m` : "the fingers left alone";
    this.#sent = false;
    this.#driftRadians = Math.max(this.#driftRadians, radians);
    if (!(radians <= SAME_MOTION_RADIANS))
      this.#changedCommand = [position(row.positions), position(command.positions)];
    else if (!Object.is(row.openingMetres, command.openingMetres ?? Number.NaN)) {
      this.#changedCommand = [opening(row.openingMetres), opening(command.openingMetres)];
    }
  }

  #request(at: number, request: ReflexRequest, look: number | undefined): void {
    this.#now = at;
    if (request.call === "plan") this.#effects = request.effects;
    makeRequest(
      this.#reflex,
      request.call === "judge" ? { ...request, claims: this.#claimsFor(request.claims, look) } : request,
    );
  }

  #claimsFor(recorded: readonly Claim[], look: number | undefined): readonly Claim[] {
    // With no look behind them, the claims are a person's.
    const heard = look === undefined ? recorded : this.#heard.get(look);
    const claims = typeof heard === "object" ? heard : undefined;
    if (claims === undefined) {
      const message = `a look needs frames of ${heard ? `camera "${heard}"` : "a camera"} that were not kept`;
      this.#gaps.push({ kind: "frames", at: this.#since(), message });
    }
    this.#asked.push({ recorded, claims });
    // Past missing frames the recorded claims keep the gate in step, and that verdict is not counted as replayed.
    return claims ?? recorded;
  }

  #compareEvent(recorded: ReflexEvent): void {
    const replayed = this.#events.shift();
    this.#compared.events++;
    if (nameOf(replayed) !== nameOf(recorded))
      this.#differ(replayed?.type ?? recorded.type, nameOf(recorded), nameOf(replayed));
  }

  #compareRuling(recorded: Ruling): void {
    const replayed = this.#rulings.shift();
    const asked = this.#asked.shift();
    if (replayed === undefined || asked === undefined) throw new Error("it has a ruling that nothing asked for");
    const { claims } = asked;
    const changed = countChanges(asked.recorded, claims ?? asked.recorded);
    const effect = this.#effects[recorded.subgoal];
    const same = wordsOf(replayed) === wordsOf(recorded) && replayed.change === recorded.change;
    this.#claimsChanged += changed;
    this.#compared.rulings += claims ? 1 : 0;
    this.#compared.claims += claims?.length ?? 0;
    this.#unlisted = {
      at: this.#since(),
      subgoal: recorded.subgoal,
      effect: effect ? formatEffect(effect) : "",
      recorded: recorded.verdict,
      replayed: claims ? replayed.verdict : null,
      identical: same && claims !== undefined,
      claims: claims ?? [],
      ...((changed > 0 || !claims) && { recordedClaims: asked.recorded }),
    };
    if (!same) this.#differ("verdict", wordsOf(recorded), wordsOf(replayed));
    if (!this.#unlisted.identical) this.#list();
  }

  #list(): void {
    if (this.#unlisted) this.#verdicts.push(this.#unlisted);
    this.#unlisted = undefined;
  }

  #differ(kind: Difference["kind"], recorded: string, replayed: string): void {
    this.#difference ??= { at: this.#since(), kind, recorded, replayed };
  }

  #body(): Body {
    const body = this.#reflex.body();
    if (body === undefined) throw new Error("it has a look before any joint sample");
    return body;
  }

  #since(time = this.#now): number {
    return Math.round(1000 * (time - this.recording.header.origin)) / 1000;
  }
}

function countChanges(before: readonly Claim[], after: readonly Claim[]): number {
  const stanceOf = (claims: readonly Claim[], name: string) => claims.find(({ witness }) => witness === name)?.stance;
  const names = new Set([...before, ...after].map(({ witness }) => witness));
  return [...names].filter((name) => stanceOf(before, name) !== stanceOf(after, name)).length;
}

/** Throws a `Refusal` for settings that the reflex cannot enforce. */
export const replay = (recording: Recording, parts: ReplayParts): Promise<ReplayResult> =>
  new Replay(recording, parts).run();
