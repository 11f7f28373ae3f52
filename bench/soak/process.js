import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { spentBy } from "./spent.js";

const BIN = fileURLToPath(new URL("../../bin/pawl.js", import.meta.url));
const PROBE = new URL("probe.js", import.meta.url).href;
const PATIENCE_MS = 600_000;

/** A `pawl` command that writes all it prints to `log`. */
export class PawlProcess {
  #child;
  #log;
  #exit;

  constructor(words, log) {
    const file = openSync(log, "w");
    this.#log = log;
    this.#child = spawn(process.execPath, ["--import", PROBE, BIN, ...words], { stdio: ["ignore", file, file, "ipc"] });
    this.#exit = once(this.#child, "exit");
  }

  get alive() {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  spentSoFar() {
    return spentBy(this.#child.pid);
  }

  /** The first match of `pattern` in its log. */
  async said(pattern) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
      const text = readFileSync(this.#log, "utf8");
      const match = pattern.exec(text);
      if (match) return match;
      if (!this.alive || Date.now() > deadline) throw new Error(`It did not start:\n${text}`);
    }
  }

  async usage() {
    const answer = once(this.#child, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
    this.#child.send("usage");
    const [{ heapUsed, external }] = await answer;
    const proc = `/proc/${this.#child.pid}`;
    const status = readFileSync(`${proc}/status`, "utf8");
    const field = (name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)[1]);
    const children = readFileSync(`${proc}/task/${this.#child.pid}/children`, "utf8").match(/\d+/g) ?? [];
    return {
      residentMegabytes: (field("VmRSS") * 1024) / 1e6,
      heapMegabytes: heapUsed / 1e6,
      externalMegabytes: external / 1e6,
      descriptors: readdirSync(`${proc}/fd`).length,
      threads: field("Threads"),
      children: children.length,
      ...this.spentSoFar(),
    };
  }

  /** Waits for it to end by itself, and gives its `status` with all that it spent. */
  async spent() {
    const [status] = await this.#exit;
    return { status, ...JSON.parse((await this.said(/^spent (.*)/m))[1]) };
  }

  /** Ends it as a service manager would, and gives its exit status or signal. */
  async end() {
    this.#child.kill("SIGTERM");
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 30_000);
    const [code, signal] = await this.#exit;
    clearTimeout(timer);
    return code ?? signal;
  }
}
