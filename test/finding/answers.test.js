import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { project } from "#pawl/perception/view.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { openPixels } from "../pixels/fixture.js";
import { cube, grounderOf, viewOf, withDepth } from "./rig.js";

const pixels = openPixels(t);
const grounder = await grounderOf(pixels);
const ROW = [cube("red", 0.5, -0.19), cube("green", 0.5, -0.1), cube("blue", 0.5, 0)];
const [row, empty] = [await viewOf(ROW), await viewOf([])];
const isAt = (thing, { position }) => thing !== undefined && distance(thing.box.centre, position) < 0.005;
const error = (code, why) => ({ answer: "error", code, why });

/** Whether a pixel is within this many of where the view shows a point. */
function near(view, point, reach) {
  const [u, v] = project(view, point);
  return (x, y) => Math.abs(x - u) < reach && Math.abs(y - v) < reach;
}

t.test("geometry settles spatial words, over all cubes although one has the alias", async (t) => {
  for (const [name, meant] of Object.entries({
    "the cube": 0,
    "the left cube": 2,
    "the cube between the red cube and the blue cube": 1,
    "the thing next to the bin": 2,
  }))
    t.ok(isAt((await grounder.ground(row, { name })).thing, ROW[meant]), name);
  t.has(await grounder.ground(row, { name: "the cube right of the red cube" }), { answer: "none" });
  t.match(await grounder.ground(row, { name: "the front cube" }), error("ambiguous", /3 things fit/));
  t.match(await grounder.ground(row, { name: "cube next to the yellow cube" }), error("hidden", /not in view/));
});

t.test("a name that nothing describes is an error, and never none", async (t) => {
  for (const [name, why] of [
    ["spanner", /Nothing says how "spanner" looks/],
    ["bin", /is a place/],
    [" ", /1 to 200/],
    ["red ".repeat(60), /1 to 200/],
  ])
    t.match(await grounder.ground(row, { name }), error("unknownName", why));
});

t.test("a lens that is covered, wholly or in part, is an error", async (t) => {
  const covered = (shiftMetres) => viewOf([], { blocker: { grey: 0.4, shiftMetres } });
  t.match(await grounder.ground(await covered(0), {}), error("blind", /Camera "scene"/));
  t.match(await grounder.ground(await covered(-0.052), {}), error("hidden", /where a thing could be|hides room/));
});

t.test("the arm is no thing, and where it hides the table there is no none", async (t) => {
  const joints = START_JOINTS.with(1, 0.75).with(3, 1.35).with(5, 1.04);
  t.match(await grounder.ground(await viewOf([], { joints }), {}), error("hidden", /The arm hides/));
});

t.test("a hole in the depth is an error if a thing could stand in it", async (t) => {
  const holed = (view, isHole) => withDepth(view, (metres, x, y) => (isHole(x, y) ? 0 : metres));
  const glass = holed(row, near(row, ROW[0].position, 14));
  t.match(await grounder.ground(glass, { name: "red cube" }), error("hidden", /no depth near x 0\.\d+, y -0\.[12]/));
  t.has(await grounder.ground(glass, { name: "blue cube" }), { answer: "found" });
  t.match(await grounder.ground(glass, { name: "the right cube" }), error("hidden", /no depth/));
  const speckled = holed(empty, (x, y) => x % 9 < 2 && y % 7 < 2);
  t.has(await grounder.ground(speckled, {}), { answer: "none" });
  const dead = holed(empty, () => true);
  t.match(await grounder.ground(dead, {}), error("blind", /no depth for most/));
});

t.test("someone's hand over the table is no thing, and hides it", async (t) => {
  const isHand = near(empty, [0.5, -0.1, 0], 20);
  const view = withDepth(empty, (metres, x, y) => (isHand(x, y) ? metres - 0.3 : metres));
  t.match(await grounder.ground(view, {}), error("hidden", /in the air/));
});

t.test("a thing at the picture's edge is not measured", async (t) => {
  const view = await viewOf([cube("red", 0.6, -0.235)]);
  t.match(await grounder.ground(view, { name: "red cube" }), error("hidden", /cannot be measured/));
});

t.test("what stands in front hides: a place always from none left, and a thing if the cell says so", async (t) => {
  const tower = await viewOf([0.02, 0.06, 0.1].map((z) => cube("blue", 0.55, -0.1, z)));
  const strict = await grounderOf(pixels, { "perception.thingsHide": true });
  t.has(await grounder.ground(tower, { name: "red cube" }), { answer: "none" });
  t.match(await strict.ground(tower, { name: "red cube" }), error("hidden", /Another thing hides/));
  const post = { minMetres: [0.52, -0.13, 0], maxMetres: [0.58, -0.07, 0.13] };
  const walled = await grounderOf(pixels, { "workspace.keepOut": { post } });
  t.match(await walled.ground(tower, {}), error("hidden", /A place or a fixture hides/));
});

t.test("a detector that fails, or passes over a thing, is an error", async (t) => {
  const by = async (detect) => (await grounderOf(pixels, {}, { detector: { detect } })).ground(row, {});
  t.match(await by(() => Promise.reject(new Error("no memory"))), error("modelFailed", /detector failed: no memory/));
  t.match(await by(async () => []), error("modelFailed", /passed over a thing/));
});
