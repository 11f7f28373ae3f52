import t from "tap";
import { openChooser } from "#pawl/app/open-chooser.js";
import { openFinder } from "#pawl/app/open-finder.js";
import { sleep } from "#pawl/core/clock.js";
import { distance } from "#pawl/core/geometry.js";
import { Senses } from "#pawl/perception/senses.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { SteppedClock } from "#pawl/sim/clock.js";
import { openPixels } from "../pixels/fixture.js";
import { ARM, cube, seeingOf, viewOf } from "./rig.js";

const CUBES = [cube("red", 0.5, -0.15), cube("blue", 0.5, 0), cube("blue", 0.42, -0.08)];
const views = [await viewOf(CUBES, { seed: 1 }), await viewOf(CUBES, { seed: 2 })];
const ABSENT = "green cube";
const blind = (why) => ({ answer: "error", code: "blind", why });

const clock = new SteppedClock({ seed: 1, stepSeconds: 0.02, hangSeconds: 200, latencySeconds: { pixels: [0, 0] } });
const pixels = openPixels(t, clock);
const seeing = { ...(await seeingOf(pixels, {})), clock };
void clock.run(() => {});
t.teardown(() => clock.halt());

/** Scene cameras that send live frames for a second, and from then on what their function makes of each. */
async function watching(t, cameras) {
  const body = () => ({ observedAt: clock.now(), joints: START_JOINTS, tool: views[0].tool });
  const placed = Object.keys(cameras).map((name) => ({ ...CAMERAS[0], name }));
  const senses = new Senses({ clock, cameras: placed, reflex: { body }, onFrame: () => () => {} }, 0.5);
  let cancel;
  const expose = (count) => {
    for (const [camera, spoil] of Object.entries(cameras)) {
      const live = { ...views[count % 2].frame, camera, observedAt: clock.now() };
      const frame = count < 10 ? live : spoil(live);
      if (frame) senses.feed(camera).add(frame, senses.body());
    }
    cancel = clock.after(0.1, () => expose(count + 1));
  };
  expose(0);
  const finder = openFinder({ ...seeing, senses }, openChooser(seeing), ARM);
  t.teardown(() => [cancel(), senses.close()]);
  await sleep(clock, 1.05);
  return { finder, find: (name, signal) => finder.find({ name, notBefore: clock.now() }, signal) };
}

const live = (frame) => frame;
const filled = (level) => (frame) => ({ ...frame, data: frame.data.map((byte) => level + (byte & 1)) });

t.test("a live camera gives found and none, from frames no older than the search", async (t) => {
  const { find, finder } = await watching(t, { scene: live });
  const askedAt = clock.now();
  t.ok((await find("red cube")).observedAt >= askedAt);
  t.has(await find(ABSENT), { answer: "none" });
  t.match(await find("red cube", AbortSignal.abort()), blind(/called off/));
  t.has(await finder.target("blue cube", 0), { answer: "error", code: "ambiguous" });
  t.ok(distance((await finder.target("bin", 0)).centre, [0.49, 0.16, 0.025]) < 1e-9);
});

for (const [what, spoil, why] of [
  ["is frozen", (frame) => ({ ...frame, data: views[1].frame.data }), /is frozen/],
  ["has fallen silent", () => undefined, /is stale/],
  ["is dark", filled(0), /is black/],
  ["is covered", filled(120), /is blocked/],
  ["has lost its depth", (frame) => ({ ...frame, depth: undefined }), /no depth/],
  ["has lost its calibration", (frame) => ({ ...frame, intrinsics: undefined }), /no calibration/],
]) {
  t.test(`a camera that ${what} gives neither found nor none`, async (t) => {
    const { find } = await watching(t, { scene: spoil });
    for (const name of ["red cube", ABSENT, undefined]) t.match(await find(name), blind(why));
  });
}

t.test("with one of two cameras lost, the other can find, but cannot say none", async (t) => {
  const { find } = await watching(t, { scene: filled(0), side: live });
  t.match(await find("red cube"), { answer: "found", thing: { frame: { camera: "side" } } });
  t.match(await find(ABSENT), blind(/"scene" is black/));
});
