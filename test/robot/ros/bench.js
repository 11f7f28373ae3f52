// A ROS cell on a FakeNode, with a stand-in arm that is always at the first point of its last trajectory.
import { fileURLToPath } from "node:url";
import { loadConfig } from "#pawl/app/config/load.js";
import { Latch } from "#pawl/app/operator/latch.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { clockBytes, FakeNode, jointBytes, pointsOf } from "./fake-node.js";

export const CELL = fileURLToPath(new URL("cell.yaml", import.meta.url));
export const START = [0.1, -0.3, 0, -2.2, 0, 1.9, 0.8];
export const RATE = 128;

export const settingsWith = (overrides = {}, file = CELL) =>
  loadConfig(file, Object.entries({ "ros.useSimTime": true, "ros.clockTimeoutSeconds": 600, ...overrides }));
export const byName = (joints) => Object.fromEntries(joints.map((value, index) => [`joint${index + 1}`, value]));

export class Bench {
  joints = START;
  time = 100;
  faults = [];
  /** Called at each tick. */
  repeating = new Set();
  #followed = 0;

  constructor(t, overrides, { node = new FakeNode(), ...options } = {}) {
    this.node = node;
    this.cell = new RosCell(node, settingsWith(overrides), () => {}, options);
    this.reflex = this.cell.reflex;
    this.latch = new Latch(this.cell, undefined);
    this.reflex.onEvent(({ fault }) => fault && this.faults.push(fault.code));
    t.teardown(() => this.until(this.cell.close()));
  }

  get sent() {
    return this.node.published.get("/arm") ?? [];
  }

  publish(joints = this.joints, options = {}) {
    this.node.deliver("/joint_states", jointBytes(this.time, { finger: 0, ...byName(joints) }, options));
  }

  tick(count = 1, publish = () => this.publish()) {
    for (let done = 0; done < count; done++) {
      this.time += 1 / RATE;
      if (this.sent.length > this.#followed) this.joints = pointsOf(this.sent.at(-1))[0].positions;
      this.#followed = this.sent.length;
      this.node.deliver("/clock", clockBytes(this.time));
      for (const repeat of this.repeating) repeat();
      publish();
      this.cell.tick();
    }
  }

  async until(promise) {
    const timer = setInterval(() => this.tick(), 1);
    return promise.finally(() => clearInterval(timer));
  }

  start() {
    return this.until(this.cell.start());
  }

  /** Turns the first joint for three seconds, and returns early in that. */
  async move() {
    const { reflex } = this;
    const epoch = await this.until(reflex.beginAttempt());
    const now = this.cell.clock.now();
    const rows = Array.from({ length: 60 }, (_, row) => ({
      values: this.joints.with(0, this.joints[0] + 0.015 * row),
    }));
    reflex.renewLease();
    reflex.follow({ epoch, observedAt: now, startAt: now, stepSeconds: 0.05, space: "joint", rows });
    this.repeating.add(() => reflex.renewLease());
    this.tick(RATE * 0.75);
  }

  clear() {
    return this.until(this.latch.clear(false));
  }
}
