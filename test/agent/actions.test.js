import t from "tap";
import { distance, fromAxisAngle, norm, rotate, turnBetween } from "#pawl/core/geometry.js";
import { Random } from "#pawl/core/random.js";
import { AbsoluteActions } from "#pawl/skills/agent/actions.js";
import { Budget } from "#pawl/skills/agent/budget.js";
import { handValues, layoutOf, toolOf } from "#pawl/skills/agent/layout.js";
import { changedShare } from "#pawl/skills/agent/scene-watch.js";
import { DOWN } from "./rig.js";

const cell = {
  arm: { ranges: ["a", "b"].map((name) => ({ name, lower: -2, upper: 2 })) },
  workspace: { minMetres: [0, -0.5, 0], maxMetres: [0.8, 0.5, 1], tableHeightMetres: 0.1 },
  toolRadiusMetres: 0.01,
};
const decode = (values, embodiment = "cell", space = "pose") =>
  new AbsoluteActions(cell, layoutOf(embodiment, space, "y")).decode({ values });

t.test("a pose is xyz, then xyzw, then 0 to open or 1 to close", async (t) => {
  const tool = { position: [0.5, 0, 0.2], rotation: { w: 0, x: 0, y: 1, z: 0 } };
  t.same(decode([0.5, 0, 0.2, ...DOWN, 1]), { tool, gripper: "closed" });
  const { rotation } = decode([0.5, 0, 0.2, 0.71, 0.71, 0, 0, 0]).tool;
  t.ok(Math.abs(Math.hypot(...Object.values(rotation)) - 1) < 1e-12, "two decimals are normalised");
  t.same(decode([1, -1, 0], "cell", "joints"), { joints: [1, -1], gripper: "open" });
});

t.test("each mistake is named", async (t) => {
  for (const [values, says, ...layout] of [
    [undefined, /must have 8 numbers.*is missing/],
    [[0.5, 0, 0.2, ...DOWN], /must have 8 numbers, \[x, y, z, qx, qy, qz, qw, gripper\], and has 7/],
    [[0.5, 0, Number.POSITIVE_INFINITY, ...DOWN, 0], /finite/],
    [[0.5, 0, 0.2, ...DOWN, 0.5], /exactly 0 \(open\) or 1 \(closed\), not 0.5/],
    [[0.5, 0, 0.2, 0, 0, 0, 0, 0], /has length 0, and must have length 1/],
    [[0.5, 0, 0.2, 1, 1, 0, 0, 0], /has length 1.4142/],
    [[500, 20, 200, ...DOWN, 0], /looks like millimetres/],
    [[50, 2, 20, ...DOWN, 0], /looks like centimetres/],
    [[0.5, 0, 0.1, ...DOWN, 0], /below the table.*z = 0.1, and its lowest is 0.11/],
    [[0.9, 0, 0.2, ...DOWN, 0], /outside the workspace of \[0, -0.5, 0\] to \[0.8, 0.5, 1\]/],
    [[0.5, 0, 0.2, 0, Math.SQRT1_2, 0, Math.SQRT1_2, 0], /below the table.*z = 0.069/, "droid"],
    [[90, 0, 0], /a cannot go to 90.*looks like degrees/, "cell", "joints"],
    [[0, 2.5, 0], /b cannot go to 2.5: its range is \[-2, 2\]$/, "cell", "joints"],
  ])
    t.match(decode(values, ...layout), says);
});

t.test("DROID's frame is 0.131 m behind the pads, with x to the fingertips and y across the fingers", async (t) => {
  const random = new Random(1, "poses");
  const draw = () => [0, 0, 0].map(() => random.between(-1.5, 1.5));
  for (const [fingerAxis, across] of Object.entries({ x: [1, 0, 0], y: [0, 1, 0] })) {
    const layout = layoutOf("droid", "pose", fingerAxis);
    const errors = Array.from({ length: 50 }, () => {
      const tool = { position: draw(), rotation: fromAxisAngle(draw()) };
      const values = handValues(layout, tool);
      const [x, y, z, w] = values.slice(3);
      const pads = rotate({ w, x, y, z }, [0.131, 0, 0]).map((metres, i) => metres + values[i]);
      const back = toolOf(layout, values);
      return Math.max(
        distance(pads, tool.position),
        distance(rotate({ w, x, y, z }, [1, 0, 0]), rotate(tool.rotation, [0, 0, 1])),
        distance(rotate({ w, x, y, z }, [0, 1, 0]), rotate(tool.rotation, across)),
        distance(back.position, tool.position) + norm(turnBetween(back.rotation, tool.rotation)),
      );
    });
    t.ok(Math.max(...errors) < 1e-3, fingerAxis);
  }
});

t.test("a change of exposure is no change of scene", async (t) => {
  const before = Uint8Array.from({ length: 3000 }, (_, i) => 60 + (i % 120));
  const brighter = before.map((level) => 1.35 * level);
  t.equal(changedShare(before, brighter), 0);
  t.equal(changedShare(before, brighter.fill(0, 0, 30)), 0.01);
});

t.test("tokens are estimated for a server that counts none", async (t) => {
  const budget = new Budget({ maxRequests: 9, maxTokens: 500 });
  const messages = [{ role: "user", parts: [{ jpeg: new Uint8Array(1) }, "x".repeat(900)] }];
  budget.charge(messages, { tokens: { promptTokens: 400, completionTokens: 9 } });
  t.doesNotThrow(() => budget.take());
  budget.renew();
  budget.charge(messages, { tokens: { promptTokens: 0, completionTokens: 0 } });
  t.throws(() => budget.take(), { code: "modelBudgetSpent", message: /500 tokens/ });
});
