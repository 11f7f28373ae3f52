import { sleep } from "../../core/clock.js";
import { FaultError } from "../../core/faults.js";
import type { MoveOrder } from "../../core/skills.js";
import { type ToolCall, type Tools, type WorkflowNews, WorkflowStop } from "../../core/workflow.js";
import type { Judge } from "../judge.js";
import { Doubt, Ending, type Pace, Pause, type SupervisorParts } from "../run.js";
import { runWorkflow, type WorkflowEnd } from "../workflow/run.js";
import type { Graph } from "./graph.js";
import { HeldClock } from "./held-clock.js";

const POLL_SECONDS = 0.02;
/** A run that has failed gets this long to set things down and look, however small its budget. */
const TIDYING_SECONDS = 60;

/** One pass of a graph from its start. A pause holds it where it is, and a stop ends it. */
export class Pass {
  readonly #clock: HeldClock;
  readonly #graph = new AbortController();
  readonly #recovery = new AbortController();
  #end: WorkflowEnd | undefined;
  /** What cut it short from outside the graph. */
  #ending: Ending | undefined;
  #attended = false;
  #tidying = false;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly judge: Judge,
  ) {
    this.#clock = new HeldClock(parts.clock);
  }

  /** Nothing more of it will run, not even its recovery. */
  get abandoned(): boolean {
    return this.#recovery.signal.aborted;
  }

  start({ workflow, settings }: Graph, tools: Tools, tell: (news: WorkflowNews) => void): void {
    const { reflex, report, clock } = this.parts;
    void runWorkflow(workflow, {
      clock: this.#clock,
      tools,
      settings,
      tell,
      signal: this.#graph.signal,
      recoverySignal: this.#recovery.signal,
      mayRecover: () => reflex.stop() === undefined,
      beforeRecovery: async ({ status }) => {
        if (status !== "success") this.#tidy();
      },
      log: (node, text) => report({ type: "note", at: clock.now(), text: `${node}: ${text}` }),
    }).then((end) => {
      this.#end = end;
    });
  }

  /** Returns once the graph and its recovery are over: with why it failed, if it did. Throws a `Pause`. */
  async attend(): Promise<Ending | undefined> {
    this.#attended = true;
    this.#clock.release();
    try {
      while (this.#end === undefined) await this.#tick();
    } finally {
      this.#attended = false;
      if (!this.abandoned) this.#clock.hold();
    }
    const { status, cause } = this.#end;
    if (this.#ending || cause === undefined) return this.#ending;
    if (status === "stopped") return new Ending("stopped", cause.code, cause.message);
    return new Doubt(cause.code, cause.message, "Check the cell before it goes on.");
  }

  abandon({ code, message }: { code: string; message: string }): void {
    for (const abort of [this.#graph, this.#recovery]) abort.abort(new WorkflowStop(code, message));
    this.#clock.release();
  }

  /** Lends the arm to a tool. Work that a pause cuts short is begun again, under the next run's epoch. */
  async lend<T>({ signal }: ToolCall, work: (order: MoveOrder) => Promise<T>): Promise<T> {
    const { pace, judge, parts } = this;
    for (;;) {
      while (!signal.aborted && (!this.#attended || pace.ended.aborted)) await sleep(parts.clock, POLL_SECONDS);
      signal.throwIfAborted();
      const { ended } = pace;
      try {
        pace.check();
        return await work({ epoch: judge.epoch, signal: AbortSignal.any([signal, ended]) });
      } catch (error) {
        if (!(error instanceof Pause || ended.aborted)) throw this.#translated(error);
      }
    }
  }

  async #tick(): Promise<void> {
    try {
      await sleep(this.parts.clock, POLL_SECONDS);
      this.pace.check();
    } catch (error) {
      if (!(error instanceof Ending)) throw error;
      if (error.code === "budgetSpent" && !this.#tidying) this.#interrupt(error);
      else {
        // Its tools are still waited for, so that the result comes after the last of its news.
        this.#ending = error.outcome === "stopped" ? error : (this.#ending ?? error);
        this.abandon(error);
      }
    }
  }

  /** What ends a run is nothing that the graph may catch. */
  #translated(error: unknown): unknown {
    const ending = error instanceof FaultError ? new Ending("stopped", error.code, error.message) : error;
    if (!(ending instanceof Ending)) return error;
    this.#interrupt(ending);
    return new WorkflowStop(ending.code, ending.message);
  }

  #interrupt(ending: Ending): void {
    if (!this.#tidying) this.#ending = ending;
    this.#tidy();
    this.#graph.abort(new WorkflowStop(ending.code, ending.message));
  }

  #tidy(): void {
    if (!this.#tidying) this.pace.renewBudget(TIDYING_SECONDS);
    this.#tidying = true;
  }
}
