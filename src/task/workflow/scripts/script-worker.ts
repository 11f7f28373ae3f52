import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { NodeError } from "../values.js";
import type { Reply, Request } from "./protocol.js";

export interface ScriptLimits {
  /** By the wall, from one await to the next. */
  readonly scriptBusySeconds: number;
  readonly scriptMegabytes: number;
}

/** Generous, since a loaded computer is no fault of the script's. */
const START_SECONDS = 60;

/** A process and not a thread: when a thread's heap runs out in one large step, V8 aborts all of Pawl. */
export class ScriptWorker {
  readonly #child: ChildProcess;
  readonly #ended = new AbortController();
  readonly #exited: Promise<unknown>;
  /** Settles by itself. */
  readonly ready: Promise<unknown>;

  constructor(private readonly limits: ScriptLimits) {
    const { scriptMegabytes } = limits;
    this.#child = fork(new URL("./worker.js", import.meta.url), [scriptMegabytes, process.pid].map(String), {
      execArgv: ["--experimental-vm-modules", `--max-old-space-size=${2 * scriptMegabytes}`],
      env: {},
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      // Ctrl-C is for Pawl, which ends the run in order.
      detached: true,
    });
    this.#child.on("error", (error) =>
      this.end(new NodeError("nodeFailed", `The script worker failed: ${error.message}`)),
    );
    // Between turns it must not keep Pawl from exiting.
    this.#child.unref();
    this.#child.channel?.unref();
    this.#exited = new Promise((resolve) => this.#child.on("close", resolve));
    this.#child.on("exit", (status, signal) => {
      const advice = `The script was ended for using over ${scriptMegabytes} MB. Mend it, or raise workflow.scriptMegabytes.`;
      this.end(
        signal === "SIGKILL" || signal === "SIGABRT"
          ? new NodeError("scriptMemory", advice)
          : new NodeError("nodeFailed", `The script worker exited with ${signal ?? `status ${status}`}.`),
      );
    });
    const late = () => new NodeError("nodeFailed", `The script worker did not start in ${START_SECONDS} s.`);
    this.ready = this.#exchange({ type: "ping" }, START_SECONDS, late).catch(() => {});
  }

  get alive(): boolean {
    return !this.#ended.signal.aborted;
  }

  /** One at a time. It settles by itself. */
  async turn(request: Request): Promise<Reply> {
    const seconds = this.limits.scriptBusySeconds;
    const advice = `The script was ended after ${seconds} s without awaiting a tool. Mend it, or raise workflow.scriptBusySeconds.`;
    await this.ready;
    return this.#exchange(request, seconds, () => new NodeError("scriptBusy", advice));
  }

  /** A turn that is under way rejects with the reason. */
  end(reason?: unknown): void {
    this.#ended.abort(reason);
    this.#child.kill("SIGKILL");
  }

  async close(): Promise<void> {
    this.#child.ref();
    this.end();
    await this.#exited;
  }

  async #exchange(request: Request, seconds: number, late: () => Error): Promise<Reply> {
    const { signal } = this.#ended;
    signal.throwIfAborted();
    this.#child.send(request);
    const timer = setTimeout(() => this.end(late()), seconds * 1000);
    try {
      return (await once(this.#child, "message", { signal }))[0];
    } catch {
      throw signal.reason;
    } finally {
      clearTimeout(timer);
    }
  }
}
