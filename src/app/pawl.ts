import { sleep } from "../core/clock.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Fault } from "../core/faults.js";
import type { Grounding } from "../core/grounding.js";
import type { ProgressListener } from "../core/progress.js";
import type { Inputs, WorkflowOrder } from "../core/workflow.js";
import type { Task } from "../task/run.js";
import type { TaskResult } from "../task/supervisor.js";
import type { Additions } from "./additions.js";
import { loadConfig, type Override } from "./config/load.js";
import { workflowTask } from "./open-workflow.js";
import { Latch } from "./operator/latch.js";
import { Session } from "./session.js";

export interface PawlOptions extends Additions {
  /** The cell file; without it, the embedded cell. */
  readonly config?: string | undefined;
  /** By dotted key, as `--set` gives them. */
  readonly set?: Readonly<Record<string, unknown>> | undefined;
  /** Where recordings go; `runs` by default. */
  readonly out?: string | undefined;
}

export interface RunOptions {
  /** It runs on the reflex's thread, so it must be quick. */
  readonly onProgress?: ProgressListener | undefined;
  /** A question. The task is then not planned: it is done when the answer is yes. */
  readonly until?: string | undefined;
  /** Aborting it is a `stop`. */
  readonly signal?: AbortSignal | undefined;
}

export interface WorkflowOptions extends RunOptions {
  /** The graph's inputs and placeholders, as plain JSON. */
  readonly inputs?: Inputs | undefined;
  /** It names the effects that must hold at the end. */
  readonly task?: string | undefined;
}

export interface FindOptions {
  /** Things in or on these, by name, do not count. */
  readonly outside?: readonly string[] | undefined;
  /** Aborting it makes the answer an error. */
  readonly signal?: AbortSignal | undefined;
}

type Given = Task | string | WorkflowOrder;

export interface RunResult extends TaskResult {
  /** Absent if recording is off, or the disk was full. */
  readonly recording: string | undefined;
}

/** A cell, for a program of your own. It runs one task at a time. */
export class Pawl {
  readonly #session: Session;
  readonly #out: string;
  readonly #latch: Latch;
  readonly #closed = new AbortController();
  #started: Promise<void> | undefined;
  #running: Promise<RunResult> | undefined;
  #planning: AbortController | undefined;
  #closing: Promise<void> | undefined;

  /** Moves nothing. Rejects with a `Refusal` for bad settings. */
  static async open({ config, set = {}, out = "runs", ...additions }: PawlOptions = {}): Promise<Pawl> {
    // A real cell must state its policy, but with a skill there is none to state.
    const unused: Override[] = additions.skill ? [["policy.preset", additions.skill.name.replace(/\W/g, "-")]] : [];
    return new Pawl(await Session.open(loadConfig(config, [...unused, ...Object.entries(set)]), additions), out);
  }

  private constructor(session: Session, out: string) {
    this.#session = session;
    this.#out = out;
    this.#latch = new Latch(session.cell, undefined);
  }

  /** The latched stop, if there is one. */
  get stopped(): Fault | undefined {
    return this.#latch.stop;
  }

  /** Resolves with the arm at rest, whatever the outcome. Rejects with a `Refusal`, before any motion, for bad input. */
  run(instruction: string, options: RunOptions = {}): Promise<RunResult> {
    return this.#alone(() => this.#session.planning.atOnce(instruction, options.until) ?? instruction, options);
  }

  /** As `run`, with a graph in the place of a plan: a `workflow.json`, its folder, or a shipped one's name. */
  runWorkflow(file: string, options: WorkflowOptions = {}): Promise<RunResult> {
    const { inputs, task: instruction, until } = options;
    return this.#alone(() => ({ file, inputs, instruction, until }), options);
  }

  /** Looks for a thing in new frames, or without a name for any thing. Moves nothing, and may be called during a task. */
  async find(name?: string, { outside, signal }: FindOptions = {}): Promise<Grounding> {
    if (this.#closing) throw new Refusal("closing", "This cell is closed. Open another.");
    if (!(Array.isArray(outside ?? []) && [name ?? "", ...(outside ?? [])].every((each) => typeof each === "string")))
      throw new Refusal("badUsage", "Give find() a name as text, and outside as a list of names.");
    const { cameraFinder, cell } = this.#session;
    const signals = AbortSignal.any([this.#closed.signal, ...(signal ? [signal] : [])]);
    this.#started ??= this.#session.start();
    await this.#started;
    return cameraFinder.find({ name, outside, notBefore: cell.clock.now() }, signals);
  }

  async #alone(given: () => Given, { signal, onProgress }: RunOptions): Promise<RunResult> {
    if (this.#closing) throw new Refusal("closing", "This cell is closed. Open another.");
    if (this.#running) throw new Refusal("busy", "A task is running. Wait for its result, or call stop().");
    if (this.stopped) throw new Refusal("stopped", `A stop is latched (${this.stopped.code}). Call clearStop() first.`);
    signal?.throwIfAborted();
    const stop = (): void => this.stop();
    this.#running = this.#run(given(), onProgress);
    signal?.addEventListener("abort", stop);
    try {
      return await this.#running;
    } finally {
      signal?.removeEventListener("abort", stop);
      this.#running = undefined;
    }
  }

  /** Brakes, keeps the grip and latches. A running task ends `stopped`. */
  stop(): void {
    this.#latch.queue("the program called stop()");
    this.#planning?.abort(new Refusal("stopped", "stop() was called while the task was planned. Nothing has moved."));
  }

  /**
   * Unlatches once the stopped task has ended, and moves nothing. Rejects with a `Refusal` while the hardware is not
   * ready. Any other fault whose cause remains latches again.
   */
  async clearStop(): Promise<void> {
    if (this.#running) throw new Refusal("busy", "The task has not ended. Wait for its result.");
    await this.#latch.lift();
    if (this.#started && !this.#closing) await sleep(this.#session.cell.clock, 0.05);
  }

  /** Stops a running task, waits for the arm to be at rest and lets go of the cell. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.#closed.abort();
    if (this.#running) this.stop();
    await Promise.allSettled([this.#running]);
    await this.#session.close();
  }

  /** An instruction is planned by the model first. */
  async #run(given: Given, onProgress: ProgressListener | undefined): Promise<RunResult> {
    const session = this.#session;
    this.#planning = new AbortController();
    const { signal } = this.#planning;
    const recorder = await session.record(this.#out);
    const listener: ProgressListener = (progress) => {
      try {
        onProgress?.(progress);
      } catch (error) {
        session.reflex.raise("internalError", `onProgress threw: ${messageOf(error)}`);
        onProgress = undefined;
      }
    };
    try {
      this.#started ??= session.start();
      await this.#started;
      const read = typeof given === "string" ? await session.planning.ask(given, signal) : given;
      const task = "file" in read ? await workflowTask(session, read) : read;
      const result = await session.runTask(task, listener);
      await recorder?.close();
      return { ...result, recording: recorder?.file };
    } catch (error) {
      await (error instanceof Refusal ? recorder?.discard() : recorder?.close());
      throw error;
    }
  }
}
