import type { Effect } from "../core/effects.js";
import type { Box, Vec3 } from "../core/geometry.js";
import { Random } from "../core/random.js";
import { BIN_NAME, DRAWER_NAME, type Fixture, MAT_NAME } from "./fixtures.js";

export { BIN } from "./fixtures.js";

export const SCENE_NAMES = ["sort", "stack", "clear-table", "drawer", "push"] as const;
export type SceneName = (typeof SCENE_NAMES)[number];

export const CUBE_METRES = 0.04;
export const CUBE_MASS_KG = 0.06;
/** Of a thin one: less than the fingers can feel. */
export const CARD_METRES = 0.003;

/** Where cubes start, and where a disturbance may leave one. */
export const CUBE_AREAS: Readonly<Record<Fixture["name"], Box>> = {
  [BIN_NAME]: { minMetres: [0.39, -0.2, 0], maxMetres: [0.6, 0.01, 0] },
  [DRAWER_NAME]: { minMetres: [0.39, -0.205, 0], maxMetres: [0.6, -0.125, 0] },
  [MAT_NAME]: { minMetres: [0.39, -0.12, 0], maxMetres: [0.6, -0.06, 0] },
};

const RED = [0.88, 0.13, 0.11] as const;
const BLUE = [0.13, 0.3, 0.92] as const;
/** The block is a cube by another name, so that its scenes have only one thing called a cube. */
const COLOURS = {
  "red cube": RED,
  "green cube": [0.14, 0.72, 0.2],
  "blue cube": BLUE,
  "yellow cube": [0.92, 0.82, 0.12],
  "blue block": BLUE,
} as const satisfies Record<string, Vec3>;
type CubeName = keyof typeof COLOURS;

export const CUBE_NAMES: readonly string[] = Object.keys(COLOURS);

const SHORT_NAMES = new Map([
  ["cube", "red cube"],
  ["block", "blue block"],
  ["mat", MAT_NAME],
]);

/** The simulator's name for what a task calls so. */
export function fullName(name: string): string {
  const plain = name.toLowerCase().replaceAll("_", " ");
  return SHORT_NAMES.get(plain) ?? plain;
}

/** Between centres: an open hand fits around either cube at any yaw. */
const SPACING_METRES = 0.1;

export interface Cube {
  readonly name: string;
  readonly rgb: Vec3;
  readonly position: Vec3;
  readonly yaw: number;
  /** In place of the cube, a card of its outline that stands on a flat foot. */
  readonly thin?: boolean;
}

export interface Scene {
  readonly instruction: string;
  /** What is true once the instruction has been carried out. */
  readonly goal: readonly Effect[];
  readonly fixture: Fixture;
  readonly cubes: readonly Cube[];
}

const SCENES: Record<SceneName, (random: Random) => Scene> = {
  sort(random) {
    const others = ["green cube", "blue cube", "yellow cube"] as const;
    const absent = random.pick(others);
    return {
      instruction: "put the red cube in the bin",
      goal: [{ kind: "in", subject: "red cube", target: BIN_NAME }],
      fixture: { name: BIN_NAME },
      cubes: scatter(["red cube", ...others.filter((name) => name !== absent)], CUBE_AREAS[BIN_NAME], random),
    };
  },
  stack: (random) => ({
    instruction: "stack the red cube on the blue cube",
    goal: [{ kind: "on", subject: "red cube", target: "blue cube" }],
    fixture: { name: BIN_NAME },
    cubes: scatter(["red cube", "blue cube", "green cube", "yellow cube"], CUBE_AREAS[BIN_NAME], random),
  }),
  "clear-table"(random) {
    const names = ["red cube", "green cube", "blue cube", "yellow cube"] as const;
    return {
      instruction: names.map((name) => `put the ${name} in the bin`).join(", then "),
      goal: names.map((subject) => ({ kind: "in", subject, target: BIN_NAME })),
      fixture: { name: BIN_NAME, crowded: true },
      cubes: scatter(names, CUBE_AREAS[BIN_NAME], random),
    };
  },
  drawer: (random) => ({
    instruction: "open the drawer, put the red cube in it and close it",
    goal: [
      { kind: "in", subject: "red cube", target: DRAWER_NAME },
      { kind: "closed", subject: DRAWER_NAME },
    ],
    fixture: { name: DRAWER_NAME, frictionNewtons: random.between(2, 6) },
    cubes: scatter(["red cube", "blue block"], CUBE_AREAS[DRAWER_NAME], random),
  }),
  push: (random) => ({
    instruction: "push the red cube to the green mat",
    goal: [{ kind: "at", subject: "red cube", target: MAT_NAME }],
    fixture: { name: MAT_NAME },
    cubes: scatter(["red cube", "blue block"], CUBE_AREAS[MAT_NAME], random),
  }),
};

/** Draws again until one `fits`. */
export function drawScene(name: SceneName, seed: number, fits: (scene: Scene) => boolean = () => true): Scene {
  const random = new Random(seed, "layout");
  for (;;) {
    const scene = SCENES[name](random);
    if (fits(scene)) return scene;
  }
}

function scatter(names: readonly CubeName[], area: Box, random: Random): Cube[] {
  for (;;) {
    const cubes = names.map((name) => ({
      name,
      rgb: COLOURS[name],
      position: spotIn(area, random),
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
