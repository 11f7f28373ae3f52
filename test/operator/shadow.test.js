// One Pawl drives the embedded cell, and a shadow hears its joints over a stand-in for ROS.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { inspectConfig, loadConfig } from "#pawl/app/config/load.js";
import { Operator } from "#pawl/app/operator/operator.js";
import { replayRecording } from "#pawl/app/replay.js";
import { Session } from "#pawl/app/session.js";
import { sleep } from "#pawl/core/clock.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { EMBEDDED_URDF } from "#pawl/sim/embedded-cell.js";
import { CELL } from "../robot/ros/bench.js";
import { clockBytes, FakeNode, jointBytes } from "../robot/ros/fake-node.js";
import { SORT } from "./desk.js";

const folder = t.testdir();

async function openPair(t, settings, more = {}) {
  const driver = await Session.open(
    loadConfig(undefined, Object.entries({ ...settings, "embedded.hangSeconds": 120 })),
  );
  const { workspace, objects, places, limits, gripper } = driver.config;
  const file = join(folder, "cell.json");
  const ros = {
    useSimTime: true,
    clockTimeoutSeconds: 600,
    gripper: { joint: "gap", openPosition: gripper.maxOpeningMetres, closedPosition: 0 },
  };
  const robot = { urdf: EMBEDDED_URDF, tipLink: "tool" };
  writeFileSync(
    file,
    JSON.stringify({ cell: { kind: "ros" }, robot, limits, workspace, gripper, objects, places, ros }),
  );

  const node = new FakeNode();
  const { cell } = driver;
  RosCell.create = async (config, warn, options) => {
    node.name = `/${config.ros.nodeName}`;
    const watcher = new RosCell(node, config, warn, options);
    // The two clocks read alike, so frames pass as they are, and the world waits for the shadow's looks too.
    Object.assign(watcher, { cameras: cell.cameras, onFrame: (listener) => cell.onFrame(listener) });
    watcher.clock.job = (kind, work) => cell.clock.job(kind, work);
    return watcher;
  };
  const shadow = await Session.open(loadConfig(file, Object.entries({ "task.shadow": true, ...more })));
  const pair = { driver, shadow, node, silent: false };
  const publish = () => {
    const body = cell.reflex.body();
    node.deliver("/clock", clockBytes(cell.clock.now()));
    if (body === undefined || pair.silent) return;
    const joints = Object.fromEntries(cell.reflex.jointNames.map((name, i) => [name, body.joints[i]]));
    node.deliver("/joint_states", jointBytes(body.observedAt, { ...joints, gap: body.openingMetres }));
  };
  const relay = () => {
    cell.clock.after(0.01, relay);
    publish();
  };
  t.teardown(async () => {
    await shadow.close();
    await driver.close();
  });
  await driver.start();
  // The shadow waits for its signals by the wall's clock, so the world stands still meanwhile.
  const repeating = setInterval(publish, 5);
  await cell.clock.job(
    "pixels",
    shadow.cell.start().finally(() => clearInterval(repeating)),
  );
  relay();
  await sleep(cell.clock, 0.5);
  return pair;
}

const told = ({ subgoals }) => subgoals.map(({ verdicts }) => verdicts.filter((verdict) => verdict !== "unknown"));

t.test("it sees a slip and the second try, sends nothing, and its recording replays", async (t) => {
  const { driver, shadow, node } = await openPair(t, { "embedded.disturb": "slip" }, { "recovery.attemptSeconds": 2 });
  // With no tick from the wall's clock, load cannot change the episode.
  shadow.cell.tick = () => {};
  const recorder = await driver.cell.clock.job("pixels", shadow.record(folder));
  const [watched, driven] = await Promise.all([shadow, driver].map((each) => each.runTask(each.plan(SORT))));
  await driver.cell.clock.job("pixels", recorder.close());
  t.has(watched, { outcome: "achieved", faults: { length: 0 }, pointer: 2 });
  t.same(told(watched), [["achieved", "failed", "achieved"], ["achieved"]]);
  t.same(told(watched), told(driven));
  t.same([...node.published, ...node.goals, ...node.requests], [], "it has no publisher and no client");
  await shadow.close();
  await driver.close();
  t.has(await replayRecording(recorder.file), { identical: true, claimsChanged: 0 });
});

t.test("a miss is no success, and a stop says that it stops no arm", async (t) => {
  const missing = { "embedded.disturb": "miss", "recovery.intervene": "stop" };
  const pair = await openPair(t, missing, { "journal.file": join(folder, "the driver's") });
  const { driver, shadow } = pair;
  t.match(shadow.identity, /node \/pawl_shadow, as a shadow/);
  t.equal(shadow.config.journal.file, undefined);
  shadow.start = async () => {};
  const operator = new Operator(shadow, { out: folder });
  await operator.start();
  await operator.give({ order: "task", task: SORT }, "Ada");
  await driver.runTask(driver.plan(SORT));
  t.match(await operator.give({ order: "stop" }, "Ada"), /has NOT stopped the arm/);
  t.same([operator.result.pointer, told(operator.result)], [0, [["failed"], []]]);

  await operator.give({ order: "resume" }, "Ada");
  pair.silent = true;
  await sleep(driver.cell.clock, 1.5);
  t.match(operator.status().stop, { code: "jointsStale", message: /joints have fallen silent/ });
  await operator.close("the test's end");
});

t.test("on the embedded cell nothing else drives, so the arm stands until the budget is spent", async (t) => {
  const session = await Session.open(
    loadConfig(undefined, Object.entries({ "task.shadow": true, "task.maxSeconds": 1 })),
  );
  t.teardown(() => session.close());
  let commands = 0;
  session.reflex.tap({ turn: () => (commands += session.reflex.command.send) });
  await session.start();
  t.has(await session.runTask(session.plan(SORT)), { outcome: "needs_person", cause: { code: "budgetSpent" } });
  t.equal(commands, 0);
  t.throws(() => session.plan("dance"), { code: "unclearTask" });
});

t.test("it is refused without measured fingers, and on serial hardware", async (t) => {
  const problemsOf = (stated) => inspectConfig(CELL, Object.entries({ "task.shadow": true, ...stated })).problems;
  t.same(problemsOf({}), []);
  const serial = problemsOf({ "serial.gripper": { driver: "robotiq-2f-85", port: join(folder, "port") } });
  t.match(serial.at(-1), { where: "task.shadow", message: /cannot share a serial port/ });
  const file = join(folder, "fingerless.yaml");
  writeFileSync(file, "cell: {kind: ros}\ntask: {shadow: true}");
  t.match(inspectConfig(file).problems.at(-1), { where: "task.shadow", message: /Set ros.gripper.joint/ });
});
