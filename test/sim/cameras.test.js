import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { add, compose, invert, transform } from "#pawl/core/geometry.js";
import { CAMERAS, SimulatedCamera } from "#pawl/sim/cameras.js";
import { BIN, drawScene } from "#pawl/sim/scenes.js";
import { World } from "#pawl/sim/world.js";

const settings = { seed: 1, depth: true, noise: { pixelLevels: 2, depthMetres: 0.002 } };
const [SCENE, WRIST] = CAMERAS;

/** Looks a point of the base frame up in a frame, through the published calibration alone. */
function lookUp(frame, pose, point) {
  const [x, y, z] = transform(invert(pose), point);
  const { fx, fy, cx, cy } = frame.intrinsics;
  const [column, row] = [Math.round(cx + (fx * x) / z), Math.round(cy + (fy * y) / z)];
  const i = row * frame.width + column;
  return {
    inside: Math.min(column, row) >= 0 && Math.max(column, row) < frame.width,
    rgb: [...frame.data.subarray(3 * i, 3 * i + 3)],
    depthError: frame.depth.data[i] * frame.depth.metresPerUnit - z,
  };
}

const hue = (rgb) => rgb.map((part) => part / Math.max(...rgb));

t.test("the scene camera sees every cube and the bin's floor where its calibration says", async (t) => {
  for (let seed = 0; seed < 12; seed++) {
    const { cubes } = drawScene(seed % 2 ? "sort" : "stack", seed);
    const world = await World.create(cubes);
    const frame = new SimulatedCamera(SCENE, world, settings).expose(0);
    for (const { name, position, rgb } of cubes) {
      const seen = lookUp(frame, SCENE.pose, add(position, [0, 0, 0.02]));
      const sameHue = hue(seen.rgb).every((part, i) => Math.abs(part - hue(rgb)[i]) < 0.12);
      t.ok(seen.inside && sameHue && Math.abs(seen.depthError) < 0.009, `${name}, seed ${seed}`, seen);
    }
    const floor = lookUp(frame, SCENE.pose, add(BIN.minMetres, [0.08, 0.08, 0]));
    t.ok(Math.abs(floor.depthError) < 0.009 && Math.min(...hue(floor.rgb)) > 0.8, "the bin's floor is grey", floor);
    world.free();
  }
});

t.test("the wrist camera sees both fingertips and what lies under the hand", async (t) => {
  const world = await World.create([{ name: "red cube", rgb: [0.9, 0.1, 0.1], position: [0.42, 0, 0.02], yaw: 0.3 }]);
  const frame = new SimulatedCamera(WRIST, world, settings).expose(0);
  const pose = compose(world.tool(), WRIST.pose);
  const cube = lookUp(frame, pose, [0.42, 0, 0.04]);
  t.ok(cube.rgb[0] > 4 * cube.rgb[1] && Math.abs(cube.depthError) < 0.003, cube);
  for (const side of [-0.045, 0.045]) {
    const tip = lookUp(frame, pose, transform(world.tool(), [0.009, side, 0.005]));
    t.ok(tip.inside && Math.abs(tip.depthError) < 0.003, tip);
  }
  world.free();
});

t.test("noise, freezing and blocking", async (t) => {
  const world = await World.create(drawScene("sort", 1).cubes);
  const camera = new SimulatedCamera(SCENE, world, settings);
  const [first, second] = [camera.expose(0), camera.expose(0.1)];
  const variance = first.data.reduce((sum, value, i) => sum + (value - second.data[i]) ** 2, 0) / first.data.length / 2;
  t.ok(Math.abs(Math.sqrt(variance) - 2) < 0.15, "the noise is as configured");

  camera.frozen = true;
  const repeated = camera.expose(0.2);
  t.equal(Buffer.compare(repeated.data, second.data), 0);
  t.equal(repeated.observedAt, 0.2);

  camera.frozen = false;
  camera.blocker = { grey: 0.3, shiftMetres: 0 };
  const blocked = camera.expose(0.3);
  t.ok(
    blocked.data.every((value) => value > 40 && value < 95),
    "nothing shows past the blocker",
  );
  t.ok(
    blocked.depth.data.every((value) => value === 0),
    "it is too near to measure",
  );

  t.equal(new SimulatedCamera(SCENE, world, { ...settings, depth: false }).expose(0).depth, undefined);
  world.free();
});

t.test("the scene camera sees the handle and the mat where the cell files put them, and the cubes", async (t) => {
  for (const scene of ["drawer", "push"]) {
    const { places } = loadConfig(undefined, [["embedded.scene", scene]]);
    const [point, rgb] = places.drawer
      ? [add(places.drawer.handleMetres, [0, 0, 0.015]), [1, 0.16, 1]]
      : [add(places["green mat"].minMetres, [0.006, 0.006, 0]), [0.2, 1, 0.28]];
    for (let seed = 0; seed < 4; seed++) {
      const { cubes, fixture } = drawScene(scene, seed);
      const world = await World.create(cubes, undefined, fixture);
      const frame = new SimulatedCamera(SCENE, world, settings).expose(0);
      for (const [top, colour] of [
        [point, rgb],
        ...cubes.map((cube) => [add(cube.position, [0, 0, 0.02]), cube.rgb]),
      ]) {
        const seen = lookUp(frame, SCENE.pose, top);
        const sameHue = hue(seen.rgb).every((part, i) => Math.abs(part - hue(colour)[i]) < 0.12);
        t.ok(seen.inside && sameHue && Math.abs(seen.depthError) < 0.009, `${scene}, seed ${seed}`, seen);
      }
      world.free();
    }
  }
});
