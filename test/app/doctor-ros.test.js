// The doctor on a FakeNode, for the cells that test/ros/checks/test_doctor.py cannot get from `pawl sim`.
import { readFileSync } from "node:fs";
import t from "tap";
import { examineRos } from "#pawl/app/doctor/doctor.js";
import { serve } from "../models/server.js";
import { byName, CELL, RATE, START, settingsWith } from "../robot/ros/bench.js";
import { clockBytes, FakeNode, jointBytes } from "../robot/ros/fake-node.js";

const STATE = "/controller/controller_state";
const ends = (type) => [{ node: "/driver", type, reliable: true, latched: false }];
const folder = t.testdir({
  "blind.yaml": JSON.stringify({
    prompting: "task",
    state: { state: { parts: ["joints"] } },
    actions: { space: "joint", mode: "absolute", rateHz: 10, stepsPerChunk: 4 },
    gripper: { open: 0, closed: 1, threshold: 0.5 },
  }),
  "shadow.yaml": readFileSync(CELL, "utf8")
    .replace(/^(policy| {2}arm):.*\n/gm, "")
    .replace("topic: /gripper, ", ""),
});

/** Gives each check by its name, and how often the policy was called. */
async function examined(t, { overrides, file, lagSeconds = 0, arrange = () => {}, speak = () => {} }) {
  let calls = 0;
  const { url } = await serve(t, (socket) => {
    calls += 1;
    socket.close();
  });
  const node = new FakeNode();
  node.publishers
    .set("/clock", ends("rosgraph_msgs/msg/Clock"))
    .set("/joint_states", ends("sensor_msgs/msg/JointState"));
  node.subscribers.set("/gripper", ends("std_msgs/msg/Float64MultiArray"));
  node.subscribers.set("/controller/joint_trajectory", ends("trajectory_msgs/msg/JointTrajectory"));
  arrange(node);
  let time = 100;
  const timer = setInterval(() => {
    time += 1 / RATE;
    node.deliver("/clock", clockBytes(time));
    node.deliver("/joint_states", jointBytes(time - lagSeconds, { finger: 0, ...byName(START) }));
    speak(node, time);
  }, 5);
  t.teardown(() => clearInterval(timer));
  const driving = {
    "ros.arm.topic": "/controller/joint_trajectory",
    policy: { preset: `${folder}/blind.yaml`, url },
  };
  const stated = {
    "ros.startTimeoutSeconds": 0.2,
    "objects.cube": { colour: "red", sizeMetres: 0.04 },
    ...(overrides ?? driving),
  };
  const examination = { seconds: 0.2, training: { frames: new Map(), out: folder } };
  const checks = await examineRos(node, settingsWith(stated, file), examination);
  t.same([node.published.size, node.closed], [0, true]);
  return { calls, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

t.jobs = 4;

t.test("a controller that is loaded and not active is named", async (t) => {
  const arrange = (node) => node.publishers.set(STATE, ends("control_msgs/msg/JointTrajectoryControllerState"));
  const speak = (node, time) => node.deliver(STATE, jointBytes(time, {}));
  t.match(await examined(t, { arrange, speak }), { "arm.active": { ok: true } });
  t.match(await examined(t, { arrange }), { "arm.active": { ok: false, advice: /switch_controllers/ } });
});

t.test("the policy is not called while something else has the arm", async (t) => {
  t.match(await examined(t, {}), { calls: 1, "joints.clock": undefined });
  const arrange = (node) =>
    node.publishers.set("/controller/joint_trajectory", ends("trajectory_msgs/msg/JointTrajectory"));
  t.match(await examined(t, { arrange }), { calls: 0, arm: { ok: false } });
});

t.test("a shadow's cell needs no arm and no policy", async (t) => {
  const overrides = { "task.shadow": true, "robot.urdf": CELL.replace("cell.yaml", "arm.urdf") };
  const checks = await examined(t, { overrides, file: `${folder}/shadow.yaml` });
  t.same(
    Object.keys(checks).filter((name) => /^(cell|arm|gripper|policy)/.test(name)),
    [],
  );
  t.ok(checks["effect.held(cube)"]);
});

t.test("joints that trail /clock are named", async (t) => {
  const checks = await examined(t, { lagSeconds: 5 });
  t.match(checks, { "joints.clock": { ok: false, advice: /5\.00 s old.*use_sim_time/ }, joints: undefined });
});

t.test("a camera's topic is left before the cell subscribes to it, since Fast DDS can hang otherwise", async (t) => {
  const counts = [0];
  const arrange = (node) => node.publishers.set("/image", ends("sensor_msgs/msg/Image"));
  const speak = (node) => {
    if (node.listeners("/image") !== counts.at(-1)) counts.push(node.listeners("/image"));
  };
  const overrides = {
    "ros.arm.topic": "/controller/joint_trajectory",
    "cameras.scene": { imageTopic: "/image", mount: "scene" },
  };
  await examined(t, { overrides, arrange, speak });
  t.same(counts, [0, 1, 0, 1]);
});
