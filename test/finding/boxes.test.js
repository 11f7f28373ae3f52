import t from "tap";
import { add, distance } from "#pawl/core/geometry.js";
import { project } from "#pawl/perception/view.js";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { drawScene } from "#pawl/sim/scenes.js";
import { openPixels } from "../pixels/fixture.js";
import { LONG } from "../support/long.js";
import { cube, grounderOf, turnBetween, underAnArm, viewOf, withDepth } from "./rig.js";

const pixels = openPixels(t);
const grounder = await grounderOf(pixels);
const [row, empty] = [await viewOf([cube("red", 0.5, -0.19), cube("green", 0.5, -0.1)]), await viewOf([])];
const isAt = (thing, { position }) => distance(thing.box.centre, position) < 0.005;
const error = (code, why) => ({ answer: "error", code, why });

t.test("boxes agree with the simulator, and what is absent is none", LONG, async (t) => {
  for (let seed = 1; seed <= 20; seed++) {
    const { cubes } = drawScene("sort", seed);
    const view = await viewOf(cubes, { seed });
    const { thing, others } = await grounder.ground(view, {});
    t.same([thing, ...others].map(({ name }) => name).sort(), cubes.map(({ name }) => name).sort());
    for (const found of [thing, ...others]) {
      const truth = cubes.find(({ name }) => name === found.name);
      t.ok(isAt(found, truth), "the centre is within 5 mm");
      t.ok(turnBetween(found.box.yaw, truth.yaw) < 0.1, "the turn is within 0.1 rad");
      t.ok(Math.max(...found.box.halfMetres.map((half) => Math.abs(2 * half - 0.04))) < 0.004, "the sides within 4 mm");
    }
  }
  t.has(await grounder.ground(row, { name: "yellow cube" }), { answer: "none", observedAt: 1 });
  t.has(await grounder.ground(empty, {}), { answer: "none" });
});

t.test("the same frame gives the same box", async (t) => {
  const box = async () => (await grounder.ground(row, { name: "red cube" })).thing.box;
  t.strictSame(await box(), await box());
});

t.test("a stack is taken from the top, and cubes that touch are told apart", async (t) => {
  const cubes = [cube("red", 0.5, -0.1, 0.06), cube("blue", 0.5, -0.1), cube("green", 0.5, -0.06)];
  const { thing, others } = await grounder.ground(await viewOf(cubes), {});
  t.same([thing.name, others.length], ["red cube", 2]);
  t.ok(isAt(thing, cubes[0]));
});

t.test("what is in the bin is found, unless the search leaves the bin out", async (t) => {
  const cubes = [cube("red", 0.548, 0.102, 0.023), cube("blue", 0.432, 0.218, 0.023)];
  const view = await viewOf(cubes);
  t.has(await grounder.ground(view, {}), { answer: "found", others: { length: 1 } });
  t.has(await grounder.ground(view, { outside: ["bin"] }), { answer: "none" });
});

t.test("a few millimetres of bad calibration raise nothing, and a wrong pose is an error", async (t) => {
  const raised = (by) => ({ ...empty, pose: { ...empty.pose, position: add(empty.pose.position, [0, 0, by]) } });
  t.has(await grounder.ground(raised(0.008), {}), { answer: "none" });
  t.match(await grounder.ground(raised(0.1), {}), error("blind", /its pose is wrong/));
});

t.test("none needs the whole search area, which two cameras may share", async (t) => {
  const wide = await grounderOf(pixels, { "perception.minMetres": [0.3, -0.4, 0] });
  const pose = { ...CAMERAS[0].pose, position: add(CAMERAS[0].pose.position, [0, -0.25, 0]) };
  t.match(await wide.ground(empty, {}), error("hidden", /No camera faces/));
  t.has(await wide.ground([empty, await viewOf([], { pose })], {}), { answer: "none" });
});

t.test("a piece of a side, which depth has parted from the rest, is no thing of its own", async (t) => {
  const view = await viewOf([cube("red", 0.5, -0.05)]);
  const [, band] = project(view, [0.52, -0.05, 0.031]);
  const parted = withDepth(view, (metres, _x, y) => (Math.abs(y - band) < 1.6 ? 0 : metres));
  t.has(await grounder.ground(parted, {}), { answer: "found", others: { length: 0 } });
});

t.test("a cube behind the hand is found or hidden, and never none", LONG, async (t) => {
  const answers = new Set();
  for (let seed = 1; seed <= 20; seed++) {
    const { truth, view } = await underAnArm(seed);
    const { code, answer, thing } = await grounder.ground(view, {});
    answers.add(code ?? answer);
    if (thing) t.ok(distance(thing.box.centre, truth.position) < 0.015);
  }
  t.same([...answers].sort(), ["found", "hidden"]);
});
