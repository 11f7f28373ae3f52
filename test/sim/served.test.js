import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as wallSleep } from "node:timers/promises";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { presetFor } from "#pawl/app/config/presets.js";
import { distance, subtract } from "#pawl/core/geometry.js";
import { RECEIPT_TOPIC, Receipts } from "#pawl/robot/ros/receipts.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { Bus, spanOf, xyz } from "#pawl/sim/served/bus.js";
import { writeCell } from "#pawl/sim/served/cell-file.js";
import { toolAt } from "#pawl/sim/served/kinematics.js";
import { ARM_JOINTS, OUTPUTS, TOPICS } from "#pawl/sim/served/names.js";
import { SimPace } from "#pawl/sim/served/pace.js";
import { stampOf } from "../robot/ros/fake-node.js";
import { SERVICE, serve, Wires } from "./served-rig.js";

const START = toolAt(START_JOINTS);
const STILL = START_JOINTS.map(() => 0);
const near = (t, found, wanted, within, why) => t.ok(Math.abs(found - wanted) <= within, `${why}: ${found}`);
const turned = (radians) => START_JOINTS.with(0, radians);
const point = (seconds, radians, more) => ({ positions: turned(radians), time_from_start: stampOf(seconds), ...more });
const atRest = { velocities: STILL, accelerations: STILL };
const header = (seconds, frame_id = "base") => ({ stamp: stampOf(seconds), frame_id });
const shifted = (y) => ({ position: { ...xyz(START.position), y }, orientation: START.rotation });

t.test("the trajectory controller", async (t) => {
  const { cell, wires, run, joints, dropped } = await serve(t);
  const send = (points, more) => wires.send(OUTPUTS.trajectory.topic, { joint_names: ARM_JOINTS, points, ...more });
  for (const [why, points, more] of [
    [/empty/, []],
    [/joints are not/, [point(1, 0.2)], { joint_names: ARM_JOINTS.with(0, "other") }],
    [/one value for each/, [point(1, 0.2, { velocities: [0] })]],
    [/not finite/, [point(1, Number.NaN)]],
    [/strictly increase/, [point(1, 0.1), point(1, 0.2)]],
    [/not at rest/, [point(1, 0.2, { velocities: turned(0.1) })]],
    [/in the past/, [point(0.05, 0.2)], { header: header(0.1) }],
  ]) {
    send(points, more);
    t.match(dropped().at(-1), why);
  }
  run(0.2);
  near(t, joints()[0], 0, 1e-3, "none of those moved the arm");

  const reversed = { ...point(1, 0.2, atRest), positions: turned(0.2).toReversed() };
  send([reversed], { joint_names: ARM_JOINTS.toReversed() });
  run(0.25);
  near(t, joints()[0], 0.2 * 0.1035, 2e-3, "joints go by name, along a quintic from the time of arrival");
  run(1);
  near(t, joints()[0], 0.2, 1e-3, "it finishes and holds");
  t.equal(cell.scorer.score().limitViolations, 0);

  send([point(0, 0.2, atRest), point(1, 0, atRest)], { header: header(cell.now - 0.3) });
  run(0.1);
  t.match(cell.scorer.score().firstViolation, /joint1's velocity/, "a late one is jumped to, and the scorer sees it");
});

t.test("the position controller, with the gripper as one more joint", async (t) => {
  const { wires, run, joints, dropped } = await serve(t, { output: "position", gripper: "joint" });
  const ask = (...names) => wires.services.get("/forward_position_controller/get_parameters")({ names });
  t.same(await ask("joints"), { values: [{ type: 9, string_array_value: [...ARM_JOINTS, "finger_joint"] }] });
  t.same(await ask("joints", "undeclared"), { values: [] });
  wires.send(OUTPUTS.position.topic, { data: [...turned(0.01), 0.02] });
  run(0.5);
  near(t, joints()[0], 0.01, 1e-3, "it keeps the last value");
  near(t, joints()[7], 0.02, 1e-3, "so does the finger");
  wires.send(OUTPUTS.position.topic, { data: turned(0) });
  wires.send(OUTPUTS.position.topic, { data: [...turned(0), 0.02] });
  run(0.2);
  near(t, joints()[0], 0.01, 1e-3, "after a command of the wrong length, it takes no other");
  t.match(dropped(), [/deactivated/]);
});

t.test("Servo", async (t) => {
  const parameters = { "moveit_servo.incoming_command_timeout": 0.1, "moveit_servo.max_expected_latency": 0.1 };
  const { cell, wires, run, joints, dropped } = await serve(t, { output: "servoTwist", parameters });
  const y = () => toolAt(joints()).position[1];
  const call = (name, request) => wires.services.get(`/servo_node/${name}`)(request);
  const twist = (stamped) => wires.send(OUTPUTS.servoTwist.topic, { header: stamped, twist: { linear: { y: 0.25 } } });
  twist(header(cell.now));
  t.match(dropped().at(-1), /not been switched/);
  t.same(await call("switch_command_type", { command_type: 3 }), { success: false });
  t.same(await call("switch_command_type", { command_type: 1 }), { success: true });
  twist(header(0));
  t.match(dropped().at(-1), /timed out/, "a zero stamp is stale");
  twist(header(cell.now, "nowhere"));
  run(0.3);
  t.equal(wires.lastBytes("/servo_node/status").readInt8(4), -1, "an unknown frame is invalid");
  near(t, y(), 0, 5e-4, "none of those moved the arm");

  twist(header(cell.now));
  run(0.08);
  near(t, y(), 0, 5e-4, "its output is late by max_expected_latency");
  run(0.5);
  near(t, y(), 0.25 * 0.4 * 0.1, 5e-4, "a unitless twist is scaled, and lasts until the timeout");
  t.equal(wires.lastBytes("/servo_node/status").readInt8(4), 0);

  await call("switch_command_type", { command_type: 2 });
  const pose = () => wires.send(OUTPUTS.servoPose.topic, { header: header(cell.now), pose: shifted(0.1) });
  pose();
  run(0.5);
  near(t, y(), 0.01 + 0.4 * 0.1, 1e-3, "a pose is neared at the scale's speed, until the timeout");
  await call("pause_servo", { data: true });
  run(0.3, pose);
  near(t, y(), 0.05, 1e-3, "paused, it stays");
  await call("pause_servo", { data: false });
  run(0.5, pose);
  near(t, y(), 0.1, 1e-3, "a repeated pose is reached");
});

t.test("FZI's controller minds the frame, and CRISP's a second publisher", async (t) => {
  for (const [output, feedback, minded, ignored] of [
    ["pose", "/cartesian_motion_controller/current_pose", ["tool", 1], ["base", 2]],
    ["crisp", "/current_pose", ["base", 2], ["tool", 1]],
  ]) {
    const { wires, run, joints, dropped } = await serve(t, { output });
    const send = (frame, publishers) => {
      wires.publishers = publishers;
      wires.send(OUTPUTS[output].topic, { header: header(0, frame), pose: shifted(0.03) });
      run(0.8);
      return subtract(toolAt(joints()).position, START.position);
    };
    near(t, distance(send(...minded), [0, 0, 0]), 0, 5e-4, `${output} drops it`);
    near(t, distance(send(...ignored), [0, 0.03, 0]), 0, 5e-4, `${output} runs on to its one target`);
    near(t, wires.last(feedback).pose.position.y, 0.03, 5e-4, "and says so");
    t.equal(dropped().length, 1);
  }
});

t.test("a bridged gripper has topics of its own", async (t) => {
  const { wires, run } = await serve(t, { gripper: "bridge" });
  wires.send(TOPICS.bridgeCommands, { data: [0] });
  run(0.2);
  t.same(wires.last(TOPICS.joints).name, ARM_JOINTS);
  const { name, position, effort } = wires.last(TOPICS.bridgeState);
  t.same(name, ["finger_joint"]);
  near(t, position[0], 0.02, 2e-3, "half closed");
  near(t, effort[0], -20, 0.1, "at full force");
});

t.test("bad settings are refused", async (t) => {
  for (const [service, message, overrides] of [
    [{ rateHz: 60 }, /--rate must be/],
    [{ policyPort: 70000 }, /--policy-port/],
    [{ output: "crisp", gripper: "joint" }, /--gripper joint needs/],
    [{ clock: "wall" }, /one speed/, [["embedded.speed", 2]]],
    [{ parameters: { interpolate_from_desired: false } }, /interpolate_from_desired_state/],
    [{ parameters: { interpolate_from_desired_state: 1 } }, /must be a boolean/],
    [{ output: "servoPose", parameters: { "moveit_servo.command_in_type": "si" } }, /unitless or speed_units/],
  ]) {
    await t.rejects(serve(t, service, overrides), { code: "badUsage", message });
  }
  const { cell } = await serve(t);
  await t.rejects(serve(t, { policyPort: Number(new URL(cell.policyUrl).port) }), { code: "portTaken" });
});

t.test("simulated time waits for receipts", async (t) => {
  const wires = new Wires();
  const node = {
    discovered: true,
    advertise: () => ({
      subscriptionCount: 1,
      publish: (bytes) =>
        wires.send(RECEIPT_TOPIC, { clock: { sec: bytes.readInt32LE(4), nanosec: bytes.readUInt32LE(8) } }),
    }),
  };
  const receipts = new Receipts(node);
  const pace = new SimPace(new Bus(wires, 0), 0.001, 1, 60_000);
  const isWaiting = (wait) => Promise.race([wait.then(() => false), wallSleep(30, true)]);
  pace.announce(1.01);
  near(t, spanOf(wires.last("/clock").clock), 1.01, 1e-9, "/clock");
  await pace.wait(1.01);
  receipts.give(1.01);
  const wait = pace.wait(1.03);
  receipts.give(1.02);
  t.ok(await isWaiting(wait), "for a reader that is behind");
  let finish;
  receipts.withhold(new Promise((resolve) => (finish = resolve)));
  receipts.give(1.03);
  t.ok(await isWaiting(wait), "and for its pixel work");
  t.notOk(receipts.hasLeft(1.03));
  finish();
  await wait;
  t.ok(receipts.hasLeft(1.03));

  const impatient = new SimPace(new Bus(wires, 0), 0.001, 1, 5);
  receipts.give(1.04);
  await t.resolves(impatient.wait(1.05), "but not for a dead one");
});

t.test("each written cell file loads, and no other is overwritten", async (t) => {
  const folder = t.testdir();
  const embedded = loadConfig(undefined, [["limits.toolSpeedMetresPerS", 0.3]]);
  const write = (file, service) => writeCell(file, embedded, { ...SERVICE, ...service }, "ws://127.0.0.1:8000");
  for (const output of Object.keys(OUTPUTS)) {
    const file = join(folder, `${output}.yaml`);
    write(file, { output });
    const config = loadConfig(file);
    t.match(config, { ros: { arm: { output } }, limits: embedded.limits, places: embedded.places });
    t.equal(presetFor(config).name, "scripted-stand-in");
  }
  const file = join(folder, "pose.yaml");
  t.doesNotThrow(() => write(file, { output: "pose" }), "the same again");
  writeFileSync(file, "# mine");
  t.throws(() => write(file, { output: "pose" }), { code: "cannotWrite", message: /pose.yaml is there already/ });
  t.equal(readFileSync(file, "utf8"), "# mine");
});

t.test("the drawer scene is served, and its cell file describes the drawer", async (t) => {
  const overrides = [["embedded.scene", "drawer"]];
  const { cell } = await serve(t, {}, overrides);
  t.match(cell.instruction, /^open the drawer/);
  t.equal(cell.scorer.score([{ kind: "closed", subject: "drawer" }]).success, true);
  const [embedded, file] = [loadConfig(undefined, overrides), join(t.testdir(), "cell.yaml")];
  writeCell(file, embedded, SERVICE, "ws://127.0.0.1:8000");
  const { objects, places } = loadConfig(file);
  t.same({ objects, places }, { objects: embedded.objects, places: embedded.places });
});
