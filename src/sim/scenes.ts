import type { Effect } from "../core/effects.js";
import { type Box, clamp, type Vec3 } from "../core/geometry.js";
import { Random } from "../core/random.js";

export const SCENE_NAMES = ["sort", "stack"] as const;
export type SceneName = (typeof SCENE_NAMES)[number];

export const CUBE_METRES = 0.04;
export const CUBE_MASS_KG = 0.06;
export const BIN_NAME = "bin";
/** The bin's inside. The table's top is the plane z = 0. */
export const BIN: Box = { minMetres: [0.41, 0.08, 0.003], maxMetres: [0.57, 0.24, 0.03] };
export const BIN_WALL_METRES = 0.006;
/** Where cubes start, and where a disturbance may leave one. */
export const CUBE_AREA: Box = { minMetres: [0.39, -0.2, 0], maxMetres: [0.6, 0.01, 0] };

const COLOURS = {
  red: [0.88, 0.13, 0.11],
  green: [0.14, 0.72, 0.2],
  blue: [0.13, 0.3, 0.92],
  yellow: [0.92, 0.82, 0.12],
} as const satisfies Record<string, Vec3>;
type Colour = keyof typeof COLOURS;

/** Between centres: an open hand fits around either cube at any yaw. */
const SPACING_METRES = 0.1;

export interface Cube {
  readonly name: string;
  readonly rgb: Vec3;
  readonly position: Vec3;
  readonly yaw: number;
}

export interface Scene {
  readonly instruction: string;
  readonly goal: Required<Effect>;
  readonly cubes: readonly Cube[];
}

export function drawScene(name: SceneName, seed: number): Scene {
  const random = new Random(seed, "layout");
  if (name === "stack") {
    return {
      instruction: "stack the red cube on the blue cube",
      goal: { kind: "on", subject: "red cube", target: "blue cube" },
      cubes: scatter(["red", "blue", "green", "yellow"], random),
    };
  }
  const others = ["green", "blue", "yellow"] as const;
  const absent = random.pick(others);
  return {
    instruction: "put the red cube in the bin",
    goal: { kind: "in", subject: "red cube", target: BIN_NAME },
    cubes: scatter(["red", ...others.filter((colour) => colour !== absent)], random),
  };
}

function scatter(colours: readonly Colour[], random: Random): Cube[] {
  for (;;) {
    const cubes = colours.map((colour) => ({
      name: `${colour} cube`,
      rgb: COLOURS[colour],
      position: spotIn(CUBE_AREA, random),
      yaw: random.between(-Math.PI / 4, Math.PI / 4),
    }));
    const apart = (a: Cube) => cubes.every((b) => a === b || across(a.position, b.position) >= SPACING_METRES);
    if (cubes.every(apart)) return cubes;
  }
}

/** Where the centre of a cube that rests on the table might be. */
export function spotIn({ minMetres, maxMetres }: Box, random: Random): Vec3 {
  return [random.between(minMetres[0], maxMetres[0]), random.between(minMetres[1], maxMetres[1]), CUBE_METRES / 2];
}

/** The distance between two points, seen from above. */
export const across = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Seen from above, the distance to the bin's nearest inner face: negative inside the bin. */
export function outsideBin([x, y]: Vec3): number {
  const [left, near] = BIN.minMetres;
  const [right, far] = BIN.maxMetres;
  const outside = Math.hypot(x - clamp(x, left, right), y - clamp(y, near, far));
  return outside > 0 ? outside : -Math.min(x - left, right - x, y - near, far - y);
}
