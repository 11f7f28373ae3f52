import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { serverText } from "../server-text.js";
import type { Reply, Request } from "./protocol.js";

const KEPT_CHARACTERS = 2000;

/**
 * One worker's life. It is a process because a thread can be neither ended inside `session.run` nor kept from taking
 * the daemon with it when native code crashes or runs out of memory.
 */
export class WorkerProcess {
  readonly #child: ChildProcess;
  readonly #gone: Promise<void>;
  #waiter: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;
  #ended: Error | undefined;
  #lastWords = "";

  /** @param subject begins each message. */
  constructor(private readonly subject: string) {
    this.#child = fork(new URL("./worker.js", import.meta.url), {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      // ONNX Runtime would otherwise report its use to its maker.
      env: { ...process.env, ORT_DISABLE_TELEMETRY: "1" },
    });
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#lastWords = (this.#lastWords + text).slice(-KEPT_CHARACTERS);
    });
    this.#child.on("message", (reply: Reply) => this.#waiter?.resolve(reply));
    this.#child.on("error", (error) => this.end(`lost its worker: ${error.message}.`));
    this.#gone = new Promise((resolve) =>
      this.#child.on("close", (status, signal) => {
        const how = signal === "SIGKILL" ? "was killed, perhaps for want of memory" : `ended with ${signal ?? status}`;
        this.end(`lost its worker, which ${how}. ${serverText(this.#lastWords, [])}`.trim());
        resolve();
      }),
    );
    // While it is idle, it keeps no program from ending.
    this.#child.unref();
    this.#child.channel?.unref();
    (this.#child.stderr as Socket | null)?.unref();
  }

  get isEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** One at a time. Past `seconds` of the wall clock, the worker is ended and `late` says why. */
  ask(request: Request, seconds: number, late: string): Promise<Reply> {
    const timer = setTimeout(() => this.end(late), 1000 * seconds);
    return new Promise<Reply>((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#waiter = { resolve, reject };
      this.#child.send(request);
    }).finally(() => clearTimeout(timer));
  }

  /** Rejects the wait, if there is one. Resolves once the process has gone. */
  end(how: string): Promise<void> {
    if (!this.#ended) {
      this.#ended = new Error(`${this.subject} ${how}`);
      this.#waiter?.reject(this.#ended);
      this.#child.ref();
      this.#child.channel?.ref();
      (this.#child.stderr as Socket | null)?.ref();
      this.#child.kill("SIGKILL");
    }
    return this.#gone;
  }
}
