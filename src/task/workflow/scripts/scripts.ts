import type { Clock } from "../../../core/clock.js";
import type { Inputs } from "../../../core/workflow.js";
import { NodeError } from "../values.js";
import { asNodeError, childOf, wait } from "../waiting.js";
import { portOf, scriptPath } from "./paths.js";
import type { Answer, Ask, Reply, Request, Standing } from "./protocol.js";
import { type ScriptLimits, ScriptWorker } from "./script-worker.js";

const MAX_WORKERS = 16;

/** What one visit of a script may do. */
export interface ScriptVisit extends Standing {
  readonly signal: AbortSignal;
  call(tool: string, inputs: Inputs, signal: AbortSignal): Promise<Inputs>;
  publish(value: unknown): void;
  log(text: string): void;
}

/** Runs a workflow's scripts, each on a worker that it has to itself until it ends. */
export class Scripts {
  readonly #all = new Set<ScriptWorker>();
  readonly #idle: ScriptWorker[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly sources: Readonly<Record<string, string>>,
    private readonly limits: ScriptLimits,
  ) {}

  /** Starting a process holds up the main thread, so the first is started before anything moves. */
  async prepare(): Promise<void> {
    if (Object.keys(this.sources).length === 0) return;
    const worker = this.#take();
    await this.clock.job("script", worker.ready);
    this.#idle.push(worker);
  }

  /** Settles only once every call that the script made has settled. */
  async run(script: string, inputs: Inputs, visit: ScriptVisit): Promise<unknown> {
    const { clock, sources } = this;
    const entry = scriptPath(portOf(script));
    const worker = this.#take();
    const calls = childOf(visit.signal);
    const waiting = new Map<Ask, Promise<void>>();
    /** In the order of their coming, which is the cell's. */
    const answers: [Ask, Answer][] = [];
    let wake = (): void => {};
    const begin = (ask: Ask): void => {
      const work =
        "tool" in ask ? visit.call(ask.tool, ask.inputs, calls.signal) : wait(clock, ask.seconds, calls.signal);
      const answered = work.then(
        (value): Answer => ({ id: ask.id, value }),
        (error): Answer => {
          const { code, message } = asNodeError(error);
          return { id: ask.id, failure: { code, message } };
        },
      );
      const deliver = (answer: Answer): void => {
        answers.push([ask, answer]);
        wake();
      };
      waiting.set(ask, answered.then(deliver));
    };
    try {
      let request: Request = {
        type: "start",
        entry,
        sources,
        inputs,
        node: visit.node,
        visit: visit.visit,
        previous: visit.previous,
        now: clock.now(),
      };
      for (;;) {
        const { asks, logs, published, returned, failure } = await this.#turn(worker, request, visit.signal);
        for (const text of logs) visit.log(text);
        if (failure) throw new NodeError(failure.code, failure.message);
        if (published) visit.publish(published.value);
        if (returned) {
          const [loose] = [...waiting.keys(), ...asks].filter((ask) => "tool" in ask);
          if (loose) throw new NodeError("nodeFailed", `${entry} returned without awaiting its call of ${loose.tool}.`);
          return returned.value;
        }
        asks.forEach(begin);
        if (waiting.size === 0) throw new NodeError("nodeFailed", `${entry} awaits something that can never come.`);
        if (answers.length === 0)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        const [ask, answer] = answers.shift() as [Ask, Answer];
        waiting.delete(ask);
        request = { type: "answer", now: clock.now(), ...answer };
      }
    } finally {
      calls.end();
      if (worker.alive) this.#idle.push(worker);
      else this.#all.delete(worker);
      await Promise.all(waiting.values());
    }
  }

  /** Waits for nothing, so that it takes none of the cell's time. */
  close(): void {
    for (const worker of this.#all) worker.end();
  }

  /** Only a turn is a job. While a tool moves the arm none is pending, and so the embedded clock runs. */
  async #turn(worker: ScriptWorker, request: Request, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    const end = (): void => worker.end(signal.reason);
    signal.addEventListener("abort", end);
    const turn = worker.turn(request).finally(() => signal.removeEventListener("abort", end));
    const reply = await this.clock.job("script", turn);
    signal.throwIfAborted();
    return reply;
  }

  #take(): ScriptWorker {
    const idle = this.#idle.pop();
    if (idle?.alive) return idle;
    if (idle) this.#all.delete(idle);
    if (this.#all.size >= MAX_WORKERS)
      throw new NodeError("nodeFailed", `Only ${MAX_WORKERS} scripts may run at once.`);
    const worker = new ScriptWorker(this.limits);
    this.#all.add(worker);
    return worker;
  }
}
