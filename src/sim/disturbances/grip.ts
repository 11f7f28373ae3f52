import { add, distance, lerp, rotate, scale, subtract, type Vec3 } from "../../core/geometry.js";
import { STEP_SECONDS } from "../mjcf.js";
import { CUBE_AREAS, CUBE_MASS_KG, spotIn } from "../scenes.js";
import { GRAVITY } from "../world.js";
import { freeSpot, pinched, type Stage, type Story, until, wait } from "./stage.js";

/** Too little to bear a cube's weight. */
export const SLIPPERY = 0.004;
export const NOTHING: Vec3 = [0, 0, 0];

/** Waits until a held cube has been above `height` for up to `mostSeconds`, and takes the fingers. */
function* aloft(stage: Stage, height: number, mostSeconds: number): Story<string> {
  const { world, fingers, random } = stage;
  const lifted = () => {
    const cube = fingers.busy ? undefined : pinched(world);
    return cube && cube.pose.position[2] > height ? cube.name : undefined;
  };
  for (;;) {
    yield* until(lifted);
    yield* wait(stage, random.between(0, mostSeconds));
    const name = lifted();
    if (name === undefined) continue;
    fingers.busy = true;
    return name;
  }
}

/** The pads lose their friction until the cube has slid out. */
export function* slip(stage: Stage): Story {
  const { world, fingers } = stage;
  const name = yield* aloft(stage, 0.05, 0.8);
  const gone = () => distance(world.cube(name).pose.position, world.tool().position) > 0.035;
  world.setPadFriction(SLIPPERY);
  yield* until(() => gone() || !world.closing());
  if (gone()) stage.tookEffect();
  yield* wait(stage, 0.1);
  world.setPadFriction();
  fingers.busy = false;
}

/** An unseen hand, a spring and a damper, draws the cube along a straight line. */
export function* drag(stage: Stage, name: string, to: Vec3, seconds: number): Story {
  const { world } = stage;
  const from = world.cube(name).pose.position;
  for (let elapsed = 0; elapsed < seconds; elapsed += STEP_SECONDS) {
    const { pose, velocity, spin } = world.cube(name);
    const stretch = subtract(lerp(from, to, Math.min(1, (1.3 * elapsed) / seconds)), pose.position);
    const acceleration = add(subtract(scale(stretch, 2500), scale(velocity, 100)), [0, 0, GRAVITY]);
    world.push(name, scale(acceleration, CUBE_MASS_KG), scale(rotate(pose.rotation, spin), -0.002));
    yield;
  }
}

/** The cube is pulled down out of the fingers, taken over the others and left on the table. */
export function* snatch(stage: Stage): Story {
  const { world, fingers, random } = stage;
  const name = yield* aloft(stage, 0.115, 0.4);
  const [x, y, z] = world.cube(name).pose.position;
  const spot = freeSpot(stage, name, spotIn(CUBE_AREAS[world.fixture.name], random));
  const height = Math.max(0.07, z - 0.055);
  world.setPadFriction(SLIPPERY);
  yield* drag(stage, name, [x, y, height], 0.15);
  yield* drag(stage, name, [spot[0], spot[1], height], 0.3);
  yield* drag(stage, name, spot, 0.2);
  world.push(name, NOTHING, NOTHING);
  world.setPadFriction();
  if (world.cube(name).fingersTouching === 0) stage.tookEffect();
  fingers.busy = false;
}
