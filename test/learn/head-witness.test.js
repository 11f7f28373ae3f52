import t from "tap";
import { HeadWitness } from "#pawl/evidence/head/head-witness.js";

const CAMERA = { name: "wrist", mount: "wrist" };
const HELD = { kind: "held", subject: "cup" };
const toolAt = (z) => ({ position: [0, 0, z] });
const frameAt = (observedAt) => ({ observedAt, width: 4, height: 4 });

function rig() {
  const [asked, frames] = [[], [frameAt(1)]];
  const head = {
    cameras: [CAMERA],
    leastSceneLikeness: [0],
    leastNameLikeness: 0,
    effects: { held: { confirmAbove: 1 }, open: { confirmAbove: 1 } },
    prepare: (views, effects) => asked.push({ prepared: views.map(({ before }) => before.observedAt), effects }),
    read: async ([{ before, after }]) => {
      asked.push({ read: [before.observedAt, after.observedAt] });
      return { score: 5, sceneLikeness: [1], nameLikeness: 1 };
    },
  };
  const witness = new HeadWitness({
    head,
    clock: { now: () => 0, after: () => () => {} },
    senses: { body: () => ({ tool: toolAt(0) }), feed: () => ({ frames, outage: () => undefined }) },
    pixels: { decode: async (frame) => frame, quality: async () => ({ brightness: 1, texturedShare: 1 }) },
    evidence: { minBrightness: 0, minTexturedShare: 0, liftMetres: 0.03, withdrawMetres: 0.05 },
    settings: { confirms: ["held", "open"], deadlineSeconds: 1 },
  });
  const testify = (
    effect,
    sinceAt,
    z,
    bareStrips = [{ camera: CAMERA, after: { frame: frameAt(9), tool: toolAt(z) } }],
  ) =>
    witness.witnesses[1].testify({
      effect,
      since: { observedAt: sinceAt, tool: toolAt(0) },
      strips: [],
      bareStrips,
      blind: [{ camera: CAMERA, reason: "it is black" }],
      body: () => ({ observedAt: 10 }),
    });
  return { witness, asked, frames, testify };
}

t.test(
  "the names and the pictures from before are prepared ahead, and each look gets those of its own act",
  async (t) => {
    const { witness, asked, frames, testify } = rig();
    const open = { kind: "open", subject: "door" };
    witness.hear({ type: "task", subgoals: [{ effect: HELD }, { effect: { kind: "in" } }] });
    witness.hear({ type: "trigger", trigger: "closed", at: 1 });
    frames.push(frameAt(3));
    witness.hear({ type: "trigger", trigger: "slip", at: 3 });
    frames.push(frameAt(5));
    witness.hear({ type: "subgoal", subgoal: { effect: open }, at: 5 });
    await new Promise(setImmediate);
    t.same(asked.splice(0), [
      { prepared: [], effects: [HELD] },
      ...[1, 3, 5].map((at) => ({ prepared: [at], effects: [] })),
    ]);
    for (const [effect, since] of [
      [HELD, 1],
      [HELD, 3],
      [open, 1],
      [HELD, 7],
    ])
      await testify(effect, since, 0.1);
    t.same(
      asked.map(({ read }) => read),
      [
        [1, 9],
        [3, 9],
        [5, 9],
        [9, 9],
      ],
    );
  },
);

t.test("it supports no grasp before a lift, and nothing without each of its cameras", async (t) => {
  const { testify } = rig();
  t.match(await testify(HELD, 1, 0.01), { stance: "cannotTell", reason: /has not moved enough/ });
  t.match(await testify(HELD, 1, 0.04), { stance: "supports", observedAt: 9 });
  t.match(await testify(HELD, 1, 0.04, []), { stance: "cannotTell", reason: "it is black" });
});
