import { add, type Box, lerp, scale, subtract, type Vec3 } from "../core/geometry.js";
import { BIN, BIN_NAME, BIN_WALL_METRES, DRAWER, DRAWER_NAME, type Fixture, MAT } from "./fixtures.js";

/** MuJoCo's collision mask for what the hand and the cubes run into. Two such parts pass through each other. */
export const FIXED = 'contype="1" conaffinity="0"';
export const HANDLE_GEOM = "handle";

export const list = (values: readonly number[]): string => values.join(" ");
/** The fourth number, opacity to MuJoCo, is the strength of the texture to our renderer. */
export const grey = (level: number, texture: number): string => `rgba="${level} ${level} ${level} ${texture}"`;

/** Floors reach down into the table, so that a falling cube cannot pass through them. */
const SUNK_METRES = 0.02;

const box = ({ minMetres, maxMetres }: Box, more: string): string =>
  `<geom pos="${list(lerp(minMetres, maxMetres, 0.5))}" size="${list(scale(subtract(maxMetres, minMetres), 0.5))}" ${more}/>`;

const panel = (minMetres: Vec3, maxMetres: Vec3, level: number): string =>
  box({ minMetres, maxMetres }, `${FIXED} ${grey(level, 0.35)}`);

function bin(): string {
  const [x, y] = lerp(BIN.minMetres, BIN.maxMetres, 0.5);
  const [halfX, halfY] = scale(subtract(BIN.maxMetres, BIN.minMetres), 0.5);
  const wall = BIN_WALL_METRES / 2;
  const rim = BIN.maxMetres[2] / 2;
  const part = (offset: Vec3, half: Vec3, level: number) =>
    `<geom pos="${list(add([x, y, 0], offset))}" size="${list(half)}" ${FIXED} ${grey(level, 0.35)}/>`;
  return [
    part([0, 0, BIN.minMetres[2] - SUNK_METRES], [halfX, halfY, SUNK_METRES], 0.45),
    ...[-1, 1].flatMap((side) => [
      part([side * (halfX + wall), 0, rim], [wall, halfY + 2 * wall, rim], 0.56),
      part([0, side * (halfY + wall), rim], [halfX, wall, rim], 0.56),
    ]),
  ].join("");
}

function cabinet(): string {
  const { wallMetres: wall } = DRAWER;
  const [left, front] = add(DRAWER.outside.minMetres, [0, wall, 0]);
  const [right, back, top] = DRAWER.outside.maxMetres;
  return [
    panel([left, front, top - wall], [right, back, top], 0.52),
    panel([left, front, 0], [left + wall, back, top - wall], 0.52),
    panel([right - wall, front, 0], [right, back, top - wall], 0.52),
    panel([left + wall, back - wall, 0], [right - wall, back, top - wall], 0.52),
  ].join("");
}

function drawer(frictionNewtons: number): string {
  const { wallMetres: wall, inside, outside, handleCentre, handleMetres, travelMetres } = DRAWER;
  const [left, front, floor] = inside.minMetres;
  const [right, back, rim] = inside.maxMetres;
  const [x, y, z] = handleCentre;
  const half = handleMetres / 2;
  return `<body name="${DRAWER_NAME}">
    <inertial pos="${list(lerp(inside.minMetres, inside.maxMetres, 0.5))}" mass="0.4" diaginertia="1e-3 1e-3 1e-3"/>
    <joint type="slide" axis="0 -1 0" range="0 ${travelMetres}" frictionloss="${frictionNewtons}" damping="4"
      solreflimit="0.005 1" solreffriction="0.005 1"/>
    ${panel([left, front, floor - 2 * SUNK_METRES], [right, back, floor], 0.42)}
    ${panel([left - wall, front, 0], [left, back + wall, rim], 0.6)}
    ${panel([right, front, 0], [right + wall, back + wall, rim], 0.6)}
    ${panel([left, back, 0], [right, back + wall, rim], 0.6)}
    ${panel(outside.minMetres, [outside.maxMetres[0], front, outside.maxMetres[2]], 0.6)}
    ${panel([x - 0.005, y + half, z - 0.005], [x + 0.005, front - wall, z + 0.005], 0.35)}
    <geom name="${HANDLE_GEOM}" pos="${list(handleCentre)}" size="${half} ${half} ${half}" ${FIXED} rgba="0.85 0.14 0.85 0.5"/>
  </body>`;
}

/** The parts that belong to the world's own body, and the body that moves. */
export function fixtureXml(fixture: Fixture): { still: string; moving: string } {
  if (fixture.name === DRAWER_NAME) return { still: cabinet(), moving: drawer(fixture.frictionNewtons) };
  return { still: fixture.name === BIN_NAME ? bin() : box(MAT, 'rgba="0.14 0.72 0.2 0.5"'), moving: "" };
}
