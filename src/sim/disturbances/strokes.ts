// What can go wrong while the fingers pull or push something.
import { add, cross, distance, lerp, scale, subtract, type Vec3 } from "../../core/geometry.js";
import { DRAWER } from "../fixtures.js";
import { across, CUBE_AREAS, spotIn } from "../scenes.js";
import type { Stroke } from "../stand-in/stroke.js";
import type { CubeState } from "../world.js";
import { drag, NOTHING, SLIPPERY } from "./grip.js";
import { freeSpot, type Stage, type Story, until } from "./stage.js";

const UP: Vec3 = [0, 0, 1];

const way = ({ from, to }: Stroke): Vec3 => scale(subtract(to, from.position), 1 / distance(to, from.position));

const shifted = (stroke: Stroke, by: Vec3): Stroke => ({
  ...stroke,
  from: { ...stroke.from, position: add(stroke.from.position, by) },
  to: add(stroke.to, by),
});

/** Skews a stroke until it has been made, and gives what it was for. Those for which `skew` gives nothing go by. */
function* skewOneStroke(stage: Stage, skew: (name: string, stroke: Stroke) => Stroke | undefined): Story<string> {
  const { sight, world } = stage;
  yield* until(() => sight.skewStroke === undefined);
  let last: { name: string; stroke: Stroke | undefined } | undefined;
  sight.skewStroke = (name, stroke) => {
    last = { name, stroke: skew(name, stroke) };
    return last.stroke ?? stroke;
  };
  const begun = () =>
    world.closing() && last?.stroke && distance(world.tool().position, last.stroke.from.position) < 0.01;
  const { name } = yield* until(() => begun() && last);
  yield* until(() => !world.closing());
  sight.skewStroke = undefined;
  return name;
}

function unlessThere(stage: Stage, name: string): void {
  if (!stage.sight.isAt(name)) stage.tookEffect();
}

/** The fingers close in front of the handle or above it. In front, they would still push the drawer shut. */
export function* missHandle(stage: Stage): Story {
  const { random, sight, world } = stage;
  const metres = random.between(0.033, 0.048);
  const high = random.next() < 0.25 || sight.act === "close";
  const out = () => world.drawer()?.outMetres ?? 0;
  const before = out();
  yield* skewOneStroke(stage, (_, stroke) => shifted(stroke, high ? [0, 0, metres] : [0, -metres, 0]));
  if (Math.abs(out() - before) < DRAWER.travelMetres / 2) stage.tookEffect();
}

/** The fingers pass beside the cube, on the side with more room. */
export function* missPush(stage: Stage): Story {
  const { random, sight } = stage;
  const metres = random.between(0.038, 0.048);
  let shift: Vec3 | undefined;
  const name = yield* skewOneStroke(stage, (name, stroke) => {
    const [left, right] = [metres, -metres].map((by) => scale(cross(UP, way(stroke)), by)) as [Vec3, Vec3];
    const room = (by: Vec3) => sight.room(shifted(stroke, by).from, name);
    shift ??= room(left) > room(right) ? left : right;
    return shifted(stroke, shift);
  });
  unlessThere(stage, name);
}

/** The policy takes another cube for the one that it is to push. */
export function* pushAnother(stage: Stage): Story {
  const { sight, world } = stage;
  const other = (name: string) => world.cubes().find((cube) => cube.name !== name)?.name ?? name;
  unlessThere(stage, yield* skewOneStroke(stage, (name) => sight.push(other(name))));
}

/** The push is aimed to one side of its goal. */
export function* pushAstray(stage: Stage): Story {
  const { random, sight } = stage;
  const aside: Vec3 = [random.pick([-1, 1]) * random.between(0.07, 0.09), 0, 0];
  unlessThere(stage, yield* skewOneStroke(stage, (name) => sight.push(name, undefined, aside)));
}

function* endShort(stage: Stage, metres: number): Story<string> {
  return yield* skewOneStroke(stage, (_, stroke) => {
    const length = distance(stroke.from.position, stroke.to);
    if (stage.sight.act === "open" || length <= metres) return undefined;
    return { ...stroke, to: lerp(stroke.to, stroke.from.position, metres / length) };
  });
}

/** The cube stops short of its goal. */
export function* shortPush(stage: Stage): Story {
  unlessThere(stage, yield* endShort(stage, stage.random.between(0.07, 0.12)));
}

/** The drawer is left ajar. */
export function* shortClose(stage: Stage): Story {
  yield* endShort(stage, stage.random.between(0.02, 0.06));
  if (!stage.sight.isSlid("close")) stage.tookEffect();
}

/** During a pull, the pads lose their friction until they have slid off the handle. */
export function* slipHandle(stage: Stage): Story {
  const { world, sight, fingers, random } = stage;
  const metres = random.between(0.1, 0.5) * DRAWER.travelMetres;
  const pulling = () => {
    const drawer = world.drawer();
    return drawer && sight.onHandle() && drawer.outMetresPerSecond > 0.02 && drawer.outMetres > metres;
  };
  yield* until(() => !fingers.busy && pulling());
  fingers.busy = true;
  world.setPadFriction(SLIPPERY);
  yield* until(() => !world.closing() || world.opening() < DRAWER.handleMetres / 3);
  if (world.closing()) stage.tookEffect();
  world.setPadFriction();
  fingers.busy = false;
}

/** Waits until the fingers have pushed a cube some way. The stroke is its own, so that it hides no other mishap. */
function* underWay(stage: Stage): Story<CubeState> {
  const { world, sight, fingers, random } = stage;
  const metres = random.between(0.005, 0.04);
  yield* until(() => sight.skewStroke === undefined);
  sight.skewStroke = (_, stroke) => stroke;
  const touched = () => !fingers.busy && sight.act === "push" && world.cubes().find((cube) => cube.fingersTouching > 0);
  const { name, pose } = yield* until(touched);
  const cube = yield* until(() => {
    const now = touched();
    return now && now.name === name && across(now.pose.position, pose.position) > metres && now;
  });
  fingers.busy = true;
  return cube;
}

function* leave(stage: Stage, name: string): Story {
  const { world, sight, fingers } = stage;
  world.push(name, NOTHING, NOTHING);
  world.setPadFriction();
  yield* until(() => !world.closing());
  unlessThere(stage, name);
  sight.skewStroke = undefined;
  fingers.busy = false;
}

/** The cube slides off the fingers to one side, and they go on without it. */
export function* slipPush(stage: Stage): Story {
  const { world, random } = stage;
  const { name, pose, velocity } = yield* underWay(stage);
  const ahead = scale([velocity[0], velocity[1], 0], 1 / Math.max(1e-6, Math.hypot(velocity[0], velocity[1])));
  const aside = scale(cross(UP, ahead), random.pick([-0.045, 0.045]));
  world.setPadFriction(SLIPPERY);
  yield* drag(stage, name, add(add(pose.position, aside), scale(ahead, 0.025)), 0.25);
  yield* leave(stage, name);
}

/** The cube is taken from before the fingers, and left where cubes start. */
export function* snatchPushed(stage: Stage): Story {
  const { world, random } = stage;
  const { name, pose, velocity } = yield* underWay(stage);
  const spot = freeSpot(stage, name, spotIn(CUBE_AREAS[world.fixture.name], random));
  const aside = add(add(pose.position, scale(velocity, 0.2)), [Math.sign(spot[0] - pose.position[0]) * 0.05, 0, 0]);
  world.setPadFriction(SLIPPERY);
  yield* drag(stage, name, aside, 0.15);
  // The hand goes by first.
  yield* drag(stage, name, aside, 0.6);
  yield* drag(stage, name, add(aside, [0, 0, 0.05]), 0.15);
  yield* drag(stage, name, add(spot, [0, 0, 0.05]), 0.3);
  yield* drag(stage, name, spot, 0.2);
  yield* leave(stage, name);
}
