import type { Vec3 } from "../../core/geometry.js";
import type { Random } from "../../core/random.js";
import type { SimulatedCamera } from "../cameras.js";
import { BIN, BIN_NAME, outside } from "../fixtures.js";
import { across, CUBE_AREAS, spotIn } from "../scenes.js";
import type { WorldSight } from "../stand-in/sight.js";
import type { CubeState, World } from "../world.js";

/** A disturbance is a story, resumed once for each step of the physics. */
export type Story<Result = void> = Generator<void, Result, void>;

/** What a disturbance may touch. */
export interface Stage {
  readonly world: World;
  readonly sight: WorldSight;
  readonly cameras: readonly SimulatedCamera[];
  readonly random: Random;
  readonly freeze: { readonly minSeconds: number; readonly maxSeconds: number; readonly thaws: boolean };
  /** Shared, so that two stories never work on the fingers at once. */
  readonly fingers: { busy: boolean };
  now(): number;
  /** Tells the scorer, and nobody else, that the disturbance really took effect. */
  tookEffect(): void;
}

export function* until<T>(found: () => T | undefined | false): Story<T> {
  for (;;) {
    const value = found();
    if (value !== undefined && value !== false) return value;
    yield;
  }
}

export function* wait(stage: Stage, seconds: number): Story {
  const end = stage.now() + seconds;
  yield* until(() => stage.now() >= end);
}

export function pinched(world: World): CubeState | undefined {
  return world.closing() ? world.cubes().find((cube) => cube.fingersTouching === 2) : undefined;
}

/** A place on the table with room for a grasp, and of those the nearest to `near`. */
export function freeSpot({ world, random }: Stage, name: string, near: Vec3): Vec3 {
  const others = world.cubes().filter((cube) => cube.name !== name);
  const toBin = (spot: Vec3) => (world.fixture.name === BIN_NAME ? outside(BIN, spot) : Infinity);
  const room = (spot: Vec3) =>
    Math.min(0.09, toBin(spot) + 0.025, ...others.map(({ pose }) => across(spot, pose.position)));
  return Array.from({ length: 80 }, () => spotIn(CUBE_AREAS[world.fixture.name], random)).reduce((best, spot) =>
    (room(spot) - room(best) || across(best, near) - across(spot, near)) > 0 ? spot : best,
  );
}
