// The contract for each output, over real ROS 2. test/ros/checks/test_arms.py runs it, and is the other side: it answers
// each JSON line that this prints. Pawl runs as on hardware, but its monotonic clock is the stand-ins', which ticks only
// when asked. So the computer's load changes nothing.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { loadConfig } from "#pawl/app/config/load.js";
import { openRosNode } from "#pawl/robot/ros/rclnodejs.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { CONTRACT, describeOverrun, getGoing, WORKSPACE } from "./checks.js";

const CELL = fileURLToPath(new URL("../ros/cell.yaml", import.meta.url));
const TICK_SECONDS = 0.01;

let ticks = 0;
performance.now = () => 1000 * TICK_SECONDS * ticks;

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const say = (request) => writeSync(1, `${JSON.stringify(request)}\n`);
const hear = async () => JSON.parse((await lines.next()).value);

function ask(request) {
  say(request);
  return hear();
}

const node = await openRosNode("pawl");

class Bench {
  warnings = [];
  /** By topic: the length and digest of the last message, which the stand-in waits for. */
  #published = {};
  #heard = 0;
  #awaited = 0;
  #onHeard = () => {};

  constructor(arm, ros) {
    this.arm = arm;
    this.settings = loadConfig(CELL, [
      ["workspace", WORKSPACE],
      ["ros", { ...ros, startTimeoutSeconds: 60 }],
    ]);
    this.cell = new RosCell(this.#tapped(ros.joints.topic), this.settings, (text) => this.warnings.push(text));
  }

  async start() {
    while (!(await this.ask("matched"))) await sleep(20);
    await this.#during(this.cell.start());
    await this.#during(sleep(100));
  }

  ask(op, rest = {}) {
    return ask({ op, arm: this.arm, published: this.#published, ...rest });
  }

  /** The time moves first, as it has when a real sample arrives. */
  async tick(serving = false) {
    this.cell.reflex.renewLease();
    say({ op: "tick", arm: this.arm, published: this.#published, ticks: ticks + 1, serving });
    ticks++;
    const moment = await hear();
    await this.#hearSamples(1);
    return moment;
  }

  async run(seconds) {
    const moments = [];
    while (moments.length < Math.round(seconds / TICK_SECONDS)) moments.push(await this.tick());
    return moments;
  }

  sent() {
    return this.ask("count");
  }

  async clear() {
    await this.#during(this.cell.recover());
    this.cell.reflex.clearStop();
    await this.run(0.02);
  }

  async guide(goal) {
    const [{ joints }] = await this.run(0.01);
    for (let share = 0.05; share < 1.01; share += 0.05) {
      await this.ask("place", { joints: joints.map((q, joint) => q + share * (goal[joint] - q)) });
      await this.run(0.01);
    }
  }

  ignore(on) {
    return this.ask("ignore", { on });
  }

  async freeze(seconds) {
    const count = Math.round(seconds / TICK_SECONDS);
    say({ op: "freeze", arm: this.arm, published: this.#published, count });
    ticks += count;
    process.kill(process.pid, "SIGSTOP");
    const outage = await hear();
    await this.#hearSamples(count);
    return outage;
  }

  async #during(promise) {
    let settled = false;
    const watched = promise.finally(() => (settled = true));
    watched.catch(() => {});
    while (!settled) await Promise.all([this.tick(true), sleep(10)]);
    return watched;
  }

  async #hearSamples(count) {
    this.#awaited += count;
    while (this.#heard < this.#awaited) await new Promise((resolve) => (this.#onHeard = resolve));
  }

  /** The one node, with an ear on this cell's samples and commands. */
  #tapped(jointTopic) {
    const changed = {
      subscribeRaw: (type, topic, quality, callback) =>
        node.subscribeRaw(type, topic, quality, (bytes) => {
          if (topic === jointTopic) this.#heard++;
          callback(bytes);
          this.#onHeard();
        }),
      advertise: (type, topic, quality) => {
        const publisher = node.advertise(type, topic, quality);
        const publish = (bytes) => {
          this.#published[topic] = [bytes.length, createHash("sha1").update(bytes).digest("hex")];
          publisher.publish(bytes);
        };
        return Object.create(publisher, { publish: { value: publish } });
      },
    };
    return new Proxy(node, {
      get: (_, key) => changed[key] ?? (typeof node[key] === "function" ? node[key].bind(node) : node[key]),
    });
  }
}

const SERVO_CHECKS = {
  async "stops when Servo halts, and not when it only slows"(bench) {
    await getGoing(bench);
    await bench.ask("collide", { halting: false });
    await bench.run(0.3);
    assert.equal(bench.cell.reflex.stop(), undefined);
    await bench.ask("collide", { halting: true });
    await bench.run(0.6);
    assert.match(bench.cell.reflex.stop()?.message, /controller cannot go on.*halted before a collision/);
    await bench.ask("collide", { halting: null });
    await bench.clear();
  },
};

const benches = Object.entries(await ask({ op: "arms" })).map(([arm, ros]) => new Bench(arm, ros));
for (const bench of benches) {
  await bench.start();
  const servo = bench.settings.ros.arm.output.startsWith("servo");
  for (const [check, run] of Object.entries({ ...CONTRACT, ...(servo && SERVO_CHECKS) })) {
    const outcome = await run(bench).then(
      (overrun) => ({ figures: overrun && describeOverrun(overrun), metres: overrun?.metres }),
      (error) => ({ failure: error.stack }),
    );
    await bench.ask("result", { check, ...outcome, warnings: bench.warnings.splice(0) });
  }
  // Its lease runs out, so that it is idle while the others have their turn.
  bench.cell.reflex.raise("interrupted", "its checks are over");
  await bench.run(0.5);
}

// Each arm in turn is set going and then left as it is, with no time passing for it, until the kill.
for (const bench of benches) {
  await bench.run(0.05);
  await bench.clear();
  await getGoing(bench);
  await bench.ask("park");
}
await ask({ op: "kill" });
