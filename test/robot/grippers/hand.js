// A ROS cell on a simulated clock, with stand-ins for a pair of fingers and for each kind of server before them.
import { setImmediate as settle } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { loadConfig } from "#pawl/app/config/load.js";
import { clamp } from "#pawl/core/geometry.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { clockBytes, FakeNode, jointBytes } from "../ros/fake-node.js";

export const CELL = fileURLToPath(new URL("cell.yaml", import.meta.url));
export const WIDE = 0.08;
const JOINTS = [0, -0.3, 0, -2.2, 0, 1.9, 0.8];
const NAMED = Object.fromEntries(JOINTS.map((value, index) => [`joint${index + 1}`, value]));
const TICK = 1 / 64;

/** Overrides for a gripper on a topic, with `gripper` laid over it. Null leaves a key out. */
export function keysOf(gripper, overrides = {}) {
  const own = Object.entries({ topic: "/gripper", joint: "finger", openPosition: 0, closedPosition: 0.8, ...gripper });
  const all = { ...Object.fromEntries(own.map(([key, value]) => [`ros.gripper.${key}`, value])), ...overrides };
  return [["ros.useSimTime", true], ...Object.entries(all).filter(([, value]) => value !== null)];
}

const DRIVERS = {
  topic: {},
  gripperCommand: { driver: "gripperCommand", maxEffort: 40 },
  parallelGripperCommand: { driver: "parallelGripperCommand", maxEffort: 40 },
  franka: { driver: "franka", maxEffort: 40, openPosition: null, closedPosition: null },
};

export class Hand {
  node = new FakeNode();
  time = 1;
  gap = WIDE;
  target = undefined;
  /** The width of what is between the fingers, and how far they can open. */
  thing = 0;
  reach = WIDE;
  speed = 0.1;
  /** In the joint's units, while the fingers press on something. */
  effort = undefined;
  /** Changes how a goal ends, or with undefined has it never end. */
  spoil = (ending) => ending;
  /** Whether the fingers' state is published now. */
  publishes = () => true;
  leased = true;
  triggers = [];
  /** What the server was asked, in order. */
  asked = [];
  #active;
  #seen = 0;

  constructor(driver, overrides = {}) {
    this.driver = driver;
    this.config = loadConfig(CELL, keysOf({ stateTopic: "/fingers", ...DRIVERS[driver] }, overrides));
    this.cell = new RosCell(this.node, this.config, () => {});
    this.reflex = this.cell.reflex;
    this.reflex.onEvent((event) => event.trigger && this.triggers.push(event.trigger));
    this.serve();
  }

  static async start(t, driver, overrides, state) {
    const hand = Object.assign(new Hand(driver, overrides), state);
    t.teardown(() => hand.until(hand.cell.close()));
    await hand.until(hand.cell.start());
    await hand.wish(undefined, 0.5);
    return hand;
  }

  get grip() {
    return this.reflex.body().grip;
  }

  positionAt = (gap) => (this.driver === "franka" ? gap / 2 : 0.8 * (1 - gap / WIDE));
  gapAt = (position) => WIDE * (1 - position / 0.8);

  serve() {
    const { actionServers } = this.node;
    const control = (position, hooks) => this.#begin(this.gapAt(position), hooks);
    if (this.driver === "franka") {
      actionServers.set("/gripper/grasp", (_, hooks) => this.#begin(0, hooks));
      actionServers.set("/gripper/move", ({ width }, hooks) => this.#begin(width, hooks));
    } else if (this.driver !== "topic") {
      actionServers.set("/gripper", ({ command: { position } }, hooks) => control(position[0] ?? position, hooks));
    }
  }

  #begin(target, { onCancel }) {
    this.asked.push(target < WIDE / 2 ? "close" : "open");
    this.#end("cancelled", false, false);
    this.target = target;
    return new Promise((resolve) => {
      this.#active = { resolve, stirredAt: this.time };
      onCancel(() => {
        this.asked.push("cancel");
        this.target = undefined;
        this.#end("cancelled", false, false);
      });
    });
  }

  #end(status, reached, stalled) {
    const position = this.positionAt(this.gap);
    const result = {
      position,
      state: { position: [position] },
      reached_goal: reached,
      stalled,
      success: reached,
      error: "",
    };
    const ending = status === "cancelled" ? { status, result } : this.spoil({ status, result });
    if (ending === undefined) return;
    this.#active?.resolve(ending);
    this.#active = undefined;
  }

  #move() {
    for (const bytes of this.node.published.get("/gripper")?.slice(this.#seen) ?? []) {
      this.target = this.gapAt(bytes.readDoubleLE(bytes.length - 8));
      this.asked.push(this.target);
      this.#seen++;
    }
    const { gap, target = gap } = this;
    const step = this.speed * TICK;
    this.gap = clamp(gap + clamp(target - gap, -step, step), Math.min(this.thing, gap), Math.max(this.reach, gap));
    if (this.#active === undefined) return;
    if (this.gap !== gap) this.#active.stirredAt = this.time;
    const stillFor = this.time - this.#active.stirredAt;
    if (Math.abs(this.gap - target) < 0.001) this.#end("succeeded", true, false);
    else if (this.driver !== "franka" && stillFor > 1) this.#end("aborted", false, true);
    else if (this.driver === "franka" && target === 0 && stillFor > 0.2) this.#end("succeeded", true, false);
  }

  async tick() {
    this.time += TICK;
    this.#move();
    this.node.deliver("/clock", clockBytes(this.time));
    if (this.leased) this.reflex.renewLease();
    const efforts =
      this.effort === undefined ? [] : [this.gap > this.target && this.gap <= this.thing ? this.effort : 0];
    const state = jointBytes(this.time, { finger: this.positionAt(this.gap) }, { efforts });
    if (this.publishes()) this.node.deliver("/fingers", state);
    this.node.deliver("/joint_states", jointBytes(this.time, NAMED));
    await settle();
  }

  async run(seconds) {
    for (let count = Math.round(seconds / TICK); count > 0; count--) await this.tick();
  }

  async until(promise) {
    let done = false;
    const finish = () => {
      done = true;
    };
    promise.then(finish, finish);
    while (!done) await this.tick();
    return promise;
  }

  /** One opening, or a row of them at 20 Hz; then time passes. */
  async wish(openings, seconds) {
    const rows = [openings].flat().map((openingMetres) => ({ values: JOINTS, openingMetres }));
    this.epoch ??= await this.until(this.reflex.beginAttempt());
    const now = this.cell.clock.now();
    this.reflex.follow({ epoch: this.epoch, observedAt: now, startAt: now, stepSeconds: 0.05, space: "joint", rows });
    await this.run(seconds);
  }

  async resume() {
    await this.run(0.5);
    await this.until(this.cell.recover());
    this.reflex.clearStop();
    this.epoch = undefined;
  }
}
