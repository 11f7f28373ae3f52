import { readFileSync } from "node:fs";
import t from "tap";
import { add, distance, fromAxisAngle, multiply, norm, turnBetween } from "#pawl/core/geometry.js";
import { parseDescription } from "#pawl/robot/description/description.js";
import { ARM_FILE, HOME, poseRow, Rig } from "./rig.js";

const most = (items, measure) => items.reduce((worst, item, index) => Math.max(worst, measure(item, index)), -Infinity);
const speeds = ({ commands }) =>
  commands.slice(1).map((to, i) => distance(to.tool.position, commands[i].tool.position) / (to.at - commands[i].at));

t.test("nothing is sent before the first chunk, or once an idle arm's lease has lapsed", async (t) => {
  const rig = new Rig();
  rig.run(1);
  t.same(rig.commands, []);
  rig.follow("joint", [HOME.with(0, 0.1)]);
  rig.step();
  t.match(rig.commands[0], { restarted: true, positions: HOME });
  t.equal(rig.commands[0].openingMetres, undefined);
  rig.runToRest();
  rig.renews = false;
  rig.run(1);
  t.equal(rig.reflex.command.send, false);
  t.same(rig.faults, []);
});

for (const hertz of [20, 30, 125, 1000]) {
  t.test(`at ${hertz} Hz with jitter, a line is followed closely and ends on its last row`, async (t) => {
    const rig = new Rig({ hertz }).engage();
    const { rotation } = rig.tool;
    const to = [0.5, 0.25, 0.1];
    const targetAt = rig.line(to, 1.3);
    const start = rig.now;
    for (let step = 0; rig.now < start + 1.8; step++) rig.step((1 + 0.3 * Math.sin(step * 2.4)) / hertz);
    const cruising = rig.commands.filter(({ at }) => at > start + 0.5 && at < start + 1.1);
    t.ok(most(cruising, ({ at, tool }) => distance(tool.position, targetAt(at))) < 0.002, "lag under 2 mm");
    t.ok(most(rig.commands, ({ tool }) => to[2] - tool.position[2]) < 1e-4, "no overshoot");
    t.ok(distance(rig.tool.position, to) < 1e-4);
    t.ok(norm(turnBetween(rig.tool.rotation, rotation)) < 1e-3);
    t.ok(rig.reflex.body().atRest);
  });
}

t.test("one row is reached without overshoot, however gentle the limits", async (t) => {
  const gentle = [{}, { speedScale: 0.1 }, { jointAccelerationRadPerS2: 0.5 }, { jointJerkRadPerS3: 10 }];
  for (const limits of gentle) {
    const rig = new Rig({ hertz: 100, settings: { limits } });
    rig.follow("joint", [HOME.with(0, 0.4)]);
    rig.runToRest();
    t.ok(Math.abs(rig.joints[0] - 0.4) < 5e-4, `reached with ${JSON.stringify(limits)}`, { joint: rig.joints[0] });
    t.ok(most(rig.commands, ({ positions }) => positions[0]) < 0.4005);
  }
});

t.test("streamed chunks join without slowing down", async (t) => {
  const rig = new Rig().engage();
  const { position, rotation } = rig.tool;
  const start = rig.now;
  for (let chunk = 0; chunk < 6; chunk++) {
    const startAt = rig.now - 0.08;
    const yAt = (row) => 0.2 * (startAt + (row + 1) * 0.05 - start);
    const rows = Array.from({ length: 10 }, (_, row) =>
      poseRow({ position: add(position, [0, yAt(row), 0]), rotation }),
    );
    rig.follow("cartesian", rows, { startAt, observedAt: startAt });
    rig.run(0.25);
  }
  t.ok(most(speeds(rig).slice(200), (speed) => Math.abs(speed - 0.2)) < 0.005);
});

t.test("relative rows add up from the state that they name", async (t) => {
  const rig = new Rig();
  const before = rig.reflex.body();
  rig.follow("cartesian", Array(10).fill([0.005, 0, -0.01, 0, 0, 0.03]), { relativeTo: before });
  rig.runToRest();
  t.ok(distance(rig.tool.position, add(before.tool.position, [0.05, 0, -0.1])) < 1e-4);
  t.ok(norm(turnBetween(rig.tool.rotation, multiply(fromAxisAngle([0, 0, 0.3]), before.tool.rotation))) < 1e-3);

  const { joints } = rig;
  rig.follow("joint", Array(4).fill([0.02, 0, 0, 0, 0, 0, 0]), { relativeTo: rig.reflex.body() });
  rig.runToRest();
  t.ok(Math.abs(rig.joints[0] - joints[0] - 0.08) < 2e-4);
});

t.test("the tail ends at rest, where the arm stops if no step follows", async (t) => {
  const rig = new Rig().engage();
  rig.line([0.5, 0.3, 0.3], 0.8);
  rig.run(0.4);
  const { command } = rig.reflex;
  const tail = command.tail.slice(0, command.tailLength);
  t.ok(tail.every((point, index) => point.afterSeconds > (tail[index - 1]?.afterSeconds ?? 0)));
  t.ok([...tail.at(-1).velocities, ...tail.at(-1).accelerations].every((value) => value === 0));
  const end = [...tail.at(-1).positions];
  rig.renews = false;
  rig.step(2);
  t.same(rig.joints, end);
});

t.test("the gripper is commanded as its row's step begins", async (t) => {
  const rig = new Rig().engage();
  const start = rig.now;
  rig.follow(
    "joint",
    [0.5, undefined, undefined, undefined, 0].map((openingMetres) => ({ values: HOME, openingMetres })),
  );
  rig.runToRest();
  t.equal(rig.commands[0].openingMetres, 0.08, "no wider than it can open");
  t.ok(Math.abs(rig.commands.find((command) => command.openingMetres === 0).at - start - 0.2) < 0.003);
});

t.test("a target out of reach ends at rest, stretched towards it", async (t) => {
  const rig = new Rig({ settings: { workspace: { maxMetres: [2, 2, 2] } } });
  rig.line([1.3, 0, 0.3], 3);
  t.ok(rig.runToRest() < 5);
  t.ok(rig.tool.position[0] > 0.85);
  rig.line([0.5, 0, 0.3], 2);
  rig.runToRest();
  t.ok(distance(rig.tool.position, [0.5, 0, 0.3]) < 1e-3, "and comes back");
});

t.test("other joints make up for one at its limit", async (t) => {
  const xml = readFileSync(ARM_FILE, "utf8").replace('upper="2.8973"', 'upper="0.05"');
  const rig = new Rig({ description: parseDescription(xml, { tipLink: "tool" }) });
  rig.line([0.45, 0.25, 0.3], 1.5);
  rig.runToRest();
  t.ok(most(rig.commands, ({ positions }) => positions[0]) <= 0.05);
  t.ok(distance(rig.tool.position, [0.45, 0.25, 0.3]) < 1e-3);
});

t.test("a short arm gives up orientation before position", async (t) => {
  for (const locked of [/(joint[357]" type=)"revolute"/g, /(joint[35]" type=)"revolute"/g]) {
    const description = parseDescription(readFileSync(ARM_FILE, "utf8").replace(locked, '$1"fixed"'), {
      tipLink: "tool",
    });
    const rig = new Rig({ description, joints: [0, -0.15, -2.3, 2.15, 0].slice(0, description.joints.length) });
    rig.line([0.45, 0.15, 0.25], 1, multiply(fromAxisAngle([1.2, 0, 0]), rig.tool.rotation));
    t.ok(rig.runToRest() < 4);
    t.ok(distance(rig.tool.position, [0.45, 0.15, 0.25]) < 5e-4, `${description.joints.length} joints`);
  }
});

t.test("a setpoint waits for a slow arm, within its lead and under its speed cap", async (t) => {
  for (const [space, maxLead] of [
    ["joint", 0.08],
    ["cartesian", 0.03],
  ]) {
    const rig = new Rig({ hertz: 100, output: { kind: "setpoint", space, maxLead, speedScale: 0.5 } });
    rig.follows = false;
    rig.line([0.5, 0.25, 0.2], 0.8);
    let lead = 0;
    for (let step = 0; step < 500; step++) {
      rig.step();
      const { positions, tool } = rig.commands.at(-1);
      const inJoints = most(positions, (value, joint) => Math.abs(value - rig.joints[joint]));
      lead = Math.max(lead, space === "joint" ? inJoints : distance(tool.position, rig.tool.position));
      if (step > 100) rig.joints = rig.joints.map((value, joint) => value + 0.08 * (positions[joint] - value));
      if (step === 60) rig.line([0.5, 0.25, 0.2], 1.5);
    }
    t.ok(lead <= maxLead && lead > 0.8 * maxLead, `${space}: a lead of ${lead}`);
    t.ok(most(speeds(rig), (speed) => speed) <= 0.3);
    t.ok(distance(rig.tool.position, [0.5, 0.25, 0.2]) < 1e-3);
    t.same(rig.faults, []);
  }
});

t.test("under a Cartesian controller, the command takes up the arm's posture without moving the tool", async (t) => {
  const rig = new Rig({ output: { kind: "setpoint", space: "cartesian", maxLead: 0.05, speedScale: 1 } });
  rig.grip(0.08);
  rig.runToRest();
  const before = rig.commands.at(-1);
  rig.follows = false;
  rig.joints = HOME.with(0, 0.05).with(2, -0.048);
  rig.follow("cartesian", [poseRow(before.tool)]);
  rig.step();
  t.ok(distance(rig.commands.at(-1).tool.position, before.tool.position) < 1e-9);
  t.ok(rig.commands.at(-1).positions[0] > 0.04);
});

t.test("a continuous joint turns through a driver's wrap at half a turn", async (t) => {
  const xml = readFileSync(ARM_FILE, "utf8").replace('"joint7" type="revolute"', '"joint7" type="continuous"');
  const rig = new Rig({ description: parseDescription(xml, { tipLink: "tool" }), joints: HOME.with(6, 3) });
  rig.sense = (sample) => sample.positions.set([Math.atan2(Math.sin(rig.joints[6]), Math.cos(rig.joints[6]))], 6);
  rig.follow("joint", [HOME.with(6, 3.4)]);
  rig.runToRest();
  t.same(rig.faults, []);
  t.ok(Math.abs(rig.reflex.body().joints[6] - 3.4) < 1e-3);
});
