import { add, distance, rotate, type Vec3 } from "../../core/geometry.js";
import { outside } from "../fixtures.js";
import { across, CUBE_AREAS } from "../scenes.js";
import type { Aim } from "../stand-in/sight.js";
import { drag, NOTHING } from "./grip.js";
import { freeSpot, pinched, type Stage, type Story, until, wait } from "./stage.js";

const CLOSING_SECONDS = 0.5;
const DODGE_SECONDS = 0.15;

/** Skews the next grasp until the fingers close at the skewed aim, and gives the name that the policy wanted. */
function* skewOneGrasp(stage: Stage, skew: (name: string, aim: Aim) => Aim): Story<string> {
  const { sight, world } = stage;
  yield* until(() => sight.skewGrasp === undefined);
  let last: { name: string; aim: Aim } | undefined;
  sight.skewGrasp = (name, aim) => {
    last = { name, aim: skew(name, aim) };
    return last.aim;
  };
  const { name } = yield* until(
    () => world.closing() && last && distance(world.tool().position, last.aim.position) < 0.02 && last,
  );
  yield* wait(stage, CLOSING_SECONDS);
  sight.skewGrasp = undefined;
  return name;
}

/** A skill that takes no aim through the stand-in's sight has its cube knocked away as the fingers begin to close. */
function* dodge(stage: Stage, name: string): Story {
  const { random, world } = stage;
  const from = world.cube(name).pose.position;
  const [x, y] = rotate(world.tool().rotation, [random.pick([-1, 1]) * random.between(0.045, 0.055), 0, 0]);
  const others = world.cubes().filter((cube) => cube.name !== name);
  const room = (spot: Vec3): number =>
    Math.min(
      -outside(CUBE_AREAS[world.fixture.name], spot),
      ...others.map(({ pose }) => across(spot, pose.position) - 0.1),
    );
  const [ahead, behind] = [add(from, [x, y, 0]), add(from, [-x, -y, 0])];
  yield* drag(stage, name, room(ahead) >= Math.min(0, room(behind)) ? ahead : behind, DODGE_SECONDS);
  world.push(name, NOTHING, NOTHING);
  yield* wait(stage, CLOSING_SECONDS);
  if (!pinched(world)) stage.tookEffect();
}

export function* miss(stage: Stage): Story {
  const { sight, world } = stage;
  const inReach = () => world.cubes().find(({ pose }) => distance(pose.position, world.tool().position) < 0.025);
  const aiming = missAim(stage);
  while (!aiming.next().done) {
    const cube = sight.act === undefined && world.closing() && !pinched(world) ? inReach() : undefined;
    if (cube) {
      sight.skewGrasp = undefined;
      return yield* dodge(stage, cube.name);
    }
    yield;
  }
}

/** The fingers close just in front of the cube, just behind it, or just above it. */
function* missAim(stage: Stage): Story {
  const { random, sight, world } = stage;
  const metres = random.between(0.033, 0.048);
  const side = random.pick([-1, 1]);
  const high = random.next() < 0.25;
  let shift: Vec3 | undefined;
  yield* skewOneGrasp(stage, (name, { position, yaw }) => {
    const along = (sign: number): Vec3 => [sign * metres * Math.cos(yaw), sign * metres * Math.sin(yaw), 0];
    const fits = (offset: Vec3) => sight.room({ position: add(position, offset), yaw }, name) > 0.012;
    shift ??= (high ? undefined : [along(side), along(-side)].find(fits)) ?? [0, 0, metres];
    return { position: add(position, shift), yaw };
  });
  if (!pinched(world)) stage.tookEffect();
}

/** The policy takes another cube for the one that it wants. */
export function* wrongObject(stage: Stage, spared: string): Story {
  const { random, sight, world } = stage;
  let decoy: string | undefined;
  const wanted = yield* skewOneGrasp(stage, (name) => {
    const others = world.cubes().filter((cube) => cube.name !== name && cube.name !== spared);
    const left = others.filter((cube) => !(world.fixture.crowded && sight.isSeated(cube.name, spared)));
    decoy ??= random.pick(left.length > 0 ? left : others).name;
    return sight.aimAt(world.cube(decoy));
  });
  if ((pinched(world)?.name ?? wanted) !== wanted) stage.tookEffect();
}

/** The first cube that is really set down goes beside its target. */
export function* misplace(stage: Stage): Story {
  const { sight, world } = stage;
  let spot: Vec3 | undefined;
  sight.skewSeat = (name, aim) => {
    spot ??= freeSpot(stage, pinched(world)?.name ?? name, aim.position);
    return { position: spot, yaw: 0 };
  };
  for (;;) {
    const { name } = yield* until(() => pinched(world));
    // Cubes may have moved since an earlier attempt.
    spot = undefined;
    yield* until(() => !world.closing());
    if (spot && world.cube(name).fingersTouching > 0 && across(world.cube(name).pose.position, spot) < 0.03) break;
  }
  sight.skewSeat = undefined;
  stage.tookEffect();
}
