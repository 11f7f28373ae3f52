import { setTimeout as wallSleep } from "node:timers/promises";
import { parse } from "@foxglove/rosmsg";
import { MessageWriter } from "@foxglove/rosmsg2-serialization";
import t from "tap";
import { inspectConfig } from "#pawl/app/config/load.js";
import { Bench, CELL, RATE, START } from "./bench.js";
import { FakeNode, pointsOf } from "./fake-node.js";

const BOOL = "std_msgs/msg/Bool";
const BUTTON = { "ros.safety.emergencyStopTopic": "/estop" };
const MODE = "/io_and_status_controller/safety_mode";
const RUNNING = "/io_and_status_controller/robot_program_running";
const STATE = "/franka_robot_state_broadcaster/robot_state";
const RECOVERY = "/action_server/error_recovery";
const SURVEY = 26;

const byte = (value) => Buffer.from([0, 1, 0, 0, Number(value)]);
const endpoint = (type, more = {}) => ({ node: "/driver", type, reliable: true, latched: true, ...more });
const still = (bytes) => pointsOf(bytes).every(({ velocities }) => velocities.every((speed) => speed === 0));

/** Each topic says its value once, as a latched one does. */
async function started(t, overrides, topics) {
  const bench = new Bench(t, overrides);
  for (const [topic, type] of topics) bench.node.publishers.set(topic, [endpoint(type)]);
  bench.tick();
  bench.say = (topic, value) => bench.node.deliver(topic, byte(value));
  for (const [topic, , value] of topics) bench.say(topic, value);
  await bench.start();
  return bench;
}

const withButton = (t, value = false, more = {}) => started(t, { ...BUTTON, ...more }, [["/estop", BOOL, value]]);

t.test("a press shorter than a tick brakes a moving arm, and the release moves nothing", async (t) => {
  const bench = await withButton(t);
  await bench.move();
  t.notOk(still(bench.sent.at(-1)));
  bench.say("/estop", true);
  bench.say("/estop", false);
  bench.tick(3 * RATE);
  t.match(bench.reflex.stop(), { code: "emergencyStop", message: /\/estop \(ros.safety.emergencyStopTopic\) is true/ });
  t.ok(still(bench.sent.at(-1)));
  const count = bench.sent.length;
  await bench.clear();
  bench.tick(RATE);
  t.same([bench.latch.stop, bench.sent.length, bench.faults], [undefined, count, ["emergencyStop"]]);
});

t.test("a cell starts stopped under a pressed button, and nothing gets round it", async (t) => {
  const bench = await withButton(t, false, { "ros.safety.pressedValue": false });
  t.equal(bench.reflex.stop()?.code, "emergencyStop");
  await t.rejects(bench.clear(), { code: "stopped", message: /while its cause stands: \/estop .* is false/ });
  bench.reflex.clearStop();
  await bench.move();
  t.same([bench.reflex.stop()?.code, bench.joints, bench.sent.every(still)], ["emergencyStop", START, true]);
  bench.say("/estop", true);
  await bench.clear();
  await bench.move();
  t.notOk(still(bench.sent.at(-1)));
});

t.test("a press on top of another stop is the one that is shown and kept", async (t) => {
  const bench = await withButton(t);
  bench.latch.shutDown("SIGTERM");
  t.equal(bench.latch.lasting, undefined);
  bench.say("/estop", true);
  bench.tick();
  t.equal(bench.latch.lasting.code, "emergencyStop");
});

t.test("it subscribes as the publisher offers, and once", async (t) => {
  const bench = new Bench(t, BUTTON);
  for (const latched of [false, true]) {
    bench.node.publishers.set("/estop", [endpoint(BOOL, { latched, reliable: latched })]);
    bench.tick(3 * SURVEY);
  }
  t.has(bench.node.qualities.get("/estop"), {
    length: 2,
    0: { latched: false, reliable: false },
    1: { latched: true, reliable: true },
  });
});

t.test("a button whose state is not known lets no cell start", async (t) => {
  for (const [publishers, bytes, message] of [
    [[], undefined, /has no publisher/],
    [[endpoint(BOOL, { latched: false })], undefined, /has sent nothing. Publish it latched/],
    [[endpoint("std_msgs/msg/Int8")], byte(0), /is a std_msgs\/msg\/Int8, and must be/],
    [[endpoint(BOOL)], Buffer.alloc(4), /malformed/],
    [[endpoint(BOOL), endpoint(BOOL, { node: "/other" })], byte(0), /several publishers \(\/driver, \/other\)/],
  ]) {
    const bench = new Bench(t, { ...BUTTON, "ros.startTimeoutSeconds": 0.1 });
    bench.node.publishers.set("/estop", publishers);
    bench.tick();
    if (bytes) bench.node.deliver("/estop", bytes);
    await t.rejects(bench.start(), { code: "signalMissing", message });
  }
});

t.test("a second publisher cannot release a pressed button", async (t) => {
  const both = [endpoint(BOOL), endpoint(BOOL, { node: "/other" })];
  const starting = new Bench(t, BUTTON);
  starting.node.discovered = false;
  starting.node.publishers.set("/estop", both.slice(0, 1));
  starting.tick(SURVEY);
  starting.node.deliver("/estop", byte(true));
  const start = starting.start();
  while (starting.reflex.body() === undefined) await wallSleep(1);
  starting.node.publishers.set("/estop", both);
  starting.node.deliver("/estop", byte(false));
  starting.node.discovered = true;
  await t.rejects(start, { code: "signalMissing", message: /several publishers/ }, "one that is discovered late");

  const bench = await withButton(t, true);
  bench.node.publishers.set("/estop", both);
  bench.say("/estop", false);
  bench.node.publishers.set("/estop", both.slice(0, 1));
  await t.rejects(bench.clear(), { code: "stopped" }, "one that speaks once and leaves");
  t.equal(bench.node.qualities.get("/estop").length, 2, "the button is asked to repeat itself");
  bench.say("/estop", false);
  await t.resolves(bench.clear());
});

t.test("a publisher that leaves counts as pressed, until its successor has spoken", async (t) => {
  const bench = await withButton(t);
  bench.tick(10 * RATE);
  t.equal(bench.reflex.stop(), undefined, "a latched topic may be silent");
  bench.node.publishers.delete("/estop");
  bench.tick(2 * SURVEY);
  t.match(bench.reflex.stop(), { code: "emergencyStop", message: /has no publisher/ });
  bench.node.publishers.set("/estop", [endpoint(BOOL)]);
  await t.rejects(bench.clear(), /has sent nothing/);
  bench.say("/estop", false);
  await t.resolves(bench.clear());
});

t.test("a heartbeat that ends counts as pressed, but a stall of Pawl's own does not", async (t) => {
  const bench = await withButton(t, false, { "ros.safety.heartbeatSeconds": 5 });
  bench.say("/estop", false);
  bench.time += 20;
  bench.tick();
  bench.say("/estop", false);
  bench.tick(4.9 * RATE);
  t.equal(bench.reflex.stop(), undefined);
  bench.tick(0.2 * RATE);
  t.match(bench.reflex.stop(), { code: "emergencyStop", message: /silent for over 5 s/ });
});

t.test("a simulator's samples keep the watch, where the timer gets no tick", async (t) => {
  const bench = await withButton(t, false, { "ros.safety.heartbeatSeconds": 0.5 });
  bench.cell.tick = () => {};
  bench.tick(RATE);
  t.equal(bench.reflex.stop()?.code, "emergencyStop");
});

t.test("each of a UR's safety modes, and its program", async (t) => {
  const bench = await started(t, { "ros.safety.driver": "ur" }, [
    [MODE, "ur_dashboard_msgs/msg/SafetyMode", 1],
    [RUNNING, BOOL, true],
  ]);
  const codes = [];
  for (let mode = 0; mode <= 14; mode++) {
    bench.say(MODE, mode);
    bench.tick();
    codes.push(bench.reflex.stop()?.code[0] ?? "-");
    bench.say(MODE, 1);
    await bench.clear();
  }
  t.equal(codes.join(""), "r--rrreerrrrrrr");
  bench.say(MODE, 3);
  bench.say(RUNNING, false);
  bench.say(MODE, 1);
  await t.rejects(bench.clear(), /robot_program_running .* is false. Start the External Control program/);
  bench.say(RUNNING, true);
  await t.resolves(bench.clear());
});

// A stand-in of the real one's kind: nested types, strings and lists lie before the mode, and more follows it.
const DEFINITIONS = {
  "franka_msgs/FrankaRobotState":
    "# A comment\nstd_msgs/Header header\nfloat64[7] ddq\nSide side\nuint8 REFLEX=4\nuint8 robot_mode  # why\nbool after\n",
  "franka_msgs/Side": "string[] names\nfloat64[] values\n",
  "std_msgs/Header": "builtin_interfaces/Time stamp\nstring frame_id\n",
  "builtin_interfaces/Time": "int32 sec\nuint32 nanosec\n",
};
const schema = Object.entries(DEFINITIONS).map(([name, text], index) => (index ? `MSG: ${name}\n${text}` : text));
const writer = new MessageWriter(parse(schema.join(`${"=".repeat(80)}\n`), { ros2: true }));
const frankaState = (mode) =>
  Buffer.from(writer.writeMessage({ side: { names: ["a", "bcd"], values: [4] }, robot_mode: mode, after: true }));

t.test("a Franka", async (t) => {
  const share = {};
  for (const [type, text] of Object.entries(DEFINITIONS)) {
    const [home, name] = type.split("/");
    share[home] = { msg: { ...share[home]?.msg, [`${name}.msg`]: text } };
  }
  process.env.AMENT_PREFIX_PATH = "/nowhere";
  t.throws(() => new Bench(t, { "ros.safety.driver": "franka" }), { code: "typeMissing", message: /franka_msgs/ });
  process.env.AMENT_PREFIX_PATH = `/nowhere:${t.testdir({ share })}`;

  async function franka(t, recover) {
    const bench = new Bench(t, { "ros.safety.driver": "franka", ...BUTTON });
    const { node } = bench;
    node.publishers.set(STATE, [endpoint("franka_msgs/msg/FrankaRobotState")]).set("/estop", [endpoint(BOOL)]);
    node.actionServers.set(RECOVERY, () => recover(bench));
    bench.mode = 2;
    bench.repeating.add(() => bench.mode !== undefined && node.deliver(STATE, frankaState(bench.mode)));
    bench.tick();
    node.deliver("/estop", byte(false));
    await bench.start();
    return Object.assign(bench, { goals: node.goals.get(RECOVERY) });
  }
  const succeeding = (bench) => {
    bench.mode = 1;
    return { status: "succeeded", result: {} };
  };

  await t.test("is recovered from a reflex only as the stop is cleared", async (t) => {
    const bench = await franka(t, succeeding);
    bench.latch.raise("a test");
    await bench.clear();
    bench.mode = 4;
    bench.tick(RATE);
    t.match(bench.reflex.stop(), { code: "robotStopped", message: /reports a reflex/ });
    bench.node.deliver("/estop", byte(true));
    await t.rejects(bench.clear(), /\/estop/);
    t.equal(bench.goals.length, 0);
    bench.node.deliver("/estop", byte(false));
    await bench.clear();
    t.same([bench.goals.length, bench.latch.stop], [1, undefined]);
  });

  await t.test("is not recovered from its user stop, or from being guided", async (t) => {
    const bench = await franka(t, succeeding);
    for (const [mode, code] of [
      [3, "robotStopped"],
      [5, "emergencyStop"],
    ]) {
      bench.mode = mode;
      bench.tick();
      await t.rejects(bench.clear(), { code: "stopped" });
      t.same([bench.latch.stop.code, bench.goals], [code, []]);
    }
  });

  await t.test("stays stopped if its recovery fails, or another stop comes meanwhile", async (t) => {
    const answers = [
      () => undefined,
      () => ({ status: "aborted", result: {} }),
      (bench) => {
        bench.latch.raise("a second thought");
        return succeeding(bench);
      },
    ];
    const bench = await franka(t, (bench) => answers.shift()(bench));
    bench.mode = 4;
    bench.tick();
    for (const message of [/could not recover/, /could not recover/, /Another stop has just come/]) {
      await t.rejects(bench.clear(), message);
      t.equal(bench.reflex.stop()?.code, "robotStopped");
    }
  });

  await t.test("whose driver fell silent at the reflex is recovered, and the next step is named", async (t) => {
    const bench = await franka(t, () => ({ status: "succeeded", result: {} }));
    bench.mode = undefined;
    bench.tick(1.1 * RATE);
    t.match(bench.reflex.stop(), { code: "robotStopped", message: /silent/ });
    await t.rejects(bench.clear(), /error is cleared, but .* Activate its hardware component/);
    bench.mode = 1;
    bench.tick();
    await bench.clear();
    t.equal(bench.goals.length, 1);
  });
});

t.test("a mute cell is examined part by part, with no publisher", async (t) => {
  const node = new FakeNode();
  node.publishers.set("/estop", [endpoint(BOOL)]).set("/arm", [endpoint("trajectory_msgs/msg/JointTrajectory")]);
  node.subscribers.set("/gripper", [endpoint("std_msgs/msg/Float64MultiArray", { latched: false })]);
  const bench = new Bench(t, { ...BUTTON, "ros.startTimeoutSeconds": 0.2 }, { node, mute: true });
  bench.repeating.add(() => node.deliver("/estop", byte(true)));
  const reports = Object.fromEntries((await bench.until(bench.cell.examine())).map((each) => [each.part, each]));
  t.match(reports.safety.missing, [/\/estop .* is true/]);
  t.match(reports.arm, { refusals: [{ code: "armTaken" }], missing: [/no subscriber/] });
  t.same([reports.joints.missing, reports.gripper.missing, node.published.size], [[], [], 0]);
  t.ok(bench.reflex.body());
});

t.test("a safety key that would do nothing is refused", async (t) => {
  const stated = { pressedValue: false, heartbeatSeconds: 1, node: "/ur", recoveryAction: "/recover" };
  const { problems } = inspectConfig(CELL, [["ros.safety", stated]]);
  t.same(
    problems.map(({ where }) => where),
    Object.keys(stated).map((key) => `ros.safety.${key}`),
  );
});
