// `pawl gripper`, as a person runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { Port } from "#pawl/robot/serial/port.js";
import { tryGripper } from "#pawl/robot/serial/try-gripper.js";
import { pawl } from "../../support/cli.js";
import { plugIn } from "./makes.js";
import { CELL, SoStandIn } from "./so-rig.js";
import { DynamixelStandIn, RobotiqStandIn, StsServo } from "./stand-ins.js";

const gripper = (order, driver, { path }, ...more) =>
  pawl(["gripper", order, "--driver", driver, "--port", path, "--json", "--set=serial.replySeconds=2", ...more]);

t.jobs = 2;

/** The same in this process, which costs far less. */
function tried(order, keys) {
  const config = loadConfig(undefined, [["serial", { replySeconds: 2, gripper: keys }]]);
  return tryGripper(order, config, "--port", () => {});
}

t.test("a Robotiq is activated once, and no later command drops what it holds", async (t) => {
  const device = new RobotiqStandIn();
  device.brownOut();
  const cable = await plugIn(t, device);
  const run = (order) => tried(order, { driver: "robotiq-2f-85", port: cable.path });
  t.match(await run("status"), { activated: false, holding: false, fault: null });
  t.same(device.writes, []);
  const opened = await gripper("open", "robotiq", cable);
  t.match(opened, { status: 0, json: { activated: true, openingMetres: 0.085 }, stderr: /for a 2F-85.*\nActivating/ });
  device.motor.high = 150;
  t.match(await run("close"), { holding: true, fault: null, position: 150 });
  t.match(await run("close"), { holding: true });
  device.brownOut();
  await t.rejects(run("close"), { code: "mayBeHolding" });
  t.same([device.sweeps, device.motor.position], [1, 150]);

  device.fault = 14;
  t.match(await run("status"), { fault: { code: "gripperFault", message: /too much current/ } });
  t.match(await run("open"), { fault: null, holding: false });
});

t.test("a servo needs its range before it moves, and a hot one may only open", async (t) => {
  const device = new DynamixelStandIn(2400);
  const cable = await plugIn(t, device);
  const keys = { driver: "dynamixel", port: cable.path };
  const run = (order) => tried(order, { ...keys, openPosition: 2800, closedPosition: 2000 });
  t.match(await tried("status", keys), { openingMetres: null, position: 2400 });
  await t.rejects(tried("close", keys), /--open-position/);
  t.same(device.writes, []);
  t.match(await run("close"), { openingMetres: 0, holding: false, celsius: 35 });
  device.celsius = 66;
  t.match(await run("open"), { openingMetres: 0.08, fault: { message: /too hot/ } });
  const closed = await gripper("close", "dynamixel", cable, "--open-position=2800", "--closed-position=2000");
  t.match(closed, { status: 3, json: { openingMetres: 0.08 } });
});

t.test("a Dynamixel that has forgotten a whole turn is not driven through its stop", async (t) => {
  const device = new DynamixelStandIn(4300 - 4096);
  const keys = { driver: "dynamixel", port: (await plugIn(t, device)).path, openPosition: 4300, closedPosition: 3500 };
  for (const order of ["close", "open"])
    t.match(await tried(order, keys), { fault: { message: /half a turn outside/ } });
  t.same(device.writes, []);
});

t.test(
  "a servo that friction stops just short has arrived, and one that stops far short says what to check",
  async (t) => {
    const device = Object.defineProperty(new StsServo(2400), "force", { value: 60 });
    const keys = { driver: "feetech", port: (await plugIn(t, device)).path, openPosition: 2800, closedPosition: 2000 };
    Object.assign(device.motor, { low: 2400, high: 2770 });
    t.match(await tried("open", keys), { position: 2770, fault: null });
    t.match(await tried("close", keys), { holding: false, fault: { message: /stopped short.*Check their range/ } });
  },
);

t.test("a driver is known by the names that people type, and takes nothing from another's cell file", async (t) => {
  const cable = await plugIn(t, new RobotiqStandIn());
  const status = (driver, ...more) => gripper("status", driver, cable, ...more);
  t.match(await status("Hand_E", "--config", CELL), { status: 0, json: { openingMetres: 0.05 } });
  t.match(await status("robotiq", "--set=serial.gripper.driver=robotiq-2f-140"), { json: { openingMetres: 0.14 } });
});

t.test("an SO-101's gripper is found by its name or its cell file, and its arm is left alone", async (t) => {
  const arm = new SoStandIn();
  const cable = await plugIn(t, arm);
  arm.jaw.motor.low = 2350;
  t.match(await tried("close", { driver: "feetech", port: cable.path }), { openingMetres: 0.02, holding: true });
  const opened = await pawl(["gripper", "open", "--config", CELL, "--port", cable.path]);
  t.match(opened, { status: 0, stdout: /80\.0 mm \(position 3400\)\nholding {2}no/ });
  t.same(
    arm.joints.flatMap(({ writes }) => writes),
    [],
  );
});

t.test("a port that is in use is refused, with or without a lock", async (t) => {
  const cable = await plugIn(t, new RobotiqStandIn());
  const settings = { path: cable.path, baud: 115200, key: "--port" };
  const hold = async (...lines) => {
    const script = ["import fcntl, os, sys", "port = os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY)", ...lines];
    const holder = spawn("python3", [
      "-ISc",
      [...script, "print(flush=True); sys.stdin.read()"].join("\n"),
      cable.path,
    ]);
    await once(holder.stdout, "data");
    return { pid: holder.pid, leave: () => holder.stdin.end() && once(holder, "exit") };
  };
  const unlocked = await hold();
  const message = new RegExp(`in use by process ${unlocked.pid} `);
  t.match(await gripper("open", "robotiq", cable), { status: 2, json: { error: { code: "portInUse", message } } });
  await unlocked.leave();

  // It looks like a bridge, and so goes unseen as another user's process would. Its lock still counts.
  const hidden = await hold("os.openpty()", "fcntl.flock(port, fcntl.LOCK_EX)");
  await t.rejects(Port.open(settings), { code: "portInUse", message: /another program/ });
  await hidden.leave();

  const own = await Port.open(settings);
  await t.rejects(Port.open(settings), { code: "portInUse", message: /process/ });
  await own.close();
  t.same(cable.requests, []);
});

t.test("bad input is refused", async (t) => {
  const cable = await plugIn(t, new RobotiqStandIn());
  const refused = async (run, code, message) => t.match(await run, { status: 2, json: { error: { code, message } } });
  await refused(gripper("status", "schunk", cable), "badUsage", /--driver must be one of robotiq-2f-85/);
  await refused(gripper("open", "robotiq", cable, "--open-position=240"), "badUsage", /--open-position must be below/);
  for (const [path, message] of [
    [`${cable.path}-absent`, /does not exist/],
    [CELL, /not a serial port/],
  ])
    await t.rejects(Port.open({ path, baud: 9600, key: "--port" }), { code: "noPort", message });
});
