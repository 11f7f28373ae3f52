// A stand-in SO-101 under the real reflex.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { inspectConfig } from "#pawl/app/config/load.js";
import { hardwareProblems } from "#pawl/robot/ros/hardware.js";
import { readCalibration } from "#pawl/robot/serial/calibration.js";
import { MISCHIEF, until } from "./cable.js";
import { plugIn } from "./makes.js";
import { CALIBRATION, CELL, cellOn, moveTo, RAISED, REST, SoStandIn, STEPS_PER_RADIAN } from "./so-rig.js";

const LEAD = 0.15;
const PARKS = { "serial.arm.parkRadians": REST };
const gap = (a, b) => Math.max(...a.map((value, joint) => Math.abs(value - b[joint])));
const powered = (arm) => arm.joints.map((servo) => servo.powered);
const [ON, OFF] = [true, false].map((value) => Array(5).fill(value));

async function rig(t, overrides, arm = new SoStandIn()) {
  const cable = await plugIn(t, arm);
  const { cell, warnings } = cellOn(cable.path, overrides);
  t.teardown(() => cell.close());
  return { arm, cable, cell, warnings };
}

async function raised(t, overrides) {
  const all = await rig(t, { ...PARKS, ...overrides });
  await all.cell.start();
  await moveTo(all.cell, RAISED);
  await until(() => gap(all.arm.radians, RAISED) < 0.005);
  return all;
}

async function clear(cell) {
  await cell.recover();
  cell.reflex.clearStop();
  await until(() => !cell.reflex.stop());
}

t.jobs = 3;

t.test("it is read in LeRobot's angles, and one that is only watched gets no write", async (t) => {
  const keys = { "serial.arm.directions": [1, 1, 1, -1, 1], "serial.arm.offsetsRadians": [0, 0, 0, 0.1, 1.57] };
  const { arm, cell } = await rig(t, keys);
  await cell.start();
  t.ok(gap(cell.reflex.body().joints, [0, -1.78, 1.5, -0.5, 1.57]) < 0.001);
  t.ok(Math.abs(cell.reflex.body().openingMetres - (0.08 * 1300) / 1400) < 1e-6);
  await cell.close();
  t.same(arm.writes, []);
});

for (const wakesOnGoal of [false, true]) {
  t.test(`it takes up torque where it lies, and parks before it lets go (wakesOnGoal: ${wakesOnGoal})`, async (t) => {
    const { arm, cable, cell, warnings } = await rig(t, PARKS);
    let lost = 0;
    cable.loses = (request) => request[4] === 0x83 && request[5] === 41 && ++lost <= 2;
    cable.mischief = (reply, request) => (request[4] === 0x82 ? MISCHIEF.echoed(reply, request) : undefined);
    for (const servo of arm.all) servo.wakesOnGoal = wakesOnGoal;
    await cell.start();
    await moveTo(cell, RAISED, { openingMetres: 0.08 });
    await until(() => gap(arm.radians, RAISED) < 0.005);
    t.ok(
      arm.joints.every(({ motor }) => motor.jump <= LEAD * STEPS_PER_RADIAN),
      "no old goal, though two packets were lost",
    );
    t.same([cell.reflex.stop(), arm.joints[1].force, arm.jaw.force], [undefined, 750, 300]);

    let releasedAt;
    arm.joints[0].onWrite = () => (releasedAt ??= arm.joints[0].powered ? undefined : arm.radians);
    await cell.close();
    t.ok(gap(releasedAt, REST) < 0.05);
    t.same([powered(arm), arm.jaw.powered, warnings.length], [OFF, false, 1]);
    t.match(warnings, [/now moves to its park/]);
    t.ok(arm.writes.every((address) => address >= 40));
  });
}

t.test("it neither moves nor lets go under a stop, nor does a restart", async (t) => {
  const { arm, cable, cell, warnings } = await raised(t);
  cell.reflex.raise("interrupted", "a test");
  await until(() => cell.reflex.stop());
  await cell.close();
  t.match(warnings, [/keeps its torque: a stop is latched/]);
  const writes = arm.writes.length;
  const again = cellOn(cable.path, PARKS).cell;
  await again.start();
  await again.close();
  t.same([powered(arm), arm.writes.length, gap(arm.radians, RAISED) < 0.005], [ON, writes, true]);
});

t.test("with no stated park, it is not let fall where a hand may have held it at the start", async (t) => {
  const { arm, cell, warnings } = await rig(t, {}, new SoStandIn(RAISED));
  await cell.start();
  const turned = RAISED.with(0, 0.2);
  await moveTo(cell, turned);
  await cell.close();
  t.match(warnings, [/keeps its torque: serial.arm.parkRadians is not set.*\[0.4, -1.2, 1, 0.3, 0.5\].*pawl park/]);
  t.same([powered(arm), gap(arm.radians, turned) < 0.02], [ON, true]);
});

t.test("a park beyond a joint's limit is not made at the limit, from where the arm would fall", async (t) => {
  const { arm, cell, warnings } = await raised(t, { "serial.arm.parkRadians": REST.with(1, -2.5) });
  await cell.close();
  t.match(warnings, [/keeps its torque: its park lies beyond a joint's limit/]);
  t.same([powered(arm), gap(arm.radians, RAISED) < 0.005], [ON, true]);
});

t.test("it stays up with what it holds, even when a new process is told to park it", async (t) => {
  const { arm, cable, cell, warnings } = await raised(t);
  arm.jaw.motor.low = 2500;
  await moveTo(cell, RAISED, { openingMetres: 0, seconds: 0.1 });
  await until(() => cell.reflex.body().grip === "holding");
  await cell.close();
  t.match(warnings, [/may hold something/]);
  const again = cellOn(cable.path, PARKS).cell;
  t.teardown(() => again.close());
  await again.start();
  t.match(await again.park(), /may hold something/);
  t.same([powered(arm), arm.jaw.motor.blocked, gap(arm.radians, RAISED) < 0.005], [ON, true, true]);

  arm.jaw.motor.goal = 3400;
  await until(() => again.reflex.body().openingMetres > 0.07);
  t.equal(await again.park(), undefined);
  t.same([powered(arm), gap(arm.radians, REST) < 0.05], [OFF, true]);
});

t.test("a blocked joint is led by no more than the lead, and one that cannot park keeps its torque", async (t) => {
  const { arm, cell, warnings } = await raised(t, { "limits.clampingSeconds": 60 });
  const { motor } = arm.joints[1];
  motor.low = motor.position;
  let widest = 0;
  arm.joints[1].onWrite = () => (widest = Math.max(widest, Math.abs(motor.goal - motor.position) / STEPS_PER_RADIAN));
  await cell.close();
  t.ok(widest > LEAD / 2 && widest <= LEAD, `${widest} rad`);
  t.match(warnings, [/now moves/, /keeps its torque: it stopped 0.5\d rad short/]);
  t.ok(Math.abs(motor.goal - motor.position) < 20, "it is not left pushing");
  t.same(powered(arm), ON);
});

t.test("heat and a servo that goes limp latch a stop, and it resumes from where it then lies", async (t) => {
  const { arm, cell, warnings } = await raised(t, { "serial.arm.park": false });
  const elbow = arm.joints[2];
  elbow.celsius = 56;
  await until(() => warnings.length > 0);
  t.match([warnings, cell.reflex.stop()], [[/elbow_flex is at 56 °C/], undefined]);
  elbow.celsius = 61;
  await until(() => cell.reflex.stop());
  t.match(cell.reflex.stop(), { code: "controllerFault", message: /elbow_flex is too hot/ });
  await t.rejects(cell.recover(), /too hot/);
  t.same(powered(arm), ON);
  elbow.celsius = 40;
  await clear(cell);

  const moving = moveTo(cell, REST, { seconds: 3 });
  await until(() => gap(arm.radians, RAISED) > 0.03);
  Object.assign(elbow, { wakesOnGoal: true }).brownOut();
  // A goal that was already on the wire may wake it; the supply is still down.
  elbow.onWrite = () => cell.reflex.stop() || elbow.brownOut();
  await moving;
  t.match(cell.reflex.stop(), { code: "controllerFault", message: /elbow_flex lost its torque/ });
  await until(() => cell.reflex.body().atRest && !cell.reflex.command.send);
  t.equal(elbow.powered, false);
  elbow.onWrite = undefined;
  elbow.motor.position += 260;
  await clear(cell);
  await until(() => gap(cell.reflex.body().joints, arm.radians) < 0.005);
  await moveTo(cell, RAISED);
  await until(() => gap(arm.radians, RAISED) < 0.005 || cell.reflex.stop());
  t.same([cell.reflex.stop(), elbow.motor.jump <= LEAD * STEPS_PER_RADIAN], [undefined, true]);
});

t.test("a joint that does not take up torque latches a stop", async (t) => {
  const { arm, cell } = await rig(t);
  arm.joints[3].motor.power = () => {};
  await cell.start();
  await moveTo(cell, RAISED, { seconds: 5 });
  t.match(cell.reflex.stop(), { code: "controllerFault", message: /wrist_flex does not take up torque/ });
});

t.test("unplugged in mid-move, it stops, and moves on only once the stop is cleared", async (t) => {
  const { arm, cable, cell } = await raised(t, { "serial.arm.park": false, "limits.sampleAgeSeconds": 1 });
  const moving = moveTo(cell, REST, { seconds: 3 });
  await until(() => gap(arm.radians, RAISED) > 0.05);
  await cable.unplug();
  await moving;
  t.match(cell.reflex.stop(), { code: "controllerFault", message: /serial\.arm\.port.*unplugged/ });
  const left = arm.radians;
  await cable.plug();
  await cable.carries(20);
  t.ok(gap(arm.radians, left) <= LEAD);
  await clear(cell);
  await moveTo(cell, RAISED);
  t.equal(cell.reflex.stop(), undefined);
});

t.test("a killed Pawl leaves a goal that the servo reaches within 100 ms", async (t) => {
  const arm = new SoStandIn(RAISED);
  const cable = await plugIn(t, arm);
  const script = fileURLToPath(new URL("so-rig.js", import.meta.url));
  const child = spawn("env", ["-u", "NODE_OPTIONS", process.execPath, script, cable.path], { stdio: "inherit" });
  t.teardown(() => child.kill("SIGKILL"));
  const [pan] = arm.joints;
  let left;
  pan.onWrite = () => {
    pan.motor.speed = pan.table.readUInt16LE(46);
    left = Math.abs(pan.motor.goal - pan.motor.position);
    if (arm.radians[0] > 0.9) child.kill("SIGKILL");
  };
  await once(child, "exit");
  const [radians, seconds] = [left / STEPS_PER_RADIAN, left / pan.motor.speed];
  t.ok(radians > 0 && radians <= LEAD && seconds <= 0.1, `${radians.toFixed(3)} rad, ${seconds.toFixed(3)} s to go`);
  await until(() => pan.motor.advance() === pan.motor.goal);
  t.same(powered(arm), ON);
});

t.test("another arm, a silent servo and a joint beyond its range are named before anything moves", async (t) => {
  const cases = [
    [(arm) => arm.joints[2].table.writeUInt16LE(77, 31), /offset and range of elbow_flex are 77, 850, 3050.*leader/],
    [(arm) => arm.jaw.table.writeUInt16LE(1990, 9), /offset and range of gripper/],
    [(arm) => delete arm.servos[4], /servo 4 gave no reply at 1000000 baud/],
    [(arm) => Object.assign(arm.joints[0].motor, { position: 3500 }), /shoulder_pan lies outside its calibrated range/],
  ];
  for (const [spoil, message] of cases) {
    const { arm, cell } = await rig(t, { "ros.startTimeoutSeconds": 0.2, "serial.replySeconds": 0.3 });
    spoil(arm);
    await t.rejects(cell.start(), message);
    await cell.close();
    t.same(arm.writes, []);
  }
});

t.test("a calibration file is read as people save it, and a wrong one says why", async (t) => {
  const text = JSON.stringify(CALIBRATION, null, "\t");
  const changed = (name, fields) => JSON.stringify({ ...CALIBRATION, [name]: { ...CALIBRATION[name], ...fields } });
  const files = {
    saved: `\ufeff// The left arm.\r\n${text.replaceAll("\n", "\r\n")}`,
    reversedJaw: changed("gripper", { drive_mode: 1 }),
    old: JSON.stringify({ homing_offset: [0], motor_names: ["shoulder_pan"] }),
    short: JSON.stringify({ ...CALIBRATION, wrist_roll: undefined }),
    unmoved: changed("elbow_flex", { range_min: 2047, range_max: 2047 }),
    twins: changed("wrist_flex", { id: 3 }),
    reversed: changed("wrist_flex", { drive_mode: 1 }),
    wide: changed("gripper", { range_max: 40000 }),
    cut: text.slice(0, 200),
    empty: "",
  };
  const folder = t.testdir(files);
  const read = (name) => readCalibration(join(folder, name));
  t.match(read("saved"), Object.values(CALIBRATION));
  t.match(read("reversedJaw")[5], { open: 2000, closed: 3400 });
  const causes = {
    old: /older format/,
    short: /wrist_roll is missing/,
    unmoved: /elbow_flex has no range/,
    twins: /one id/,
    reversed: /reverses wrist_flex/,
    wide: /gripper\.range_max must be/,
    cut: /not JSON/,
    empty: /each motor is missing/,
  };
  for (const [name, message] of Object.entries(causes)) t.throws(() => read(name), { code: "badCalibration", message });
});

t.test("keys that cannot go together are refused", async (t) => {
  const wheres = (keys) => inspectConfig(CELL, Object.entries(keys)).problems.map(({ where }) => where);
  const besideRos = (gripper) => {
    const { config } = inspectConfig(CELL, [
      ["serial.gripper", gripper],
      ["ros.arm.topic", "/arm"],
    ]);
    const arm = { ...config.serial.arm, driver: undefined, port: undefined };
    return hardwareProblems({ ...config, serial: { ...config.serial, arm } }).map(({ where }) => where);
  };
  t.same(wheres({}), []);
  t.same(wheres({ "ros.arm.topic": "/arm", "serial.gripper.driver": "feetech" }), [
    "ros.arm.topic",
    "serial.gripper.driver",
  ]);
  t.same(wheres({ "serial.arm": { directions: [1, 1, 0, 1, 1], parkRadians: [0] } }), [
    "serial.arm.parkRadians",
    "serial.arm.directions",
  ]);
  t.same(besideRos({ driver: "robotiq-2f-85", port: "/dev/ttyUSB0" }), []);
  t.same(besideRos({ driver: "robotiq-hand-e" }), ["serial.gripper.port", "gripper.maxOpeningMetres"]);
  t.same(besideRos({ driver: "feetech", port: "/dev/ttyUSB0", openPosition: 5000 }), [
    "serial.gripper.closedPosition",
    "serial.gripper.openPosition",
  ]);
});
