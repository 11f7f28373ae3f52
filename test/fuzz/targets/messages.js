// The addon's CDR readers, against Foxglove's.
import assert from "node:assert/strict";
import { rosType } from "#pawl/record/ros-types.js";
import { createCdr } from "#pawl/robot/ros/cdr.js";
import { damagedBytes } from "../mutators.js";

const NAMES = ["a", "bb", "finger"];
const JOINTS = rosType("sensor_msgs/JointState");
const WRENCH = rosType("geometry_msgs/WrenchStamped");
const header = { stamp: { sec: 7, nanosec: 250_000_000 }, frame_id: "base" };
const vector = { x: 1, y: -2, z: 3 };

export const SAMPLES = [
  JOINTS.writer.writeMessage({ header, name: NAMES, position: [1, 2, 3], velocity: [0, 0, 0], effort: [4, 5, 6] }),
  JOINTS.writer.writeMessage({ header, name: ["other", "bb"], position: [1, 2], velocity: [], effort: [] }),
  WRENCH.writer.writeMessage({ header, wrench: { force: vector, torque: vector } }),
].map((bytes) => Buffer.from(bytes));

const cdr = createCdr(NAMES);
const secondsOf = ({ header: { stamp } }) => stamp.sec + stamp.nanosec * 1e-9;
const finiteOrNaN = (value) => (Number.isFinite(value) ? value : Number.NaN);

export const draw = (dice) => damagedBytes(dice, dice.pick(SAMPLES), [[0, 0, 0, 0], "a\0", "bb\0"]);

function checkJoints(bytes) {
  const into = new Float64Array(1 + 2 * NAMES.length);
  const present = cdr.readJointState(bytes, into);
  if (present === undefined) return false;
  const message = JOINTS.reader.readMessage(bytes);
  const byName = (values) =>
    NAMES.map((name) => finiteOrNaN(values.length === message.name.length && values[message.name.indexOf(name)]));
  assert.deepEqual([...into], [secondsOf(message), ...byName(message.position), ...byName(message.effort)]);
  assert.equal(
    present,
    byName(message.position).reduce((bits, value, slot) => (Number.isNaN(value) ? bits : bits | (1 << slot)), 0),
  );
  return true;
}

function checkWrench(bytes) {
  const force = new Float64Array(3);
  const stamp = cdr.readWrench(bytes, force);
  if (stamp === undefined) return false;
  const message = WRENCH.reader.readMessage(bytes);
  assert.deepEqual([stamp, ...force], [secondsOf(message), ...Object.values(message.wrench.force)]);
  return true;
}

export function check(damaged) {
  // In memory of its own, so that the sanitizer sees a read past the end.
  const bytes = new Uint8Array(damaged);
  assert.ok(Number.isFinite(cdr.readClock(bytes) ?? 0));
  return [checkJoints(bytes), checkWrench(bytes)].includes(true);
}
