// The detectors and segmenters here are scripted stand-ins. bench/libero/routes.js runs real ones.
import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { openPixels } from "../pixels/fixture.js";
import { cube, grounderOf, viewOf } from "./rig.js";

const pixels = openPixels(t);
const CUBES = [cube("red", 0.5, -0.15), cube("blue", 0.5, 0)];
const view = await viewOf(CUBES);
const RED = { name: "red cube" };
const ground = async (stages, query = RED, settings = {}) =>
  (await grounderOf(pixels, settings, stages)).ground(view, query);
const { thing, others } = await ground({}, {});
const [red, blue] = ["red cube", "blue cube"].map((name) => [thing, ...others].find((each) => each.name === name));

const detector = (...boxes) => ({ detect: async () => boxes.map((box) => ({ box, score: 0.9, label: "object" })) });
const masking = (maskOf) => ({ segment: async (_image, box) => [{ mask: maskOf(box), score: 1 }] });
const failed = (why) => ({ answer: "error", code: "modelFailed", why });

t.test("a detector's loose box and a segmenter's mask give the thing's box", async (t) => {
  const { left, top, right, bottom } = red.blob.box;
  const loose = { left: left - 4.4, top: top - 4.4, right: right + 4.4, bottom: bottom + 4.4 };
  // One stray pixel of the table behind.
  const mask = red.blob.mask.with((top - 4) * view.frame.width + left - 4, 1);
  const found = await ground({ detector: detector(loose, blue.blob.box), segmenter: masking(() => mask) });
  t.ok(distance(found.thing.box.centre, CUBES[0].position) < 0.005);
  t.ok(Math.max(...found.thing.box.halfMetres) < 0.022);
});

t.test("a detector's silence is none only where depth agrees", async (t) => {
  const anywhere = await grounderOf(pixels, {}, { detector: detector(red.blob.box) });
  Object.assign(anywhere.parts.settings, { minMetres: undefined, maxMetres: undefined });
  t.match(await anywhere.ground(view, { name: "the left cube" }), failed(/passed over a thing/));
  t.match(await ground({ detector: detector(blue.blob.box) }), failed(/passed over a thing .* y -0.15/));
  t.has(await ground({ detector: detector(red.blob.box, blue.blob.box) }, { name: "green cube" }), { answer: "none" });
});

t.test("the table and the arm are no things, whatever a detector says", async (t) => {
  const { width, height } = view.frame;
  const boxes = [
    { left: -5, top: 60, right: width + 5, bottom: height + 5 },
    { left: 80, top: 0, right: 130, bottom: 30 },
  ];
  const stages = { detector: detector(...boxes), segmenter: masking(() => new Uint8Array(width * height).fill(1)) };
  t.has(await (await grounderOf(pixels, {}, stages)).ground(await viewOf([]), {}), { answer: "none" });
});

t.test("each later stage gets what the one before gave", async (t) => {
  const points = new Float32Array(60).fill(0.5);
  const kept = points.slice(30);
  const given = {};
  const found = await ground({
    chooser: { knows: () => true, choose: async (_name, _frame, all) => [{ index: all.length - 1, score: 1 }] },
    points: (deep, mask) => (mask.length === deep.depth.data.length ? points : undefined),
    inliers: (cloud) => (cloud === points ? kept : undefined),
    box(cloud, { floorMetres }) {
      Object.assign(given, { cloud, floorMetres });
      return { centre: [0.5, 0.1, 0.02], yaw: 0, halfMetres: [0.03, 0.01, 0.02] };
    },
  });
  t.equal(given.cloud, kept);
  t.ok(Math.abs(given.floorMetres) < 0.003);
  t.same(found.thing.box, { centre: [0.5, 0.1, 0.02], yaw: Math.PI / 2, halfMetres: [0.01, 0.03, 0.02] });
});

t.test("a stage that fails, hangs or talks nonsense is an error", async (t) => {
  const broken = () => Promise.reject(new Error("out of memory"));
  const choosing = (choose) => ({ chooser: { knows: () => true, choose } });
  for (const [stages, why] of [
    [{ detector: { detect: broken } }, /detector failed: out of memory/],
    [{ detector: detector({ left: Number.NaN, top: 0, right: 9, bottom: 9 }) }, /a box needs/],
    [choosing(broken), /chooser failed: out of memory/],
    [choosing(async () => [{ index: 7, score: 1 }]), /number 7 of 2/],
    [{ segmenter: masking(() => new Uint8Array(3)) }, /no mask of the picture's size/],
    [{ segmenter: masking(() => blue.blob.mask) }, /mask misses a thing/],
    [{ inliers: () => [1, 2, 3] }, /Float32Array/],
    [{ box: () => ({ centre: [0, 0, Number.NaN] }) }, /finite numbers/],
  ])
    t.match(await ground(stages), failed(why));
  const hanging = { detector: { detect: () => new Promise(() => {}) } };
  t.match(await ground(hanging, RED, { "perception.stageSeconds": 0.05 }), failed(/no answer in 0.05 s/));
});

t.test("bad stages and settings are refused", async (t) => {
  await t.rejects(ground({ detecter: detector() }), { code: "badStage", message: /detector/ });
  await t.rejects(ground({ chooser: () => [] }), { code: "badStage", message: /knows\(\) and choose\(\)/ });
  await t.rejects(ground({}, RED, { "perception.masks": "segmenter" }), { message: /Set vision.segmenter/ });
  await t.rejects(ground({}, RED, { "perception.maxMetres": [0, 0, 0] }), { message: /above minMetres/ });
});
