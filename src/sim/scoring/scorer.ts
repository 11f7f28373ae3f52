import type { Effect } from "../../core/effects.js";
import type { Progress, Rung } from "../../core/progress.js";
import type { CubeState } from "../world.js";
import { LimitChecker, type Limits, type Setpoint } from "./limits.js";
import { Truth } from "./truth.js";

export interface Score {
  /** The goal is true: what was to be placed is released and at rest. */
  readonly success: boolean;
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
export interface Moment {
  readonly at: number;
  readonly cubes: readonly CubeState[];
  readonly openingMetres: number;
  readonly closing: boolean;
  readonly fastestJointRadPerS: number;
}

interface Loss {
  /** When the cube was last in the fingers. */
  readonly at: number;
  readonly emptyAt: number;
}

const HOLDING_RUNGS: readonly Rung[] = ["policyRetries", "putBack", "retry", "askPerson"];
const STILL_RAD_PER_S = 0.01;
/** A slip trigger later than this belongs to something else. */
const NOTICE_SECONDS = 1;

/** Compares what a run claims with what was so. It is the only way that truth leaves the simulator. */
export class Scorer {
  readonly #truth = new Truth();
  readonly #limits: LimitChecker;
  readonly #goal: Effect;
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
    episode: { readonly goal: Effect; readonly stepSeconds: number; readonly struck: ReadonlySet<string> },
  ) {
    this.#limits = new LimitChecker(settings, episode.stepSeconds);
    this.#emptyBelowMetres = settings.gripper.emptyBelowMetres;
    this.#goal = episode.goal;
    this.#struck = episode.struck;
  }

  /** For the cell. */
  recordMoment(moment: Moment): void {
    const { at, cubes, closing, openingMetres } = moment;
    this.#last = moment;
    this.#truth.record(at, cubes);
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
      if (!wasTrue) this.#falseAdvances += 1;
    }
  }

  /** @param effects the task's, in order; of each thing's, the last must be true now. Without them, the scene's goal. */
  score(effects: readonly Effect[] = [this.#goal]): Score {
    const goal = [...new Map(effects.map((effect) => [effect.subject.toLowerCase(), effect])).values()];
    const latencies = this.#losses.flatMap(({ at, emptyAt }) => {
      const noticed = this.#slipTriggers.find((time) => time > at - NOTICE_SECONDS && time < emptyAt + NOTICE_SECONDS);
      return noticed === undefined ? [] : [noticed - emptyAt];
    });
    return {
      success: goal.length > 0 && goal.every((effect) => this.#truth.holds(effect)),
      goalSeconds: goal.length > 0 ? this.#truth.trueSince(goal) : undefined,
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
}
