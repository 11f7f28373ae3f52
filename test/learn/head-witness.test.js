import t from "tap";
import { HeadWitness } from "#pawl/evidence/head/head-witness.js";

const CAMERA = { name: "wrist", mount: "wrist" };
const HELD = { kind: "held", subject: "cup" };
const BOTH_WAYS = { confirmAbove: 1, refuteBelow: -1 };
const toolAt = (x, z) => ({ position: [x, 0, z] });
/** Its one value says when it was taken. */
const frameAt = (observedAt, side = 1) => ({
  observedAt,
  width: side,
  height: side,
  encoding: "mono8",
  stride: side,
  data: Uint8Array.of(observedAt),
});

function rig(score = 5) {
  const [asked, frames] = [[], [frameAt(1)]];
  const times = (pictures) => pictures.map(({ data }) => data[0]);
  const head = {
    cameras: [CAMERA],
    mayKnow: () => true,
    leastSceneLikeness: [0],
    leastNameLikeness: 0,
    effects: { held: BOTH_WAYS, open: BOTH_WAYS, in: BOTH_WAYS },
    prepare: (pictures, effects) => asked.push({ prepared: times(pictures), effects }),
    read: async (pictures) => {
      asked.push({ read: times(pictures), width: pictures[1].width });
      return { score, sceneLikeness: [1], nameLikeness: 1 };
    },
  };
  const witness = new HeadWitness({
    head,
    clock: { now: () => 0, after: () => () => {} },
    senses: { body: () => ({ tool: toolAt(0, 0) }), feed: () => ({ frames, outage: () => undefined }), view: () => {} },
    pixels: {
      decode: async (frame) => frame,
      quality: async () => ({ brightness: 1, texturedShare: 1 }),
      policyImage: async ({ data }) => data,
    },
    evidence: { minBrightness: 0, minTexturedShare: 0, liftMetres: 0.03, withdrawMetres: 0.05 },
    settings: { confirms: ["held", "open", "in"], deadlineSeconds: 1 },
  });
  const testify = ({ sinceAt = 1, tool = toolAt(0, 0.1), grip = "holding", frame = frameAt(9), ...more } = {}) =>
    witness.witnesses[1].testify({
      effect: HELD,
      thing: {},
      since: { observedAt: sinceAt, tool: toolAt(0, 0) },
      strips: [],
      bareStrips: [{ camera: CAMERA, after: { frame, tool } }],
      blind: [{ camera: CAMERA, reason: "it is black" }],
      body: () => ({ observedAt: 10, grip }),
      ...more,
    });
  return { witness, asked, frames, testify };
}

t.test("names and earlier pictures are prepared ahead, and each look gets those of its own act", async (t) => {
  const { witness, asked, frames, testify } = rig();
  const open = { kind: "open", subject: "door" };
  witness.hear({ type: "task", subgoals: [{ effect: HELD }, { effect: { kind: "on" } }] });
  witness.hear({ type: "trigger", trigger: "closed", at: 1 });
  frames.push(frameAt(3));
  witness.hear({ type: "trigger", trigger: "slip", at: 3 });
  frames.push(frameAt(5));
  witness.hear({ type: "subgoal", subgoal: { effect: open }, at: 5 });
  await new Promise(setImmediate);
  const ahead = [1, 3, 5].map((at) => ({ prepared: [at], effects: [] }));
  t.same(asked.splice(0), [{ prepared: [], effects: [HELD] }, ...ahead]);
  for (const look of [{}, { sinceAt: 3 }, { effect: open }, { sinceAt: 7 }]) await testify(look);
  t.same(
    asked.map(({ read }) => read.join()),
    ["1,9", "3,9", "5,9", "9,9"],
  );
  await testify({ frame: frameAt(9, 1080) });
  t.equal(asked.at(-1).width, 224, "a large picture is shrunk before it leaves the reflex's process");
});

t.test("it supports no grasp before a lift, and nothing without each of its cameras", async (t) => {
  const { testify } = rig();
  for (const tool of [toolAt(0, 0.01), toolAt(0.2, 0)])
    t.match(await testify({ tool }), { stance: "cannotTell", reason: /has not moved enough/ });
  t.match(await testify(), { stance: "supports", observedAt: 9 });
  t.match(await testify({ bareStrips: [] }), { stance: "cannotTell", reason: "it is black" });
});

t.test("a drop that the fingers feel does not wait for it", async (t) => {
  const { testify, asked } = rig();
  for (const grip of ["open", "empty"]) t.match(await testify({ grip }), { stance: "cannotTell" });
  t.same(asked, []);
  t.match(await testify({ grip: "empty", thing: { thin: true } }), { stance: "supports" });
});

t.test("it does not take back what may since have been shut in", async (t) => {
  const { witness, testify } = rig(-5);
  witness.hear({ type: "task", subgoals: [{ effect: { kind: "closed", subject: "oven" } }] });
  const stance = async (target, more) => (await testify({ effect: { ...HELD, kind: "in", target }, ...more })).stance;
  t.equal(await stance("oven", { earned: true }), "cannotTell");
  t.equal(await stance("drawer", { earned: true, drawer: {} }), "cannotTell");
  t.equal(await stance("oven", { earned: false }), "refutes");
  t.equal(await stance("bin", { earned: true }), "refutes");
});
