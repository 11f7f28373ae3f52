// A pseudo-terminal with a stand-in at its far end, and the ways in which a real cable misbehaves.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const SCRIPT = fileURLToPath(new URL("cable.py", import.meta.url));
/** Found once, because a version manager's wrapper costs more than the script. */
const PYTHON = execFileSync("python3", ["-ISc", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();

/** Each gives the pieces that arrive in place of a reply. */
export const MISCHIEF = {
  split: (reply) => [reply.subarray(0, 1), reply.subarray(1, 4), reply.subarray(4, -1), reply.subarray(-1)],
  echoed: (reply, request) => [request.subarray(0, 3), request.subarray(3), reply],
  noisy: (reply) => [Buffer.from([0, 0xff, 0xff, 9]), reply.subarray(0, 6), reply, Buffer.from([0xff, 0xff])],
  corrupt: (reply) => [reply.map((byte, at) => (at === reply.length - 4 ? byte ^ 0x40 : byte))],
  cut: (reply) => [reply.subarray(0, -2)],
  missing: () => [],
};

export class Cable {
  /** Every whole request, in order. */
  requests = [];
  mischief;
  /** Whether a request is lost before the stand-in hears it. */
  loses = () => false;
  #folder = mkdtempSync(join(tmpdir(), "pawl-serial-"));
  path = join(this.#folder, "tty");
  #bridge;

  /** @param standIn has `lengthOf(bytes)`, of the request that they begin, and `answer(request)`. */
  constructor(standIn) {
    this.standIn = standIn;
  }

  async plug() {
    const bridge = spawn(PYTHON, ["-I", "-S", SCRIPT, this.path]);
    this.#bridge = bridge;
    bridge.stdin.on("error", () => {});
    let heard = Buffer.alloc(0);
    let sending = Promise.resolve();
    bridge.stdout.on("data", (bytes) => {
      heard = Buffer.concat([heard, bytes]);
      while (heard.length >= this.standIn.lengthOf(heard)) {
        const request = heard.subarray(0, this.standIn.lengthOf(heard));
        heard = heard.subarray(request.length);
        if (this.loses(request)) continue;
        this.requests.push(request);
        const reply = this.standIn.answer(request) ?? Buffer.alloc(0);
        const pieces = this.mischief?.(reply, request) ?? [reply];
        sending = sending.then(async () => {
          for (const [index, piece] of pieces.entries()) {
            if (index > 0) await sleep(2);
            bridge.stdin.write(await piece);
          }
        });
      }
    });
    const [said] = await once(bridge.stderr, "data");
    if (!said.includes("ready")) throw new Error(`No pseudo-terminal: ${said}`);
    return this;
  }

  async unplug() {
    const bridge = this.#bridge;
    this.#bridge = undefined;
    rmSync(this.path, { force: true });
    if (bridge?.kill()) await once(bridge, "exit");
  }

  async close() {
    await this.unplug();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Resolves once this many more requests have come. */
  async carries(count) {
    const total = this.requests.length + count;
    await until(() => this.requests.length >= total, `${count} more requests`);
  }
}

export async function until(done, what = String(done)) {
  const deadline = performance.now() + 60_000;
  while (!done()) {
    if (performance.now() > deadline) throw new Error(`Waited a minute for ${what}`);
    await sleep(10);
  }
}
