// A reflex on a clock that the test turns, with an arm that is wherever it was last told to be.
import { fileURLToPath } from "node:url";
import { readSection } from "#pawl/app/config/read-section.js";
import * as sections from "#pawl/app/config/sections/reflex.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { NativeReflex } from "#pawl/robot/reflex/native-reflex.js";

export const ARM_FILE = fileURLToPath(new URL("arm.urdf", import.meta.url));
export const ARM = readDescription(ARM_FILE, { tipLink: "tool" });
/** The hand points down, at about [0.49, 0, 0.31]. */
export const HOME = [0, -0.15, 0, -2.3, 0, 2.15, 0];
export const NO_SIGNALS = { opening: false, effort: false, wrench: "none" };

export function settingsWith(stated = {}) {
  const problems = [];
  const settings = readSection({ ...sections }, stated, "", problems);
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  return settings;
}

export const poseRow = ({ position, rotation: { w, x, y, z } }) => [...position, w, x, y, z];

export class Rig {
  now = 100;
  epoch = 0;
  renews = true;
  follows = true;
  /** Every command that was sent, copied. */
  commands = [];
  events = [];
  /** Called before each step, to add to the sample or spoil it. */
  sense = () => {};

  constructor({ settings, output, hertz = 500, description = ARM, joints = HOME } = {}) {
    this.hertz = hertz;
    this.joints = [...joints];
    this.settings = settingsWith(settings);
    const declared = { kind: "trajectory", followingTolerance: 0.3, signals: NO_SIGNALS, ...output };
    this.reflex = new NativeReflex(description, this.settings, declared, { now: () => this.now });
    this.reflex.onEvent((event) => this.events.push(event));
    this.run(0.1);
  }

  get faults() {
    return this.events.flatMap((event) => event.fault?.code ?? []);
  }

  get triggers() {
    return this.events.flatMap((event) => event.trigger ?? []);
  }

  get tool() {
    return this.reflex.toolAt(this.joints);
  }

  step(seconds = 1 / this.hertz) {
    const { reflex } = this;
    this.now += seconds;
    if (this.renews) reflex.renewLease();
    reflex.sample.observedAt = this.now;
    reflex.sample.positions.set(this.joints);
    this.sense(reflex.sample, this.now);
    const command = reflex.step();
    if (!command.send) return;
    const { at, restarted, openingMetres, tool } = command;
    const firstPointSeconds = command.tail[0].afterSeconds;
    this.commands.push({ at, restarted, openingMetres, tool, firstPointSeconds, positions: [...command.positions] });
    if (this.follows) this.joints = [...command.positions];
  }

  run(seconds) {
    for (let count = Math.round(seconds * this.hertz); count > 0; count--) this.step();
  }

  /** Returns how long it took. */
  runToRest(limitSeconds = 20) {
    const start = this.now;
    do this.step();
    while (!this.reflex.body().atRest && this.now - start < limitSeconds);
    return this.now - start;
  }

  /** Gets the lead-in over, and forgets its commands. */
  engage() {
    this.follow("joint", [this.joints]);
    this.runToRest();
    this.commands = [];
    return this;
  }

  /** Steps once, so that the reflex answers. */
  ask(promise) {
    this.step();
    return promise;
  }

  /** Rows may be bare lists of values. */
  follow(space, rows, chunk = {}) {
    this.reflex.follow({
      epoch: this.epoch,
      observedAt: this.now,
      startAt: this.now,
      stepSeconds: 0.05,
      space,
      rows: rows.map((row) => (Array.isArray(row) ? { values: row } : row)),
      ...chunk,
    });
  }

  /** Queues a straight line at a steady speed, and gives the target's position at any time. */
  line(to, seconds, rotation = this.tool.rotation) {
    const from = this.tool.position;
    const start = this.now;
    const along = (share) => from.map((value, axis) => value + (to[axis] - value) * Math.min(share, 1));
    const count = Math.round(seconds / 0.05);
    const rows = Array.from({ length: count }, (_, row) => poseRow({ position: along((row + 1) / count), rotation }));
    this.follow("cartesian", rows);
    return (time) => along((time - start) / seconds);
  }

  grip(openingMetres) {
    this.follow("joint", [{ values: this.joints, openingMetres }]);
  }
}
