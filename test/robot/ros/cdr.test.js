import t from "tap";
import { createCdr } from "#pawl/robot/ros/cdr.js";
import { clockBytes, headerOf, jointBytes, wrenchBytes } from "./fake-node.js";

// From rclpy's serialize_message on Jazzy. The first keeps the junk that Fast CDR leaves in and after its padding;
// in the others the padding is zeroed.
const JOINT_STATE =
  "000100000700000080b2e60e0500000062617365007f00000300000003000000626200000200000078009800020000006100980003000000" +
  "004a9800000000000000f03f00000000000000400000000000000840000000000300000000000000000010400000000000001440" +
  "0000000000001840c77f0000e0a19800";
const TRAJECTORY =
  "00010000 0000000000000000 0100000000000000 01000000 0200000061000000 02000000" +
  "0100000000000000000000000000f03f 01000000000000000000000000000040 01000000000000000000000000000840" +
  "00000000 000000000065cd1d" +
  "010000000000000000001040 01000000000000000000000000000000 01000000000000000000000000000000" +
  "00000000 010000000065cd1d";
const POSE =
  "00010000 0700000080b2e60e 050000006261736500 00000000000000 000000000000f03f 0000000000000040 0000000000000840" +
  "333333333333e33f 0000000000000000 0000000000000000 9a9999999999e93f";
const VALUE = "00010000 00000000 00000000 0100000000000000 000000000000e03f";

t.test("reads what ROS writes", async (t) => {
  const into = new Float64Array(7);
  t.equal(createCdr(["a", "absent", "bb"]).readJointState(Buffer.from(JOINT_STATE, "hex"), into), 0b101);
  t.same([...into].map(String), ["7.25", "3", "NaN", "1", "6", "NaN", "4"]);
});

t.test("writes what ROS writes", async (t) => {
  const [cdr, out] = [createCdr(["a"], "base"), Buffer.alloc(256, 0xff)];
  const written = (length, expected) => t.equal(out.toString("hex", 0, length), expected.replaceAll(" ", ""));
  written(cdr.writeTrajectory(out, Float64Array.of(0.5, 1, 2, 3, 1.5, 4, 0, 0), 2, 0, 0), TRAJECTORY);
  cdr.writeTrajectory(out, new Float64Array(4), 1, 1_800_000_001, 0.123456789);
  t.same(headerOf(out), [1_800_000_001, 123_456_789]);
  written(cdr.writePose(out, Float64Array.of(1, 2, 3, 0.6, 0, 0, 0.8), 7.25), POSE);
  written(cdr.writeValue(out, 0.5), VALUE);
  written(cdr.writeValues(out, Float64Array.of(0.5)), VALUE);
  // A twist is laid out as a pose with one value fewer.
  written(cdr.writeTwist(out, Float64Array.of(1, 2, 3, 0.6, 0, 0), 7.25), POSE.slice(0, -16));
});

t.test("reads both byte orders, and no other encoding", async (t) => {
  const [cdr, into] = [createCdr(["a"]), new Float64Array(3)];
  for (const littleEndian of [true, false]) {
    t.equal(cdr.readJointState(jointBytes(3.5, { b: 1, a: -2 }, { efforts: [0, 9], littleEndian }), into), 1);
    t.same([...into], [3.5, -2, 9]);
    t.equal(cdr.readWrench(wrenchBytes(4.5, [1, 2, 3], littleEndian), into), 4.5);
    t.same([...into], [1, 2, 3]);
  }
  const clock = clockBytes(12.5);
  t.equal(cdr.readClock(clock), 12.5);
  t.equal(cdr.readClock(clock.fill(7, 1, 2)), undefined);
  t.equal(cdr.readClock(Buffer.alloc(0)), undefined);
});

t.test("the binding checks its arguments", async (t) => {
  const cdr = createCdr(["a"]);
  t.throws(() => cdr.readJointState(jointBytes(1, { a: 1 }), new Float64Array(2)), /too short/);
  t.throws(() => cdr.readJointState(jointBytes(1, { a: 1 }), new Float32Array(8)), /typed array/);
  t.throws(() => cdr.writeTrajectory(Buffer.alloc(256), new Float64Array(4), 2, 0, 0), /too short/);
  t.throws(() => cdr.writeValue(Buffer.alloc(8), 1), /does not fit/);
  t.throws(() => createCdr([..."abcdefghi"]), /too many/);
});
