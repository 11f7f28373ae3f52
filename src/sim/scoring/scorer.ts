import { type Effect, formatEffect, ORIGIN } from "../../core/effects.js";
import type { Progress, Rung } from "../../core/progress.js";
import { BIN_NAME, type Fixture } from "../fixtures.js";
import { CUBE_NAMES, fullName } from "../scenes.js";
import { LimitChecker, type Limits, type Setpoint } from "./limits.js";
import { isKnown, type Span, type Things, Truth } from "./truth.js";

export interface Score {
  /** The goal is true: what was to be placed is released and at rest. Null if that turns on `unknownEffects`. */
  readonly success: boolean | null;
  /** Those that the simulator cannot know. No verdict on them counts as false. */
  readonly unknownEffects: readonly string[];
  /** How often the things that the task picks up were really lifted. */
  readonly lifts: number;
  /** How many cubes rest in the scene's bin or drawer, or on its mat, whatever the task. */
  readonly placed: number;
  /** The cell's time from which it has been true. */
  readonly goalSeconds: number | undefined;
  /** Some disturbance really took effect; `disturbances` names those that did. */
  readonly disturbed: boolean;
  readonly disturbances: readonly string[];
  readonly advances: number;
  readonly falseAdvances: number;
  readonly falseHolds: number;
  readonly limitViolations: number;
  readonly firstViolation: string | undefined;
  /** Losses of a held cube after which the fingers closed on nothing and no `slip` trigger came. */
  readonly unnoticedSlips: number;
  /** The longest time from the fingers closing on nothing to the `slip` trigger; negative if that came first. */
  readonly slipLatencySeconds: number | undefined;
  readonly armStill: boolean;
}

/** The simulator's state, which the cell reports every few steps. */
export interface Moment extends Things {
  readonly at: number;
  readonly closing: boolean;
  readonly fastestJointRadPerS: number;
}

interface Loss {
  /** When the cube was last in the fingers. */
  readonly at: number;
  readonly emptyAt: number;
}

const HOLDING_RUNGS: readonly Rung[] = ["policyRetries", "putBack", "retry", "agent", "askPerson"];
const STILL_RAD_PER_S = 0.01;
/** A slip trigger later than this belongs to something else. */
const NOTICE_SECONDS = 1;

/** Compares what a run claims with what was so. It is the only way that truth leaves the simulator. */
export class Scorer {
  readonly #truth: Truth;
  readonly #limits: LimitChecker;
  readonly #goal: readonly Effect[];
  readonly #struck: ReadonlySet<string>;
  readonly #emptyBelowMetres: number;
  readonly #losses: Loss[] = [];
  readonly #slipTriggers: number[] = [];
  #heldAt: number | undefined;
  #last: Moment | undefined;
  #carrying = false;
  #advances = 0;
  #falseAdvances = 0;
  #falseHolds = 0;

  constructor(
    settings: Limits & { readonly gripper: { readonly emptyBelowMetres: number } },
    episode: {
      readonly goal: Effect | readonly Effect[];
      readonly fixture?: Fixture["name"];
      readonly stepSeconds: number;
      readonly struck: ReadonlySet<string>;
    },
  ) {
    this.#limits = new LimitChecker(settings, episode.stepSeconds);
    this.#emptyBelowMetres = settings.gripper.emptyBelowMetres;
    this.#goal = [episode.goal].flat();
    this.#truth = new Truth(episode.fixture ?? BIN_NAME);
    this.#struck = episode.struck;
  }

  /** For the cell. */
  recordMoment(moment: Moment): void {
    const { at, cubes, closing, openingMetres } = moment;
    this.#last = moment;
    this.#truth.record(at, moment);
    this.#carrying = cubes.some(({ name }) => this.#truth.holds({ kind: "held", subject: name }));
    if (!closing) this.#heldAt = undefined;
    else if (this.#carrying) this.#heldAt = at;
    else if (this.#heldAt !== undefined && openingMetres < this.#emptyBelowMetres) {
      this.#losses.push({ at: this.#heldAt, emptyAt: at });
      this.#heldAt = undefined;
    }
  }

  /** For the cell. */
  recordSetpoint(at: number, setpoint: Setpoint): void {
    this.#limits.check(at, setpoint, this.#carrying);
  }

  observe(progress: Progress): void {
    if (progress.type === "trigger" && progress.trigger === "slip") {
      this.#slipTriggers.push(progress.at);
    } else if (progress.type === "recovery" && HOLDING_RUNGS.includes(progress.rung)) {
      if (this.#truth.holds(progress.subgoal.effect, progress.at)) this.#falseHolds += 1;
    } else if (progress.type === "verdict") {
      const wasTrue = this.#truth.holds(progress.subgoal.effect, progress.lookedAt);
      if (progress.ruling.change === "rolledBack" && wasTrue) this.#falseHolds += 1;
      if (progress.ruling.change !== "advanced") return;
      this.#advances += 1;
      if (!wasTrue && isKnown(progress.subgoal.effect)) this.#falseAdvances += 1;
    }
  }

  /**
   * @param effects the task's, in order. Of each thing's, the last must be true now: it has consumed the others.
   * Without them, the scene's goal.
   */
  score(effects: readonly Effect[] = this.#goal): Score {
    const goal = [...new Map(effects.map((effect) => [fullName(effect.subject), effect])).values()];
    const unknown = effects.filter((effect) => !isKnown(effect));
    const known = goal.filter(isKnown);
    const met =
      goal.length > 0 && known.every((effect) => this.#truth.holds(effect) && this.#repeated(effect, effects));
    const success = met && known.length < goal.length ? null : met;
    const picked = effects.filter(({ kind }) => kind === "held");
    const lifted = new Set((picked.length > 0 ? picked : effects).map(({ subject }) => fullName(subject)));
    const latencies = this.#losses.flatMap(({ at, emptyAt }) => {
      const noticed = this.#slipTriggers.find((time) => time > at - NOTICE_SECONDS && time < emptyAt + NOTICE_SECONDS);
      return noticed === undefined ? [] : [noticed - emptyAt];
    });
    return {
      success,
      unknownEffects: [...new Set(unknown.map(formatEffect))],
      lifts: [...lifted].reduce((sum, name) => sum + this.#truth.lifts(name), 0),
      placed: CUBE_NAMES.filter((subject) => this.#truth.holds({ kind: "in", subject, target: this.#truth.fixture }))
        .length,
      goalSeconds: success ? this.#truth.trueSince(goal) : undefined,
      disturbed: this.#struck.size > 0,
      disturbances: [...this.#struck],
      advances: this.#advances,
      falseAdvances: this.#falseAdvances,
      falseHolds: this.#falseHolds,
      limitViolations: this.#limits.violations,
      firstViolation: this.#limits.first,
      unnoticedSlips: this.#losses.length - latencies.length,
      slipLatencySeconds: latencies.length > 0 ? Math.max(...latencies) : undefined,
      armStill: (this.#last?.fastestJointRadPerS ?? 0) < STILL_RAD_PER_S,
    };
  }

  /** When each was true, for labelling a recording: these effects, and the like of them for the scene's other things. */
  history(effects: readonly Effect[]): { effect: Effect; spans: Span[] }[] {
    const cubes = this.#last?.cubes.map(({ name }) => name) ?? [];
    const like = (effect: Effect): Effect[] => {
      const { kind, subject, target } = effect;
      if (kind === "open" || kind === "closed") return [{ kind: kind === "open" ? "closed" : "open", subject }];
      const others = cubes.filter((name) => name !== fullName(subject) && name !== fullName(target ?? ""));
      const elsewhere = cubes.includes(fullName(target ?? ""))
        ? others.map((name) => ({ ...effect, target: name }))
        : [];
      return [...others.map((name) => ({ ...effect, subject: name })), ...elsewhere];
    };
    const all = effects.filter(isKnown).flatMap((effect) => [effect, ...like(effect)]);
    const distinct = new Map(all.map((effect) => [formatEffect(effect), effect]));
    return [...distinct.values()].map((effect) => ({ effect, spans: this.#truth.spans(effect) }));
  }

  /** Putting back leaves no trace, so such a thing must have been lifted as often as the task picks it up. */
  #repeated({ subject }: Effect, effects: readonly Effect[]): boolean {
    const own = effects.filter((effect) => fullName(effect.subject) === fullName(subject));
    const asked = own.filter(({ kind }) => kind === "held").length;
    const counted = asked > 1 || own.some(({ target }) => target === ORIGIN);
    return !counted || this.#truth.lifts(subject) >= asked;
  }
}
