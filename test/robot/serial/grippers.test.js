// One contract for each serial gripper, over a pseudo-terminal.
import { setTimeout as sleep } from "node:timers/promises";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { SerialGripper } from "#pawl/robot/serial/serial-gripper.js";
import { MISCHIEF, until } from "./cable.js";
import { MAKES, plugIn } from "./makes.js";

const CONFIG = loadConfig(undefined);
const near = (value, wanted) => Math.abs(value - wanted) < 0.0005;

/** Stands in for the cell: a fault latches at once. */
function hostOf() {
  const host = {
    faults: [],
    warnings: [],
    stop: undefined,
    clock: { now: () => performance.now() / 1000 },
    reflex: { body: () => ({}), stop: () => host.stop },
    warn: (text) => host.warnings.push(text),
    raise(code, detail) {
      host.stop = { code, detail };
      host.faults.push(host.stop);
    },
  };
  return host;
}

/** The generous deadline is for a loaded machine. */
function open(t, driver, cable, { replySeconds = 2, attempts = 3, ...keys } = {}) {
  const gripper = { ...CONFIG.serial.gripper, ...MAKES[driver].keys, driver, port: cable.path, ...keys };
  const host = hostOf();
  const opened = new SerialGripper({ ...CONFIG, serial: { ...CONFIG.serial, replySeconds, attempts, gripper } }, host);
  t.teardown(() => opened.close());
  return { gripper: opened, host };
}

async function rig(t, driver, keys) {
  const device = MAKES[driver].make();
  const cable = await plugIn(t, device);
  return { device, cable, ...open(t, driver, cable, keys) };
}

async function grasp({ gripper, device }, driver) {
  await gripper.start();
  MAKES[driver].block(device);
  gripper.move(0);
  await until(() => gripper.reading.detected !== undefined);
}

t.jobs = 3;

for (const [driver, { cap }] of Object.entries(MAKES)) {
  t.test(driver, async (t) => {
    await t.test("grasps under its cap, feels a slip, and keeps its grip over a restart", async (t) => {
      const all = await rig(t, driver);
      const { gripper, device, cable, host } = all;
      await gripper.start();
      await cable.carries(3);
      t.same([device.writes, gripper.missing()], [[], []], "starting writes nothing");
      await grasp(all, driver);
      t.ok(near(gripper.reading.openingMetres, 0.03) && gripper.reading.effort > 0.5);
      t.same([gripper.reading.detected, device.force], [true, cap]);

      const writes = device.writes.length;
      await gripper.close();
      const again = open(t, driver, cable).gripper;
      await again.start();
      await again.recover();
      await until(() => again.reading.detected);
      t.same([device.writes.length, device.powered, device.motor.blocked], [writes, true, true]);

      Object.assign(device.motor, { low: -Infinity, high: Infinity });
      await until(() => again.reading.detected === false);
      t.equal(again.reading.openingMetres, 0);
      again.move(0.05);
      t.equal(again.reading.detected, undefined, "the old goal's word does not count for the new one");
      await until(() => again.reading.detected === false);
      t.ok(near(again.reading.openingMetres, 0.05));
      t.same(host.faults, []);
    });

    await t.test("is not misled by split, echoed, noisy, corrupt, cut, missing or late replies", async (t) => {
      const { gripper, cable, host } = await rig(t, driver, { replySeconds: 0.25, attempts: 10 });
      await gripper.start();
      const late = (reply) => [sleep(300, reply)];
      let opening = 0.07;
      for (const [name, mischief] of Object.entries({ ...MISCHIEF, late })) {
        const harmless = ["split", "echoed", "noisy"].includes(name);
        // The others spoil one reading and one write, each of which must then be sent again.
        const spoiled = new Set();
        const isWrite = (request) =>
          request.length !== { "robotiq-2f-85": 8, dynamixel: 14, feetech: 8 }[driver] ||
          request[7] === 3 ||
          request[4] === 3;
        cable.mischief = (reply, request) => {
          if (!harmless && spoiled.has(isWrite(request))) return undefined;
          spoiled.add(isWrite(request));
          return mischief(reply, request);
        };
        const before = gripper.reading.openingMetres;
        opening -= 0.008;
        gripper.move(opening);
        const seen = [];
        await until(
          () => seen.push(gripper.reading.openingMetres) && (gripper.reading.detected === false || host.stop),
        );
        const honest = seen.every((metres) => metres <= before && metres > opening - 0.0005);
        t.same([near(seen.at(-1), opening), honest, spoiled.size, host.faults], [true, true, 2, []], name);
      }
    });

    await t.test("gives up after three tries, and comes back with no old goal", async (t) => {
      const { gripper, cable, device, host } = await rig(t, driver, { replySeconds: 0.25 });
      await gripper.start();
      let tries = 0;
      cable.mischief = () => {
        tries++;
        gripper.move(0);
        return [];
      };
      await until(() => host.stop);
      t.equal(tries, 3);
      t.match(host.faults, [{ code: "gripperFault", detail: /serial\.gripper\.port.* gave no reply/ }]);
      cable.mischief = undefined;
      await until(() => gripper.missing().length === 0);
      host.stop = undefined;
      await cable.carries(3);
      t.same(device.writes, []);
    });

    await t.test("latches a stop when it is unplugged, and keeps its grip when it is back", async (t) => {
      const all = await rig(t, driver);
      const { gripper, cable, device, host } = all;
      await grasp(all, driver);
      const writes = device.writes.length;
      await cable.unplug();
      await until(() => host.stop);
      t.match(host.faults[0], { code: "gripperFault", detail: /unplugged/ });
      await t.rejects(gripper.recover(), { code: "noPort" });
      await cable.plug();
      await until(() => gripper.missing().length === 0);
      await gripper.recover();
      await until(() => gripper.reading.detected);
      t.equal(device.writes.length, writes);
    });

    await t.test("stops for heat and for lost power, and sends nothing under a stop", async (t) => {
      const all = await rig(t, driver);
      const { gripper, cable, device, host } = all;
      await grasp(all, driver);
      const writes = device.writes.length;
      const heat = (celsius) =>
        Object.assign(device, driver.startsWith("robotiq") ? { fault: celsius >= 55 ? 8 : 9 } : { celsius });
      let readings = 0;
      cable.mischief = () => void heat(++readings === 1 ? 150 : 35);
      await cable.carries(6);
      t.same(host.faults, [], "one wild reading is no fault");

      cable.mischief = undefined;
      heat(65);
      await until(() => host.stop);
      t.match(host.faults, [{ code: "gripperFault", detail: /too hot/ }]);
      gripper.move(0.08);
      heat(57);
      await t.rejects(gripper.recover(), /too hot/);
      host.stop = undefined;
      await until(() => host.stop, "a stop that was cleared too soon to latch again");
      heat(40);
      await gripper.recover();
      host.stop = undefined;
      await cable.carries(3);
      t.same([device.writes.length, device.motor.blocked, host.stop], [writes, true, undefined]);

      device.brownOut();
      await until(() => host.stop);
      t.match(host.stop.detail, /lost its torque|is not activated/);
      await gripper.recover().catch(() => {});
      t.same([device.writes.length, device.powered], [writes, false]);
    });
  });
}

t.test("a Robotiq that is not activated keeps the cell from starting, and a goal does not activate it", async (t) => {
  const { gripper, device, cable, host } = await rig(t, "robotiq-2f-85");
  host.reflex.body = () => undefined;
  device.brownOut();
  await gripper.start();
  t.match(gripper.missing(), [/is not activated.*pawl gripper open/]);
  gripper.move(0);
  await cable.carries(4);
  t.same([device.writes, host.faults], [[], []]);
});

t.test("a servo's torque comes on at its new goal, under its cap", async (t) => {
  for (const driver of ["dynamixel", "feetech"]) {
    const { gripper, device } = await rig(t, driver);
    await gripper.start();
    gripper.move(0.08);
    await until(() => gripper.reading.detected === false);
    t.equal(device.motor.jump, 0, driver);
  }
});

t.test("a Feetech stays below the overload level that LeRobot sets", async (t) => {
  const all = await rig(t, "feetech");
  all.device.table[36] = 25;
  await grasp(all, "feetech");
  t.same([all.device.force, all.gripper.reading.detected], [240, true]);
  t.ok(
    all.device.writes.every((address) => address >= 40),
    "nothing lasting is written",
  );
});

t.test(
  "a Dynamixel with no current control is capped by PWM, and is rebooted only once it has shut down",
  async (t) => {
    const all = await rig(t, "dynamixel");
    const { gripper, device, host } = all;
    [device.table[11], device.table[98]] = [3, 255];
    await grasp(all, "dynamixel");
    t.same([device.force, gripper.reading.detected], [266, true]);
    device.fault = 32;
    await until(() => host.stop);
    await t.rejects(gripper.recover(), /overload/);
    t.equal(device.reboots, 0);
    device.brownOut();
    await gripper.connection.next();
    await gripper.recover();
    t.same([device.reboots, device.powered], [1, false]);
  },
);

t.test("a servo in another mode or of another series, and one that ignores its goal, are named", async (t) => {
  for (const [driver, address] of [
    ["dynamixel", 11],
    ["feetech", 33],
  ]) {
    const { gripper, device } = await rig(t, driver);
    device.table[address] = 1;
    await t.rejects(gripper.start(), { code: "wrongDevice", message: /mode 1/ });
  }
  const other = await rig(t, "dynamixel");
  other.device.table.writeUInt16LE(2020, 0);
  await t.rejects(other.gripper.start(), { code: "wrongDevice", message: /model 2020/ });
  const scs = await rig(t, "feetech");
  scs.device.table.writeUInt16BE(1284, 3);
  await t.rejects(scs.gripper.start(), { code: "wrongDevice", message: /SCS series/ });
  const { gripper, device, host } = await rig(t, "feetech");
  device.write = () => [];
  await gripper.start();
  gripper.move(0);
  await until(() => host.stop);
  t.match(host.stop.detail, /does not take its goal/);
});
