import { type Clock, sleep } from "../core/clock.js";
import type { Subgoal } from "../core/effects.js";
import type { Evidence } from "../core/evidence.js";
import type { Outcome, ProgressListener } from "../core/progress.js";
import type { Body, Reflex } from "../core/reflex.js";
import type { Mover, Skill } from "../core/skills.js";

export interface RecoverySettings {
  readonly intervene: "recover" | "stop" | "never";
  readonly retries: number;
  readonly ownTries: number;
  readonly pauseSeconds: number;
  readonly attemptSeconds: number;
  readonly wrongObjectSeconds: number;
  readonly patienceSeconds: number;
  readonly clearMetres: number;
  readonly putBackMetres: number;
}

export interface TaskSettings {
  readonly maxSeconds: number;
  readonly allowUnverified: boolean;
  readonly checkEmptyHand: boolean;
}

export interface SupervisorParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly evidence: Evidence;
  readonly skill: Skill;
  readonly mover: Mover;
  readonly report: ProgressListener;
  readonly settings: {
    readonly task: TaskSettings;
    readonly recovery: RecoverySettings;
    readonly triggers: { readonly noProgressSeconds: number };
    readonly gripper: { readonly maxOpeningMetres: number; readonly emptyBelowMetres: number };
    readonly workspace: { readonly tableHeightMetres: number };
  };
}

export interface Task {
  readonly instruction: string;
  readonly subgoals: readonly Subgoal[];
}

/** Why a task ended short of `achieved`. */
export interface Cause {
  readonly code: string;
  readonly message: string;
}

/** Thrown from any depth to end the task. */
export class Ending extends Error {
  constructor(
    readonly outcome: Exclude<Outcome, "achieved">,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const TICK_SECONDS = 0.02;

/** One task's time. Every wait goes through here, so that nothing outlives a stop or the budget. */
export class Pace {
  readonly #ending = new AbortController();
  /** Aborted once the task is over. */
  readonly ended: AbortSignal = this.#ending.signal;
  #deadline = Number.POSITIVE_INFINITY;

  constructor(private readonly parts: SupervisorParts) {}

  startBudget(): void {
    this.#deadline = this.parts.clock.now() + this.parts.settings.task.maxSeconds;
  }

  end(): void {
    this.#ending.abort();
  }

  check(): void {
    const { clock, reflex, settings } = this.parts;
    const stop = reflex.stop();
    if (stop !== undefined) throw new Ending("stopped", stop.code, stop.message);
    if (clock.now() > this.#deadline) {
      const message = `The task's budget of ${settings.task.maxSeconds} s is spent. Check the cell, or raise --max-seconds.`;
      throw new Ending("needs_person", "budgetSpent", message);
    }
  }

  async tick(): Promise<void> {
    await sleep(this.parts.clock, TICK_SECONDS);
    this.check();
  }

  /** Waits for work that takes no notice of a stop or the budget by itself. */
  async during<T>(work: Promise<T>): Promise<T> {
    let pending = true;
    const watch = async (): Promise<T> => {
      while (pending) await this.tick();
      return work;
    };
    try {
      const result = await Promise.race([work, watch()]);
      this.check();
      return result;
    } finally {
      pending = false;
    }
  }

  body(): Body {
    const body = this.parts.reflex.body();
    if (body === undefined) throw new Error("The supervisor was started before the first joint sample.");
    return body;
  }
}
