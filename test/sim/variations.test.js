import t from "tap";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { CAMERAS, SimulatedCamera } from "#pawl/sim/cameras.js";
import { drawScene } from "#pawl/sim/scenes.js";
import { conditionsOf, variedScene } from "#pawl/sim/variations/conditions.js";
import { chooseVariations, VARIATIONS } from "#pawl/sim/variations/names.js";
import { World } from "#pawl/sim/world.js";

const settings = { seed: 3, depth: true, noise: { pixelLevels: 2, depthMetres: 0.002 } };

/** The scene camera's second frame, while the fingers close and the arm turns. */
async function frameUnder(chosen) {
  const scene = variedScene(drawScene("sort", 3), chosen ?? []);
  const world = await World.create(scene.cubes);
  const camera = new SimulatedCamera(CAMERAS[0], world, settings, chosen && conditionsOf(chosen, 3, scene, world));
  world.driveGripper(0);
  camera.expose(0);
  world.drive(START_JOINTS.with(0, 0.07), new Array(7).fill(0));
  for (let step = 0; step < 50; step++) world.step();
  const { data, depth, ...rest } = camera.expose(0.5);
  world.free();
  return { colour: Buffer.from(data), depth: Buffer.from(depth.data.buffer), rest };
}

t.test("each variation changes the picture, and nothing in the frame names it", async (t) => {
  const usual = await frameUnder(undefined);
  const solid = ["camera-error", "look-alikes", "thin", "passing-hand"];
  t.ok((await frameUnder(chooseVariations("none"))).colour.equals(usual.colour));
  for (const name of VARIATIONS.filter((each) => each !== "changing-light")) {
    const { colour, depth, rest } = await frameUnder([name]);
    t.same(
      [colour.equals(usual.colour), depth.equals(usual.depth), rest],
      [false, !solid.includes(name), usual.rest],
      name,
    );
  }
});

t.test("a changing light changes, and takes no draws from another variation", async (t) => {
  const lights = (chosen) => Array.from({ length: 10 }, (_, now) => conditionsOf(chosen, 3).lightsAt(now).at(-1));
  t.ok(new Set(lights(["changing-light"]).map(String)).size > 3);
  t.same(lights(["dim", "changing-light"]), lights(["changing-light"]));
});

t.test("a list is read, and an unknown name refused", async (t) => {
  t.same(chooseVariations("blur, dim"), ["dim", "blur"]);
  t.throws(() => chooseVariations("dark"), /no variation "dark".*dim, bright/);
});
