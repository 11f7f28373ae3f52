// What fooled the witnesses under the embedded cell's variations.
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { Baselines } from "#pawl/evidence/baselines.js";
import { bystandersIn } from "#pawl/evidence/bystanders.js";
import { identify } from "#pawl/evidence/witnesses/identity.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { blobOf } from "#pawl/perception/pixels/segment.js";
import { LONG } from "../support/long.js";
import { CAMERAS, claimsOn, paint, panelParts } from "./painted.js";

const pixels = new WorkerPixels({ job: (_kind, work) => work });
t.teardown(() => pixels.close());
const parts = await panelParts(pixels);

const ON_MAT = { kind: "in", subject: "ball", target: "mat" };
const PUSHED = { ...ON_MAT, kind: "at" };
const CLOSED = { kind: "closed", subject: "drawer" };
const balls = (...xs) => ({ red: xs.map((x) => [x, 0, 0.02]) });
const geometry = async (effect, scenes) => (await claimsOn(parts, effect, scenes)).geometry;

t.test("cameras that disagree cannot tell", async (t) => {
  for (const [effect, wrong, right, x] of [
    [ON_MAT, balls(0.01), balls(0.08), -0.05],
    [PUSHED, balls(0.01), balls(0.08), -0.05],
    [CLOSED, { blue: [[0.025, 0, 0.04]] }, { blue: [[0, 0, 0.04]] }, 0.025],
  ]) {
    const two = { cameras: 2, depth: true, start: effect === PUSHED ? balls(-0.08) : undefined };
    const knocked = { ...two, now: wrong, knocked: [x, 0, 0] };
    t.match(await geometry(effect, knocked), { stance: "cannotTell", reason: /calibration/ }, effect.kind);
    t.has(await geometry(effect, { ...knocked, cameras: 1 }), { stance: "supports" }, "one alone is fooled");
    t.has(await geometry(effect, { ...knocked, cameras: 1, doubted: true }), { stance: "cannotTell" }, "until doubted");
    t.has(await geometry(effect, { ...two, now: right, doubted: true }), { stance: "supports" }, "two that agree");
  }
});

t.test("a doubt does not keep what has been undone", async (t) => {
  const gone = { cameras: 1, depth: true, now: balls(-0.1), doubted: true, earned: true };
  t.has(await geometry(ON_MAT, gone), { stance: "refutes" });
  const knocked = { cameras: 2, depth: true, now: balls(0.08), knocked: [0.07, 0, 0] };
  t.has(await geometry(ON_MAT, knocked), { stance: "cannotTell" });
  t.has(await geometry(ON_MAT, { ...knocked, earned: true }), { stance: "refutes" });
});

t.test("what stood elsewhere during the grasp is not the thing", async (t) => {
  const noted = async (...xs) => {
    const view = paint(CAMERAS[0], { ...balls(...xs), tool: [-0.1, 0, 0.02] }, 0, true);
    const blobs = await parts.recogniser.find("red ball", view.frame);
    return bystandersIn(view, blobs, parts.catalogue.thing("ball"), 0);
  };
  const stance = async (scenes) => (await geometry(ON_MAT, { graspedAt: {}, ...scenes })).stance;
  t.same(await noted(0.1), [], "one that is seen alone is the thing");
  const [onMat, offMat] = [await noted(-0.1, 0.11), await noted(-0.1, -0.03)];
  t.equal(onMat.length, 1);
  t.equal(await stance({ now: balls(0.11), bystanders: onMat }), "cannotTell", "it earns no placement");
  t.equal(await stance({ now: balls(0.11, 0.05), bystanders: onMat }), "supports", "and spoils none");
  t.equal(await stance({ now: balls(-0.03), bystanders: offMat, earned: true }), "cannotTell", "nor undoes one");
  t.equal(await stance({ now: balls(-0.1), bystanders: offMat, earned: true }), "refutes", "the thing itself does");
});

t.test("only a grasp's first look says what stood elsewhere", async (t) => {
  const [baselines, grasps] = [new Baselines(), [{}, {}]];
  const feed = { atGraspBefore: (time) => grasps[Math.floor(time / 10)] };
  const request = (observedAt) => ({ since: { observedAt, gripperCommand: "closed" } });
  const first = request(1);
  baselines.noteBystanders(feed, first, "ball", ["before the lift"]);
  baselines.noteBystanders(feed, first, "ball", ["after it"]);
  baselines.noteBystanders(feed, request(2), "ball", ["dropped"]);
  t.same(baselines.bystanders(feed, request(3), "ball"), ["before the lift", "after it"]);
  t.same(baselines.bystanders(feed, request(13), "ball"), []);
});

t.test("a colour that fills a wrist camera's picture identifies nothing", async (t) => {
  const { rotation } = CAMERAS[1].pose;
  const frame = { width: 100, height: 100, observedAt: 0 };
  const at = (z) => ({
    frame,
    intrinsics: { fx: 65, fy: 65, cx: 49.5, cy: 49.5 },
    pose: { position: [0.03, 0, z + 0.1], rotation },
    tool: { position: [0, 0, z], rotation },
  });
  const strip = { camera: { name: "wrist", mount: "wrist" }, before: at(0.02), after: at(0.08) };
  const seeing = (covered) => {
    const blob = blobOf(
      Int32Array.from({ length: 1e4 }, (_, i) => i).filter((i) => covered(i % 100, i / 100)),
      frame,
    );
    const look = { thing: parts.catalogue.thing("ball"), strips: [strip], bareStrips: [], find: async () => [blob] };
    return identify({ ...look, body: () => ({ grip: "holding" }) }, parts.settings, 0);
  };
  t.has(await seeing((x, y) => Math.hypot(x - 30, y - 50) < 15), { stance: "supports" });
  t.match(await seeing((x) => x < 70), { stance: "cannotTell", reason: /check the light/ });
});

async function play(settings, instruction) {
  const overrides = Object.entries(settings).map(([key, value]) => [
    key.includes(".") ? key : `embedded.${key}`,
    value,
  ]);
  const session = await Session.open(loadConfig(undefined, [["embedded.hangSeconds", 120], ...overrides]), {});
  try {
    const task = session.plan(instruction ?? session.simulator.instruction);
    const reasons = [];
    await session.start();
    // A run reports a repeated verdict only once.
    session.witnesses.onLook(({ testimony }) => reasons.push(...(testimony?.claims ?? []).map(({ reason }) => reason)));
    await session.runTask(task);
    return { ...session.simulator.scorer.score(), said: reasons.join("\n") };
  } finally {
    await session.close();
  }
}

t.test("a green light does not make the yellow cube the green one", LONG, async (t) => {
  const settings = { scene: "stack", disturb: "wrong-object", variation: "colour-cast", seed: 13 };
  const score = await play({ ...settings, "task.maxSeconds": 4 }, "put the green cube in the bin");
  t.match(score, { advances: 0, said: /check the light/ });
});

t.test("a dispute outlasts the wrist camera's sight of the thing", LONG, async (t) => {
  const settings = { scene: "push", disturb: "short-push", variation: "camera-error", seed: 49 };
  t.match(await play({ ...settings, "task.maxSeconds": 12 }), { advances: 0, said: /no second one/ });
});

t.test("a lookalike on the table does not take the cube out of its closed drawer", LONG, async (t) => {
  t.has(await play({ scene: "drawer", variation: "look-alikes", seed: 11 }), { success: true, falseHolds: 0 });
});
