import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { messageOf, Refusal } from "../core/errors.js";
import { answers } from "./policy-server-port.js";
import { endGroup } from "./process-group.js";

export interface Launch {
  /** The program and its arguments, as they are to reach it. No shell reads them. */
  readonly command: readonly string[];
  /** Where it will listen. */
  readonly url: string;
  readonly folder?: string | undefined;
  readonly startSeconds: number;
  /** Gets what it writes to either stream, as it comes. */
  readonly output?: ((text: string) => void) | undefined;
  /** Gives up the start. */
  readonly signal?: AbortSignal | undefined;
}

const KEEPER = fileURLToPath(new URL("./policy-server-keeper.js", import.meta.url));
const POLL_MS = 100;
const TAIL_CHARACTERS = 2000;
const TAIL_LINES = 12;
/** A process that has left the group may keep the pipes open for ever. */
const DRAIN_MS = 250;
const OR_URL = "or start the server yourself and give --policy-url";

function environment(): NodeJS.ProcessEnv {
  // What systemd told the daemon is not for its children. Python holds back what it writes to a pipe.
  const { NOTIFY_SOCKET: _socket, WATCHDOG_USEC: _period, WATCHDOG_PID: _pid, ...rest } = process.env;
  return { PYTHONUNBUFFERED: "1", ...rest };
}

function cannotStart(program: string, error: NodeJS.ErrnoException): Refusal {
  const missing = error.code === "ENOENT";
  const cause = missing ? `there is no program ${JSON.stringify(program)}` : messageOf(error);
  const step = `${missing ? "Install it, correct" : "Correct"} serve.command in the preset or serving.python, ${OR_URL}.`;
  return new Refusal("policyServerMissing", `The policy's server cannot be started: ${cause}. ${step}`);
}

/** A policy's server that Pawl has started, in a process group of its own. The group never outlives Pawl. */
export class PolicyServer {
  readonly url: string;
  /** Settles if it ends by itself, with how it ended and the end of its output. */
  readonly lost: Promise<string>;
  readonly #group: number;
  readonly #keeper: ChildProcess;
  readonly #child: ChildProcess;
  #tail = "";
  #ending: Promise<void> | undefined;

  /** Resolves once it listens. Rejects with a `Refusal`, and then leaves nothing running. */
  static async start(launch: Launch): Promise<PolicyServer> {
    const { command, folder } = launch;
    const [program = "", ...given] = command;
    if (folder !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new Refusal("badConfig", `There is no folder ${folder} to run the server in. Correct serving.folder.`);
    const env = { ...environment(), NODE_OPTIONS: "" };
    const keeper = spawn(process.execPath, [KEEPER], { env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
    let server: PolicyServer;
    try {
      await once(keeper, "spawn");
      keeper.stdin.on("error", () => {});
      const options = { cwd: folder, env: environment(), detached: true };
      const child = spawn(program, given, { ...options, stdio: ["ignore", "pipe", "pipe"] });
      if (child.pid === undefined) throw (await once(child, "error"))[0];
      keeper.stdin.write(String(child.pid));
      server = new PolicyServer(launch, child, child.pid, keeper);
    } catch (error) {
      keeper.kill();
      throw cannotStart(program, error as NodeJS.ErrnoException);
    }
    await server.#comeUp(launch).catch(async (error) => {
      await server.close();
      throw error;
    });
    return server;
  }

  private constructor({ url, output }: Launch, child: ChildProcess, group: number, keeper: ChildProcess) {
    this.url = url;
    this.#child = child;
    this.#group = group;
    this.#keeper = keeper;
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        this.#tail = (this.#tail + text).slice(-TAIL_CHARACTERS);
        output?.(text);
      });
    }
    const drained = new Promise((resolve) => child.once("close", resolve));
    this.lost = new Promise((resolve) => {
      child.once("exit", async (status, signal) => {
        if (this.#ending) return;
        await Promise.race([drained, sleep(DRAIN_MS)]);
        resolve(`The policy's server ended with ${signal ?? `status ${status}`}.${this.#lastWords()}`);
        // Its workers may be left, and once they are gone the group's number may pass to a stranger.
        await this.close();
      });
    });
  }

  close(): Promise<void> {
    this.#ending ??= endGroup(this.#group).then(() => {
      this.#keeper.kill();
      for (const stream of this.#child.stdio) stream?.destroy();
    });
    return this.#ending;
  }

  async #comeUp({ url, startSeconds, signal }: Launch): Promise<void> {
    const deadline = performance.now() + 1000 * startSeconds;
    let ended: string | undefined;
    void this.lost.then((how) => (ended = how));
    while (!(await answers(url))) {
      if (signal?.aborted) throw new Refusal("interrupted", "Pawl was stopped before the policy's server was up.");
      if (ended !== undefined)
        throw new Refusal(
          "policyServerEnded",
          `${ended}\nCorrect that (serving.folder says where it runs), ${OR_URL}.`,
        );
      if (performance.now() > deadline) {
        const found = `The policy's server did not listen at ${url} within ${startSeconds} s.${this.#lastWords()}`;
        throw new Refusal("policyServerLate", `${found}\nRaise serving.startSeconds, ${OR_URL}.`);
      }
      await sleep(POLL_MS);
    }
  }

  #lastWords(): string {
    const lines = this.#tail.split(/[\r\n]+/).filter((line) => line.trim() !== "");
    if (lines.length === 0) return " It wrote nothing.";
    return ` Its output ends:\n  ${lines.slice(-TAIL_LINES).join("\n  ")}`;
  }
}
