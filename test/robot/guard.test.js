import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { HOME, NO_SIGNALS, Rig } from "./rig.js";

const along = (rig, axis) => rig.commands.map(({ tool }) => tool.position[axis]);

function go(rig, to, seconds) {
  rig.line(to, seconds);
  return rig.runToRest();
}

for (const hertz of [20, 500]) {
  t.test(`at ${hertz} Hz the fingertips reach the table and slide along it, with no fault`, async (t) => {
    const rig = new Rig({ hertz, settings: { workspace: { tableHeightMetres: 0.1 } } });
    go(rig, [0.45, -0.15, 0.07], 1);
    t.ok(rig.tool.position[2] < 0.102);
    t.ok(go(rig, [0.55, 0.15, 0.07], 1) < 1.5, "at the speed that was asked");
    t.ok(distance(rig.tool.position, [0.55, 0.15, 0.101]) < 0.001);
    t.ok(Math.min(...along(rig, 2)) >= 0.1);
    t.same(rig.faults, []);
  });
}

t.test("the hand, not only the fingertips, stays in the workspace and out of a box", async (t) => {
  const keepOut = { wall: { minMetres: [0.2, 0.2, 0], maxMetres: [0.8, 0.21, 0.4] } };
  const rig = new Rig({ settings: { workspace: { keepOut, minMetres: [-1, -0.2, 0] } } });
  go(rig, [0.5, 0.35, 0.2], 1.5);
  t.ok(Math.max(...along(rig, 1)) < 0.16 && rig.tool.position[1] > 0.13);
  go(rig, [0.5, -0.35, 0.2], 1.5);
  t.ok(Math.min(...along(rig, 1)) > -0.16 && rig.tool.position[1] < -0.13);
  t.same(rig.faults, []);
});

t.test("the elbow stays under a ceiling", async (t) => {
  const elbowHeight = (q) => 0.333 + 0.316 * Math.cos(q[1]) - 0.0825 * Math.sin(q[1]);
  const keepOut = { shelf: { minMetres: [-1, -1, 0.66], maxMetres: [0.3, 1, 1] } };
  const rig = new Rig({ joints: HOME.with(1, 0.6).with(3, -1.7), settings: { workspace: { keepOut } } });
  rig.follow("joint", [rig.joints.with(1, 0.1)]);
  rig.runToRest();
  const highest = Math.max(...rig.commands.map(({ positions }) => elbowHeight(positions)));
  t.ok(highest > 0.58 && highest < 0.59, `${highest}`);
});

t.test("a held thing needs room of its own, and can still be set down", async (t) => {
  const rig = new Rig({ settings: { workspace: { maxMetres: [1, 0.3, 1.4] } } });
  go(rig, [0.5, 0, 0.015], 1);
  rig.reflex.carry(0.1);
  rig.grip(0);
  rig.runToRest();
  go(rig, [0.5, 0.29, 0.2], 1.5);
  t.ok(Math.abs(rig.tool.position[1] - 0.199) < 0.001);
  go(rig, [0.5, 0.1, -0.02], 1);
  t.ok(rig.tool.position[2] < 0.015 && rig.tool.position[2] > 0.009);
  rig.grip(0.08);
  rig.runToRest();
  go(rig, [0.5, 0.23, 0.2], 1);
  t.ok(distance(rig.tool.position, [0.5, 0.23, 0.2]) < 1e-3, "open fingers carry nothing");
});

t.test("an arm that starts outside may come back in, and go no farther out", async (t) => {
  const rig = new Rig({ joints: HOME.with(6, 2.95), settings: { workspace: { tableHeightMetres: 0.36 } } });
  const [x, y, z] = rig.tool.position;
  go(rig, [x, y, z - 0.05], 0.5);
  t.ok(Math.min(...along(rig, 2)) > z - 0.001);
  t.ok(Math.max(...rig.commands.map(({ positions }) => positions[6])) < 2.952);
  go(rig, [x, y, 0.45], 0.5);
  t.ok(Math.abs(rig.tool.position[2] - 0.45) < 1e-3);
  go(rig, [x, y, z], 0.5);
  t.ok(rig.tool.position[2] >= 0.36, "once in, it stays in");
  t.same(rig.faults, []);
});

t.test("after being driven into its limits, the arm can always be brought home", async (t) => {
  const workspace = { minMetres: [-0.3, -0.4, 0], maxMetres: [0.7, 0.4, 0.9] };
  for (let trial = 0; trial < 24; trial++) {
    const rig = new Rig({ hertz: trial % 2 ? 25 : 200, settings: { workspace } });
    const step = HOME.map((_, joint) => 0.05 * Math.sin(trial * 12.9898 + joint * joint * 78.233 * (trial + 1)));
    rig.follow("joint", Array(30).fill(step), { relativeTo: rig.reflex.body() });
    rig.runToRest();
    const from = rig.joints;
    const rows = Array.from({ length: 60 }, (_, row) =>
      from.map((value, j) => value + ((HOME[j] - value) * (row + 1)) / 60),
    );
    rig.follow("joint", rows);
    rig.runToRest();
    t.ok(
      rig.joints.every((value, joint) => Math.abs(value - HOME[joint]) < 1e-3),
      `trial ${trial}`,
      { faults: rig.faults },
    );
  }
});

t.test("settings that cannot be enforced are refused", async (t) => {
  const build = (settings, signals = NO_SIGNALS) => new Rig({ settings, output: { signals } });
  t.throws(() => build({ limits: { forceNewtons: 30 } }), { code: "unenforceableLimit" });
  t.doesNotThrow(() => build({ limits: { forceNewtons: 30 } }, { ...NO_SIGNALS, effort: true }));
  t.throws(() => build({ workspace: { minMetres: [2, 0, 0] } }), /workspace.maxMetres must be above/);
  t.throws(() => build({ robot: { elbowLink: "lnk4" } }), /Did you mean "link4"/);
});
