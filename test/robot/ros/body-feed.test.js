// What real robots have sent on their joint and description topics.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { Bench, byName, CELL, RATE, START, settingsWith } from "./bench.js";
import { FakeNode, jointBytes, pointsOf } from "./fake-node.js";

const ZEROS = START.map(() => 0);

t.test("an all-zero sample is dropped: as the first, in mid-move and after a silence", async (t) => {
  const bench = new Bench(t);
  const seen = [];
  bench.reflex.tap({ turn: (_, sampled) => sampled && seen.push(bench.reflex.sample.positions[3]) });
  const starting = bench.cell.start();
  // Each good sample is enough for the start, and each zero would be the reflex's first if it got there.
  const timer = setInterval(() => {
    bench.tick(1, () => bench.publish(ZEROS));
    bench.tick();
  }, 1);
  await starting.finally(() => clearInterval(timer));
  t.same(bench.reflex.body().joints, START);

  bench.tick(5 * RATE, () => {});
  bench.tick(3, () => bench.publish(ZEROS));
  bench.tick();
  t.has(bench.reflex.body(), { joints: START, observedAt: bench.time });

  await bench.move();
  bench.tick(1, () => bench.publish(ZEROS));
  bench.tick(20);
  t.same(bench.faults, []);
  t.ok(pointsOf(bench.sent.at(-1))[0].velocities[0] > 0.2);
  t.ok(seen.length > 100 && !seen.includes(0));

  bench.tick(3, () => bench.publish(ZEROS));
  t.same(bench.faults, ["jointsJumped"], "but zeros that last stop the arm");
});

t.test("an arm that really stands at zero is believed", async (t) => {
  const bench = new Bench(t);
  bench.joints = ZEROS;
  await bench.start();
  bench.tick();
  t.has(bench.reflex.body(), { joints: ZEROS, observedAt: bench.time });
});

t.test("joints that change their order and their publisher, with NaN effort, disturb no move", async (t) => {
  const bench = new Bench(t);
  let turn = 0;
  bench.publish = () => {
    const entries = Object.entries({ ...byName(bench.joints), finger: 0, wheel: Number.NaN });
    const cut = ++turn % entries.length;
    const parts = turn % 2 ? [entries.slice(cut), entries.slice(0, cut).reverse()] : [entries.reverse()];
    for (const part of parts) {
      const efforts = part.map(() => Number.NaN);
      bench.node.deliver("/joint_states", jointBytes(bench.time, Object.fromEntries(part), { efforts }));
    }
  };
  await bench.start();
  await bench.move();
  bench.tick(3 * RATE);
  t.same(bench.faults, []);
  const [first, ...rest] = bench.reflex.body().joints;
  t.ok(Math.abs(first - START[0] - 0.885) < 0.01 && rest.every((joint, i) => Math.abs(joint - START[i + 1]) < 1e-6));
});

t.test("effort that turns NaN stops an arm whose force limit rests on it, and no other", async (t) => {
  for (const [limit, faults] of [
    [{ "limits.forceNewtons": 500 }, ["jointsStale"]],
    [{}, []],
  ]) {
    const bench = new Bench(t, { "ros.joints.effortIsTorque": true, ...limit });
    let effort = 0;
    const { publish } = bench;
    bench.publish = () => publish.call(bench, bench.joints, { efforts: Array(8).fill(effort) });
    await bench.start();
    await bench.move();
    t.same(bench.faults, []);
    effort = Number.NaN;
    bench.tick(RATE);
    t.same(bench.faults, faults);
    t.ok(bench.sent.every((bytes) => pointsOf(bytes).every(({ positions }) => positions.every(Number.isFinite))));
  }
});

t.test("the URDF from a topic", async (t) => {
  const urdf = readFileSync(new URL("arm.urdf", import.meta.url), "utf8");
  const file = join(
    t.testdir({ "cell.yaml": readFileSync(CELL, "utf8").replace("urdf: arm.urdf, ", "") }),
    "cell.yaml",
  );
  const settings = settingsWith({ "ros.descriptionTopic": "/description", "ros.startTimeoutSeconds": 0.1 }, file);
  const warnings = [];
  const open = (node, ...texts) => {
    node.spin = () => {
      for (const data of texts) node.deliver("/description", { data });
    };
    return RosCell.on(node, settings, (text) => warnings.push(text));
  };
  const node = new FakeNode();
  const cell = await open(node, urdf, urdf, "<robot/>", "<robot/>");
  t.equal(cell.reflex.description.urdf, urdf);
  t.has(node.qualities.get("/description"), [{ latched: true, reliable: true }]);
  t.match(warnings, { length: 1, 0: /now has another URDF/ });
  await t.rejects(open(new FakeNode()), { code: "signalMissing", message: /descriptionTopic\) has no publisher/ });
  await t.rejects(open(new FakeNode(), urdf.replaceAll('"tool"', '"hand"')), { code: "unknownLink" });
  t.throws(() => settingsWith({}, file), /robot.urdf is missing/);
});

t.test("a late gripper state is one fault, however many chunks meet it", async (t) => {
  const bench = new Bench(t);
  await bench.start();
  bench.tick(RATE, () => bench.node.deliver("/joint_states", jointBytes(bench.time, byName(START))));
  const now = bench.cell.clock.now();
  const chunk = {
    epoch: 0,
    observedAt: now,
    startAt: now,
    stepSeconds: 0.05,
    space: "joint",
    rows: [{ values: START }],
  };
  bench.reflex.follow(chunk);
  bench.reflex.follow(chunk);
  bench.tick();
  t.same(bench.faults, ["jointsStale"]);
});
