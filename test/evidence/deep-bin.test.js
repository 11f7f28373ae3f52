// A thing in a bin that only the camera above can see into.
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { fromAxisAngle } from "#pawl/core/geometry.js";
import { Geometry } from "#pawl/evidence/witnesses/geometry.js";
import { discMask } from "#pawl/perception/masks.js";
import { atHeight, pixelsPerMetre, project, rayThrough } from "#pawl/perception/view.js";
import { Judge } from "#pawl/task/judge.js";
import { planTask } from "#pawl/task/plan.js";

const SIDE = 96;
const DOWN = fromAxisAngle([Math.PI, 0, 0]);
const CAN = { name: "can", sizeMetres: 0.08, heightMetres: 0.08, thin: false };
const BIN = { place: { minMetres: [-0.07, -0.07, 0], maxMetres: [0.07, 0.07, 0.14] } };
const toolAt = (z) => ({ position: [0, 0, z], rotation: DOWN });

/** Each top is a level disc. Only one that is `coloured` looks like the can. */
function viewOf(position, tops, observedAt) {
  const view = { pose: { position, rotation: DOWN }, intrinsics: { fx: 150, fy: 150, cx: 47.5, cy: 47.5 } };
  const data = Float32Array.from({ length: SIDE * SIDE }, (_, i) => {
    const ray = rayThrough(view, [i % SIDE, Math.floor(i / SIDE)]);
    const hit = tops.filter(({ at, radius = 0.032 }) => {
      const [x, y] = atHeight(ray, at[2]);
      return Math.hypot(x - at[0], y - at[1]) < radius;
    });
    return position[2] - Math.max(0, ...hit.map(({ at }) => at[2]));
  });
  const frame = { width: SIDE, height: SIDE, observedAt, depth: { data, metresPerUnit: 1 } };
  return { ...view, frame, tops, tool: toolAt(0.25) };
}

const blobsIn = (view) =>
  view.tops
    .filter(({ coloured }) => coloured)
    .map(({ at }) => {
      const [centroid, radius] = [project(view, at), 0.032 * pixelsPerMetre(view, at)];
      const [left, top, right, bottom] = [-radius, radius].flatMap((r) => centroid.map((c) => Math.round(c + r)));
      const mask = discMask(view.frame, { centre: centroid, radius });
      return { centroid, mask, areaPixels: Math.PI * radius ** 2, box: { left, top, right, bottom } };
    });

/** The scene camera looks at the table beside the bin, and the wrist camera into it. */
async function stance({ table = [], bin = [], earlier = bin, ...request }) {
  const strip = (mount, position, before, after) => ({
    camera: { name: mount, mount },
    before: viewOf(position, before, 0),
    after: viewOf(position, after, 0.2),
  });
  const look = {
    effect: { kind: "in", subject: "can", target: "bin" },
    thing: CAN,
    target: BIN,
    strips: [strip("scene", [0.25, 0, 0.6], table, table), strip("wrist", [0.02, 0, 0.4], earlier, bin)],
    find: async (_, view) => blobsIn(view),
    since: { tool: toolAt(0.13) },
    body: () => ({ observedAt: 0.2, grip: "open" }),
    ...request,
  };
  return (await new Geometry(loadConfig(undefined).evidence, 0).judge(look)).stance;
}

const lid = { at: [0.01, 0, 0.085] };
const lookalike = { at: [0.3, 0, 0.08], coloured: true };

t.test("a lookalike that one camera sees does not hide the thing from another", async (t) => {
  const bin = [{ ...lid, coloured: true }];
  t.equal(await stance({ table: [lookalike], bin }), "supports");
  t.equal(await stance({ table: [lookalike], bin, earned: true }), "supports", "nor undo its placement");
  t.equal(await stance({ table: [lookalike], earned: true }), "refutes", "but it may have been knocked there");
});

t.test("a thing that shows none of its colours is known by its height", async (t) => {
  for (const [name, scene, expected] of [
    ["it stands beneath the release", { bin: [lid] }, "supports"],
    ["its lid has a rim", { bin: [lid, { at: [0.01, 0, 0.093], radius: 0.012 }] }, "supports"],
    ["with a lookalike far away", { bin: [lid], table: [lookalike], earned: true }, "supports"],
    ["the grasp was never confirmed", { bin: [lid], accounted: false }, "cannotTell"],
    ["the bin is empty", {}, "cannotTell"],
    ["something lower", { bin: [{ at: [0, 0, 0.05] }] }, "cannotTell"],
    ["on top of something", { bin: [{ at: [0, 0, 0.13] }] }, "cannotTell"],
    ["something wider", { bin: [{ ...lid, radius: 0.06 }] }, "cannotTell"],
    ["a speck", { bin: [{ at: [0, 0, 0.085], radius: 0.005 }] }, "cannotTell"],
    ["a ledge", { bin: [lid, { at: [0.11, 0, 0.11], radius: 0.1 }] }, "cannotTell"],
    ["in a corner, away from the release", { bin: [{ at: [0.05, 0.05, 0.085], radius: 0.02 }] }, "cannotTell"],
    ["still moving", { bin: [lid], earlier: [{ at: [-0.005, 0, 0.085] }] }, "cannotTell"],
    ["its colours are seen beside the bin", { bin: [lid], table: [{ ...lookalike, at: [0.13, 0, 0.08] }] }, "refutes"],
  ]) {
    t.equal(await stance({ accounted: true, ...scene }), expected, name);
  }
});

t.test("only the first confirmed thing that is let go in a target is accounted for", async (t) => {
  const judge = new Judge({}, {}, {}, planTask("put both the red can and the blue can in the bin"));
  const act = { since: { observedAt: 0, tool: toolAt(0.13) } };
  const accounted = (pointer, index) => Object.assign(judge, { pointer }).request({ index, act }).accounted;
  t.same([accounted(0, 0), accounted(0, 1), accounted(1, 1)], [false, false, true]);
  judge.placed.set(1, act.since);
  t.same([accounted(2, 1), accounted(3, 3)], [true, false]);
});
