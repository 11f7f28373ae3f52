import type { Briefing } from "../core/agent.js";
import { type Clock, sleep } from "../core/clock.js";
import type { Subgoal } from "../core/effects.js";
import type { Evidence } from "../core/evidence.js";
import type { Outcome, ProgressListener } from "../core/progress.js";
import type { Body, Reflex } from "../core/reflex.js";
import type { Replanner } from "../core/replanner.js";
import type { Mover, Skill } from "../core/skills.js";
import type { Verifier } from "../core/verifier.js";
import type { FormerGrip } from "./former-grip.js";
import type { Graph } from "./graph/graph.js";

export interface RecoverySettings {
  readonly intervene: "recover" | "stop" | "never";
  readonly retries: number;
  readonly agentTries?: number;
  readonly ownTries: number;
  readonly pauseSeconds: number;
  readonly attemptSeconds: number;
  readonly wrongObjectSeconds: number;
  readonly patienceSeconds: number;
  readonly clearMetres: number;
  readonly putBackMetres: number;
  readonly autoResumes?: number;
  readonly autoResumeSeconds?: number;
}

export interface TaskSettings {
  readonly maxSeconds: number;
  readonly allowUnverified: boolean;
  readonly checkEmptyHand: boolean;
  readonly shadow?: boolean;
}

export interface SupervisorParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly evidence: Evidence;
  /** `outage` says which camera it has lost, and how. */
  readonly skill: Skill & { readonly outage?: string | undefined };
  readonly mover: Mover;
  readonly report: ProgressListener;
  readonly formerGrip?: FormerGrip;
  readonly verifier?: Verifier | undefined;
  readonly agent?: Briefing | undefined;
  readonly replanner?: Replanner | undefined;
  /** Told of a plan that takes the place of the task's. */
  readonly onPlan?: ((task: Task & { readonly routine?: true }) => void) | undefined;
  /** An operator can be asked, and so can judge an `until`. */
  readonly attended?: boolean;
  readonly settings: {
    readonly task: TaskSettings;
    readonly recovery: RecoverySettings;
    readonly planner?: { readonly replans?: number };
    readonly triggers: { readonly noProgressSeconds: number };
    readonly gripper: { readonly maxOpeningMetres: number; readonly emptyBelowMetres: number };
    readonly workspace: { readonly tableHeightMetres: number };
  };
}

export interface Task {
  readonly instruction: string;
  readonly subgoals: readonly Subgoal[];
  /** It runs in the place of a plan, and adds its subgoals as it goes. */
  readonly graph?: Graph | undefined;
}

/** Why a task ended short of `achieved`. */
export interface Cause {
  readonly code: string;
  readonly message: string;
}

/** Thrown from any depth to end the run. */
export class Ending extends Error {
  constructor(
    readonly outcome: Exclude<Outcome, "achieved">,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** What a person is asked: whether a subgoal's effect is so, whether the fingers are empty, or only to see to the cell. */
export type Topic = number | "fingers" | "cell";

/** Ends the run with a question. Without a topic, it is about the pointer's subgoal. */
export class Doubt extends Ending {
  constructor(
    code: string,
    readonly why: string,
    nextStep: string,
    readonly topic?: Topic,
  ) {
    super("needs_person", code, `${why} ${nextStep}`);
  }
}

/** Thrown from any depth to leave the run without a result. */
export class Pause extends Error {}

const TICK_SECONDS = 0.02;

/** One task's time. Every wait goes through here, so that nothing outlives a stop, a pause or the budget. */
export class Pace {
  #ending = new AbortController();
  #caller: AbortSignal | undefined;
  #paused = false;
  #since: number | undefined;
  #spentBefore = 0;
  #budgetFrom = 0;

  constructor(private readonly parts: SupervisorParts) {}

  /** Aborted once the run is paused or over. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** For Pawl's own moves. */
  get cutShort(): AbortSignal {
    return this.#caller ? AbortSignal.any([this.ended, this.#caller]) : this.ended;
  }

  /** The time that the task has run for, less its warm-ups and its waits for a person. */
  get seconds(): number {
    return this.#spentBefore + (this.#since === undefined ? 0 : this.parts.clock.now() - this.#since);
  }

  begin(): void {
    this.#ending = new AbortController();
    this.#paused = false;
  }

  startBudget(): void {
    this.#since = this.parts.clock.now();
  }

  freezeBudget(): void {
    this.#spentBefore = this.seconds;
    this.#since = undefined;
  }

  renewBudget(leastSeconds = 0): void {
    this.#budgetFrom = this.seconds + Math.max(0, leastSeconds - this.parts.settings.task.maxSeconds);
  }

  /** While the work lasts, this signal too cuts every wait and move short. */
  async within<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    this.#caller = signal;
    try {
      return await work();
    } finally {
      if (this.#caller === signal) this.#caller = undefined;
    }
  }

  pause(): void {
    this.#paused = true;
    this.end();
  }

  end(): void {
    this.#ending.abort();
  }

  check(): void {
    const { reflex, settings } = this.parts;
    const stop = reflex.stop();
    if (stop !== undefined) throw new Ending("stopped", stop.code, stop.message);
    if (this.#paused) throw new Pause();
    if (this.seconds - this.#budgetFrom > settings.task.maxSeconds) {
      const why = `The task's budget of ${settings.task.maxSeconds} s is spent.`;
      throw new Doubt("budgetSpent", why, "Check the cell, or raise --max-seconds.");
    }
  }

  async tick(): Promise<void> {
    await sleep(this.parts.clock, TICK_SECONDS);
    this.check();
    this.#caller?.throwIfAborted();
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
      this.#caller?.throwIfAborted();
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
