// The witnesses on drawn discs, where each case can be set up exactly. Episodes try them on rendered frames.
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { fromAxisAngle, multiply } from "#pawl/core/geometry.js";
import { Geometry } from "#pawl/evidence/witnesses/geometry.js";
import { gripWitness } from "#pawl/evidence/witnesses/grip.js";
import { identify } from "#pawl/evidence/witnesses/identity.js";
import { weightWitness } from "#pawl/evidence/witnesses/weight.js";
import { discMask } from "#pawl/perception/masks.js";
import { depthOf, pixelsPerMetre, project } from "#pawl/perception/view.js";

const settings = loadConfig(undefined).evidence;
const DOWN = fromAxisAngle([Math.PI, 0, 0]);
const CAMERAS = [
  {
    name: "front",
    mount: "scene",
    pose: { position: [0, -0.5, 0.5], rotation: multiply(fromAxisAngle([Math.PI / 4, 0, 0]), DOWN) },
  },
  { name: "top", mount: "scene", pose: { position: [0.05, 0, 0.6], rotation: DOWN } },
];
const cube = (name) => ({ name, sizeMetres: 0.04, heightMetres: 0.04, thin: false });
const BIN = { place: { minMetres: [-0.08, -0.08, 0], maxMetres: [0.08, 0.08, 0.05] } };
const toolAt = (position) => ({ position, rotation: DOWN });

/** `before` and `after` give each name's positions, with a radius if it is no cube, and the tool's. */
function lookAt({ before, after = before, cameras = 2, depth = false, kind = "in", target = BIN, grip = "open" }) {
  const view = (camera, scene, observedAt) => {
    const frame = {
      width: 224,
      height: 224,
      observedAt,
      depth: depth ? { data: new Float32Array(224 * 224), metresPerUnit: 1 } : undefined,
    };
    return {
      frame,
      scene,
      intrinsics: { fx: 300, fy: 300, cx: 111.5, cy: 111.5 },
      pose: camera.pose,
      tool: toolAt(scene.tool ?? [0, 0, 0.2]),
    };
  };
  const strips = CAMERAS.slice(0, cameras).map((camera) => ({
    camera,
    before: view(camera, before, 0),
    after: view(camera, after, 0.2),
  }));
  const find = async ({ name }, view) =>
    (view.scene[name] ?? []).map((position) => {
      const centroid = project(view, position);
      const radius = (position[3] ?? 0.022) * pixelsPerMetre(view, position);
      const mask = discMask(view.frame, { centre: centroid, radius });
      for (const [i, inside] of mask.entries())
        if (inside && depth) view.frame.depth.data[i] = depthOf(view, position) - 0.016;
      const [left, top, right, bottom] = [-radius, radius].flatMap((r) => centroid.map((c) => Math.round(c + r)));
      return {
        centroid,
        mask,
        areaPixels: Math.PI * radius ** 2,
        touchesBorder: false,
        box: { left, top, right, bottom },
      };
    });
  const effect = { kind, subject: "x", target: "y" };
  return {
    effect,
    thing: cube("x"),
    target,
    strips,
    bareStrips: [],
    blind: [],
    find,
    since: { tool: toolAt([0, 0, 0.02]) },
    body: () => ({ observedAt: 0.2, grip, openingMetres: grip === "open" ? 0.08 : 0 }),
  };
}

t.test("geometry", async (t) => {
  const stance = async (scene) => (await new Geometry(settings, 0).judge(lookAt(scene))).stance;
  const inside = { x: [[0.02, 0.01, 0.02]] };
  const outside = { x: [[0.14, 0, 0.02]] };
  const stack = { kind: "on", target: { thing: cube("y") } };
  for (const [name, scene, expected] of [
    ["in, by two views", { before: inside }, "supports"],
    ["in, by one view with depth", { before: inside, cameras: 1, depth: true }, "supports"],
    ["one plain view never confirms", { before: inside, cameras: 1 }, "cannotTell"],
    ["but it can refute", { before: outside, cameras: 1 }, "refutes"],
    ["beside the bin", { before: outside }, "refutes"],
    ["above the bin", { before: { x: [[0, 0, 0.09]] } }, "refutes"],
    ["on the edge", { before: { x: [[0.079, 0, 0.02]] } }, "cannotTell"],
    ["still moving", { before: { x: [[0, 0.01, 0.02]] }, after: inside }, "cannotTell"],
    ["with the hand on it", { before: { ...inside, tool: [0.02, 0.01, 0.04] } }, "cannotTell"],
    ["with one open finger on it", { before: { ...inside, tool: [0.02, -0.03, 0.05] } }, "cannotTell"],
    ["with shut fingers there", { before: { ...inside, tool: [0.02, -0.03, 0.05] }, grip: "empty" }, "supports"],
    ["with open fingers well above it", { before: { ...inside, tool: [0.02, -0.03, 0.07] } }, "supports"],
    ["not seen", { before: {} }, "cannotTell"],
    ["stacked", { ...stack, before: { x: [[0, 0, 0.06]], y: [[0.005, 0, 0.02]] } }, "supports"],
    [
      "just behind the base, where one view shows it above",
      { ...stack, before: { x: [[0, 0.04, 0.02]], y: [[0, 0, 0.02]] } },
      "refutes",
    ],
    ["on some other thing", { ...stack, before: { x: [[0, 0, 0.06]], y: [[0.07, 0, 0.02]] } }, "refutes"],
    ["in itself", { target: { thing: { ...cube("x"), sizeMetres: 0.12 } }, before: inside }, "cannotTell"],
    [
      "beside a long, narrow container",
      { target: { thing: { ...cube("y"), sizeMetres: 0.25 } }, before: { x: [[0.06, 0, 0.02]], y: [[0, 0, 0.02]] } },
      "cannotTell",
    ],
    ["with the base unseen", { ...stack, before: { x: [[0, 0, 0.06]] } }, "cannotTell"],
    [
      "in a seen container",
      { target: { thing: { ...cube("y"), sizeMetres: 0.12 } }, before: { ...inside, y: [[0, 0, 0.02, 0.06]] } },
      "supports",
    ],
  ]) {
    t.equal(await stance(scene), expected, name);
  }
  const far = lookAt({ before: { x: [[0.2, 0, 0.02]] }, cameras: 1, depth: true });
  far.since.tool = toolAt([-0.05, 0, 0.03]);
  t.has(await new Geometry(settings, 0).judge(far), { stance: "cannotTell" }, "a lookalike far from the release");
  t.has(await new Geometry(settings, 0).judge({ ...far, earned: true }), { stance: "refutes" }, "knocked far away");

  const twins = lookAt({ before: { x: [...inside.x, ...outside.x] }, depth: true });
  twins.since.tool = toolAt([0.14, 0, 0.03]);
  t.has(await new Geometry(settings, 0).judge(twins), { stance: "refutes" }, "a twin already in the bin earns nothing");
});

t.test("identity", async (t) => {
  const stance = async (from, to) => {
    const scene = {
      before: { x: from, tool: [0, 0, 0.02] },
      after: { x: to, tool: [0, 0, 0.06] },
      cameras: 1,
      kind: "held",
    };
    return (await identify(lookAt(scene), settings, 0)).stance;
  };
  const [low, high, away] = [
    [0, 0, 0.02],
    [0, 0, 0.06],
    [0.1, 0, 0.02],
  ];
  t.equal(await stance([low], [high]), "supports");
  t.equal(await stance([low, away], [high, away]), "supports", "a twin on the table is no veto");
  t.equal(await stance([away], [away]), "refutes");
  t.equal(await stance([low], [low]), "cannotTell", "left under the hand");
  t.equal(await stance([], []), "cannotTell");
});

t.test("the grip cannot tell below its resolution", async (t) => {
  const look = lookAt({ before: {}, kind: "held", grip: "empty" });
  t.has(await gripWitness.testify(look), { stance: "refutes" });
  t.has(await gripWitness.testify({ ...look, thing: { ...look.thing, thin: true } }), { stance: "cannotTell" });
});

t.test("weight speaks for heavy things, after a lift", async (t) => {
  const witness = weightWitness(settings, () => true);
  const look = (massKg, load, height = 0.1) => ({
    ...lookAt({ before: {}, kind: "held" }),
    thing: { ...cube("x"), massKg },
    emptyHanded: { forceNewtons: [0, 0, -5] },
    body: () => ({ observedAt: 1, tool: toolAt([0, 0, height]), forceNewtons: [0, 0, -5 - load] }),
  });
  t.notOk(witness.able(look(0.05, 0)));
  t.ok(witness.able(look(1, 0)));
  t.has(await witness.testify(look(1, 9)), { stance: "supports" });
  t.has(await witness.testify(look(1, 0.5)), { stance: "refutes" });
  t.has(await witness.testify(look(1, 30)), { stance: "cannotTell" }, "something else pulls");
  t.has(await witness.testify(look(1, 0, 0.025)), { stance: "cannotTell" }, "the table still carries it");
});
