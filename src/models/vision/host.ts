import { messageOf, Refusal } from "../../core/errors.js";
import type { Calls, Source } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

export const MAX_CALLS = 64;

export interface HostSettings {
  readonly label: string;
  readonly source: Source;
  readonly loadSeconds: number;
  readonly deadlineSeconds: number;
  /** What to do about a late call, if not to raise the role's deadline. */
  readonly advice?: string;
}

interface Turn {
  readonly args: readonly unknown[];
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** One model in a worker of its own, which answers in order. After a lost worker, the next call starts another. */
export class ModelHost<R extends keyof Calls> {
  readonly #subject: string;
  /** The first is under way. */
  readonly #turns: Turn[] = [];
  #worker: WorkerProcess | undefined;
  #closed = false;

  constructor(
    private readonly role: R,
    private readonly settings: HostSettings,
  ) {
    this.#subject = `The ${role === "textMatcher" ? "text matcher" : role} (${settings.label})`;
  }

  /** Loads the model, unless it is loaded. Throws a `Refusal`. */
  async start(): Promise<WorkerProcess> {
    if (this.#worker?.isEnded === false) return this.#worker;
    const { source, loadSeconds } = this.settings;
    const worker = new WorkerProcess(this.#subject);
    this.#worker = worker;
    const reply = await worker
      .ask({ source }, loadSeconds, `did not load in ${loadSeconds} s. Raise vision.loadSeconds.`)
      .catch((error) => Promise.reject(new Refusal("modelNotLoaded", messageOf(error))));
    if ("result" in reply) return worker;
    await worker.end("did not load.");
    throw new Refusal(reply.code ?? "modelNotLoaded", `${this.#subject} did not load. ${reply.error}`);
  }

  call(...args: Parameters<Calls[R]>): ReturnType<Calls[R]> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#closed) throw new Error(`${this.#subject} is closed.`);
      if (this.#turns.length >= MAX_CALLS) {
        throw new Error(`${this.#subject} has ${MAX_CALLS} calls waiting already. Ask less often, or use a GPU.`);
      }
      if (this.#turns.push({ args, resolve, reject }) === 1) void this.#serve();
    }) as ReturnType<Calls[R]>;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#worker?.end("is closed.");
  }

  async #serve(): Promise<void> {
    const { deadlineSeconds, advice = `Raise vision.${this.role}.deadlineSeconds, or use a GPU.` } = this.settings;
    const late = `did not answer in ${deadlineSeconds} s. ${advice}`;
    try {
      for (let turn = this.#turns[0]; turn; turn = this.#turns[0]) {
        if (this.#closed) throw new Error(`${this.#subject} is closed.`);
        const reply = await (await this.start()).ask({ args: turn.args }, deadlineSeconds, late);
        this.#turns.shift();
        if ("result" in reply) turn.resolve(reply.result);
        else turn.reject(new Error(`${this.#subject} failed: ${reply.error}`));
      }
    } catch (error) {
      // Those behind it fail too, or each would wait out a deadline of its own. By now it is no longer bad input.
      for (const turn of this.#turns.splice(0)) turn.reject(new Error(messageOf(error)));
    }
  }
}
