import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const IN_BED = fileURLToPath(new URL("../../../scripts/in-ros-bed.sh", import.meta.url));
const ENDING_MS = 30_000;

/** Programs in the ROS test bed, on loopback. If one ends by itself, whatever is awaited through `during` fails. */
export class Processes {
  #children = [];
  #fail;
  #failed = new Promise((_, reject) => (this.#fail = reject));

  constructor(domain) {
    this.env = { ...process.env, ROS_DOMAIN_ID: String(domain), ROS_STATIC_PEERS: "" };
    this.#failed.catch(() => {});
  }

  start(name, words) {
    const child = spawn(IN_BED, words, { env: this.env, stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface(child.stdout);
    const ended = once(child, "close");
    child.stdin.on("error", () => {});
    ended.then(([status, signal]) => this.#fail(new Error(`${name} ended early (${signal ?? status}).`)), this.#fail);
    const started = {
      pid: child.pid,
      lines,
      say: (line) => child.stdin.write(`${line}\n`),
      async end() {
        const last = setTimeout(() => child.kill("SIGKILL"), ENDING_MS);
        child.stdin.end();
        child.kill("SIGINT");
        await ended;
        clearTimeout(last);
      },
    };
    this.#children.push(started);
    return started;
  }

  during(work) {
    return Promise.race([work, this.#failed]);
  }

  async end() {
    await Promise.all(this.#children.map((child) => child.end()));
  }
}
