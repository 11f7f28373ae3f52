import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import t from "tap";
import { inspectConfig, loadConfig } from "#pawl/app/config/load.js";
import { inspectReferenced } from "#pawl/app/config/referenced.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { clockBytes, FakeNode, headerOf, jointBytes, pointsOf, wrenchBytes } from "./fake-node.js";

const CELL = fileURLToPath(new URL("cell.yaml", import.meta.url));
const START = [0, -0.3, 0, -2.2, 0, 1.9, 0.8];
const WRENCH = { "ros.wrench": { topic: "/wrench", frame: "base" } };

/** An arm that is always at the first point of its last trajectory, on a simulated clock. */
class Rig {
  node = new FakeNode();
  joints = START;
  finger = 0;
  time = 1;
  wrench = true;

  constructor(overrides = {}) {
    const stated = Object.entries({ "ros.useSimTime": true, ...overrides });
    this.cell = new RosCell(this.node, loadConfig(CELL, stated), () => {});
    this.arm = this.node.published.get("/arm");
  }

  named() {
    return Object.fromEntries(this.joints.map((value, index) => [`joint${index + 1}`, value]));
  }

  publishJoints() {
    this.node.deliver("/joint_states", jointBytes(this.time, { finger: this.finger, ...this.named() }));
  }

  tick(count = 1) {
    for (let done = 0; done < count; done++) {
      this.time += 1 / 128;
      if (this.arm.length > 0) this.joints = pointsOf(this.arm.at(-1))[0].positions;
      this.node.deliver("/clock", clockBytes(this.time));
      if (this.wrench) this.node.deliver("/wrench", wrenchBytes(this.time, [0, 0, 0]));
      this.cell.reflex.renewLease();
      this.publishJoints();
    }
  }

  async until(promise) {
    const timer = setInterval(() => this.tick(), 1);
    return promise.finally(() => clearInterval(timer));
  }

  async startMoving() {
    await this.until(this.cell.start());
    await this.follow(
      Array.from({ length: 60 }, (_, row) => ({ values: START.with(0, 0.02 * row), openingMetres: 0.02 })),
    );
  }

  async follow(rows) {
    const { reflex, clock } = this.cell;
    const epoch = await this.until(reflex.plan([{ kind: "held", subject: "can" }]));
    reflex.follow({ epoch, observedAt: clock.now(), startAt: clock.now(), stepSeconds: 0.05, space: "joint", rows });
    this.tick(60);
  }
}

const atRest = (point) => point.velocities.every((velocity) => velocity === 0);

t.test("starting moves nothing, and reads the gripper in its own polarity", async (t) => {
  const rig = new Rig();
  rig.finger = 0.6;
  await rig.until(rig.cell.start());
  rig.tick(20);
  t.same(rig.cell.reflex.body().joints, START);
  t.ok(Math.abs(rig.cell.reflex.body().openingMetres - 0.02) < 1e-9);
  await rig.until(rig.cell.close());
  t.same([rig.arm, rig.node.published.get("/gripper"), rig.node.closed], [[], [], true]);
});

t.test("every trajectory ends at rest, and closing mid-move brakes first", async (t) => {
  const rig = new Rig();
  await rig.startMoving();
  t.ok(pointsOf(rig.arm.at(-1))[0].velocities[0] > 0.2, "it is moving");
  await rig.until(rig.cell.close());
  t.ok(rig.arm.every((bytes) => atRest(pointsOf(bytes).at(-1))));
  t.ok(pointsOf(rig.arm.at(-1)).every(atRest));
  const gripper = rig.node.published.get("/gripper").map((bytes) => bytes.readDoubleLE(bytes.length - 8).toFixed(6));
  t.same(gripper, ["0.600000"]);
});

t.test("joints from two publishers are merged, and damaged messages ignored", async (t) => {
  const rig = new Rig({ "ros.gripper.stateTopic": "/hand" });
  rig.publishJoints = () => {
    const entries = Object.entries(rig.named()).reverse();
    const [first, second] = [entries.slice(0, 3), entries.slice(3)].map((part) => Object.fromEntries(part));
    rig.node.deliver("/hand", jointBytes(rig.time, { finger: 0.4, joint1: 2 }));
    rig.node.deliver("/joint_states", jointBytes(rig.time - 0.125, first, { littleEndian: false }));
    rig.node.deliver("/joint_states", jointBytes(rig.time, { ...second, joint1: 1 }).subarray(0, 70));
    rig.node.deliver("/joint_states", jointBytes(rig.time, second));
  };
  await rig.until(rig.cell.start());
  const body = rig.cell.reflex.body();
  t.same([body.joints, body.openingMetres], [START, 0.04]);
  t.ok(Math.abs(rig.time - 0.125 - body.observedAt) < 1e-6, "a sample is as old as its oldest part");
  await rig.until(rig.cell.close());
});

t.test("a missing signal is refused by its topic", async (t) => {
  const cases = [
    [{ "ros.joints.topic": "/elsewhere" }, /\/elsewhere \(ros.joints.topic\) sent nothing/],
    [{ "ros.gripper.joint": "thumb" }, /\/joint_states \(ros.gripper.joint\) has no position for thumb/],
    [{ "ros.joints.effortIsTorque": true }, /has no effort/],
    [{ "ros.wrench": { topic: "/ft", frame: "tool" } }, /\/ft \(ros.wrench.topic\) sent nothing/],
  ];
  for (const [overrides, message] of cases) {
    const rig = new Rig({ ...overrides, "ros.startTimeoutSeconds": 0.1 });
    rig.tick();
    await t.rejects(rig.until(rig.cell.start()), { code: "signalMissing", message });
    await rig.cell.close();
  }
});

t.test("a wrench that falls silent stops the arm", async (t) => {
  const rig = new Rig(WRENCH);
  await rig.startMoving();
  t.equal(rig.cell.reflex.stop(), undefined);
  rig.wrench = false;
  rig.tick(80);
  t.match(rig.cell.reflex.stop(), { code: "jointsStale", message: /\/wrench/ });
  t.ok(pointsOf(rig.arm.at(-1)).every(atRest));
  await rig.until(rig.cell.close());
});

t.test("a trajectory carries its command's time, and rests long enough to arrive late", async (t) => {
  const rig = new Rig();
  await rig.startMoving();
  const [seconds, nanoseconds] = headerOf(rig.arm.at(-1));
  t.ok(Math.abs(seconds + nanoseconds * 1e-9 - rig.time) < 1e-8);
  const [stop, last] = pointsOf(rig.arm.at(-1)).slice(-2);
  t.same(last.positions, stop.positions);
  t.ok(Math.abs(last.seconds - stop.seconds - 0.5) < 1e-8);
  await rig.until(rig.cell.close());
});

t.test("an arm with no stamps gets trajectories with none", async (t) => {
  const rig = new Rig({ "ros.useSimTime": false, "limits.sampleAgeSeconds": 1 });
  rig.publishJoints = () => rig.node.deliver("/joint_states", jointBytes(0, { finger: 0, ...rig.named() }));
  await rig.until(rig.cell.start());
  await rig.follow([{ values: START }]);
  t.same(headerOf(rig.arm.at(-1)), [0, 0]);
  await rig.until(rig.cell.close());
});

t.test("a second publisher to the arm is refused, unless it is allowed", async (t) => {
  const [alone, sharing] = [new Rig(), new Rig({ "ros.arm.allowOtherPublishers": true })];
  for (const { node } of [alone, sharing]) node.shared.add("/arm");
  await t.rejects(alone.until(alone.cell.start()), { code: "armTaken", message: /^\/arm / });
  await t.resolves(sharing.until(sharing.cell.start()));
  for (const rig of [alone, sharing]) await rig.until(rig.cell.close());
});

t.test("after a stop, the gripper hears only what a new row asks for", async (t) => {
  const rig = new Rig();
  const grips = rig.node.published.get("/gripper");
  await rig.startMoving();
  for (const [row, count] of [
    [{}, 1],
    [{ openingMetres: 0.02 }, 2],
    [{}, 2],
  ]) {
    rig.cell.reflex.raise("interrupted", "a test");
    rig.tick(128);
    rig.cell.reflex.clearStop();
    await rig.follow([{ values: rig.joints, ...row }]);
    t.equal(grips.length, count);
  }
  await rig.until(rig.cell.close());
});

t.test("a missing wrench latches nothing while idle, and lets no motion start", async (t) => {
  const rig = new Rig(WRENCH);
  await rig.until(rig.cell.start());
  rig.wrench = false;
  rig.tick(80);
  t.equal(rig.cell.reflex.stop(), undefined);
  await rig.follow([{ values: START.with(0, 0.02), openingMetres: 0 }]);
  t.match(rig.cell.reflex.stop(), { code: "jointsStale", message: /\/wrench/ });
  t.same([rig.arm, rig.node.published.get("/gripper")], [[], []]);
  await rig.until(rig.cell.close());
});

t.test("checking a cell file finds what starting it would refuse", async (t) => {
  const problemsOf = (overrides) => inspectReferenced(loadConfig(CELL, Object.entries(overrides)));
  t.same(await problemsOf({}), []);
  const example = fileURLToPath(new URL("../../../config/example/policy.yaml", import.meta.url));
  for (const [overrides, message] of [
    [{ "ros.gripper.joint": "joint7" }, /in the arm's chain/],
    [{ "limits.forceNewtons": 40 }, /forceNewtons/],
    [{ "policy.startJointsRad": [0, 0] }, /has 2 values and the arm has 7/],
    [{ "policy.preset": example }, /needs a camera/],
  ]) {
    t.match(await problemsOf(overrides), [{ message }]);
  }
});

t.test("a dead simulator stops the run by name, and the cell still closes", async (t) => {
  const rig = new Rig({ "ros.clockTimeoutSeconds": 0.5 });
  await rig.startMoving();
  while (!rig.cell.reflex.stop()) await sleep(10);
  t.match(rig.cell.reflex.stop().message, /\/clock has stood still/);
  await rig.cell.close();
  t.ok(rig.node.closed);
});

t.test("an error in a callback latches a stop", async (t) => {
  const rig = new Rig();
  await rig.startMoving();
  rig.cell.clock.after(0, () => {
    throw new Error("a bug");
  });
  rig.tick(2);
  t.match(rig.cell.reflex.stop(), { code: "internalError", message: /a bug/ });
  await rig.until(rig.cell.close());
});

t.test("the gripper's polarity and the wrench's frame have no default", async (t) => {
  const file = join(
    t.testdir({ "cell.yaml": readFileSync(CELL, "utf8").replace("openPosition: 0, ", "") }),
    "cell.yaml",
  );
  t.same(
    inspectConfig(file, [["ros.wrench.topic", "/wrench"]])
      .problems.map(({ where }) => where)
      .filter((where) => where.startsWith("ros.")),
    ["ros.gripper.openPosition", "ros.wrench.frame"],
  );
});

t.test("without ROS or rclnodejs, the refusal says how to get them", async (t) => {
  const program = `
    import { loadConfig } from "#pawl/app/config/load.js";
    import { inspectReferenced } from "#pawl/app/config/referenced.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
    await RosCell.create(loadConfig(process.argv[1])).catch((error) => console.log(error.code, error.message));`;
  const run = (env) =>
    spawnSync(process.execPath, ["--input-type=module", "-e", program, CELL], { env, encoding: "utf8" }).stdout;
  t.match(run({}), /^rosMissing .*no ROS is sourced.*npm install/);
  if (spawnSync(process.execPath, ["-e", 'require.resolve("rclnodejs")'], { env: {} }).status === 0) return;
  t.match(run({ ROS_DISTRO: "jazzy", AMENT_PREFIX_PATH: "/none" }), /^rosMissing rclnodejs did not load.*npm install/);
});
