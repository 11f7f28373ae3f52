// Things that the cameras see and the physics does not have.
import { add, clamp, fromAxisAngle, lerp, rotate, scale, subtract, type Vec3 } from "../../core/geometry.js";
import type { Random } from "../../core/random.js";
import { BIN, BIN_NAME, DRAWER, DRAWER_NAME, drawnOut, type Fixture, MAT } from "../fixtures.js";
import type { Shape } from "../render/faces.js";
import type { Piece } from "../render/renderer.js";
import { across, type Scene } from "../scenes.js";
import type { World } from "../world.js";

function prop(kind: Shape["kind"], size: Vec3, rgb: Vec3, texture: number, origin: Vec3, yaw = 0): Piece {
  const back = fromAxisAngle([0, 0, -yaw]);
  const rows = [rotate(back, [1, 0, 0]), rotate(back, [0, 1, 0]), rotate(back, [0, 0, 1])] as const;
  return { shape: { id: 0, kind, size, rgb, texture, fixed: false }, placement: { origin, rows } };
}

/** Clear of where the stand-ins put the first cube. */
function inTarget(fixture: Fixture["name"], random: Random): Vec3 {
  const [side, end] = [random.pick([-1, 1]), random.pick([-1, 1])];
  if (fixture === DRAWER_NAME) return [DRAWER.handleCentre[0] + side * 0.045, DRAWER.inside.minMetres[1] + 0.03, 0.006];
  const { minMetres, maxMetres } = fixture === BIN_NAME ? BIN : MAT;
  const [x, y] = lerp(minMetres, maxMetres, 0.5);
  return fixture === BIN_NAME ? [x + side * 0.05, y + end * 0.055, 0.003] : [x + side * 0.035, y + 0.035, 0.001];
}

/** Two pots of the red cube's colour and about its size: one in the bin or the drawer or on the mat, one on the table. */
export function lookAlikes({ cubes, fixture }: Scene, world: World, random: Random): () => Piece[] {
  const rgb = cubes[0]?.rgb ?? [1, 0, 0];
  const pot = (): ((foot: Vec3) => Piece) => {
    const [radius, half] = [random.between(0.014, 0.02), random.between(0.012, 0.02)];
    return (foot) => prop("cylinder", [radius, half, 0], rgb, 0.5, add(foot, [0, 0, half]));
  };
  const [placed, loose, target] = [pot(), pot(), inTarget(fixture.name, random)];
  const spot = (): Vec3 => [random.between(0.34, 0.66), random.between(-0.22, -0.01), 0];
  let table = spot();
  while (cubes.some(({ position }) => across(position, table) < 0.055)) table = spot();
  return () => [placed(drawnOut(target, world.drawer()?.outMetres ?? 0)), loose(table)];
}

const SKINS: readonly Vec3[] = [
  [0.95, 0.76, 0.66],
  [0.88, 0.55, 0.45],
  [0.74, 0.5, 0.33],
  [0.42, 0.24, 0.17],
];
/** Two are the colours of things in the cell. */
const SLEEVES: readonly Vec3[] = [
  [0.75, 0.12, 0.12],
  [0.15, 0.25, 0.7],
  [0.3, 0.3, 0.3],
];
const REACH_METRES = 0.4;
const REACH_SECONDS = 0.4;
/** Below this the tool is at work on something. */
const LOW_METRES = 0.05;

/** A person reaches in whenever a look is due: as the fingers close or open, or the tool rises from the table. */
export function passingHand(world: World, camera: Vec3, random: Random): (now: number) => Piece[] {
  const [skin, sleeve] = [random.pick(SKINS), random.pick(SLEEVES)];
  let was = { closing: false, low: false };
  let pass: { from: number; until: number; palm: Vec3; yaw: number } | undefined;
  return (now) => {
    const tool = world.tool().position;
    const is = { closing: world.closing(), low: tool[2] < LOW_METRES };
    const due = is.closing !== was.closing || (was.low && !is.low);
    was = is;
    if (due && now >= (pass?.until ?? 0)) {
      // On or near the scene camera's line of sight, and low enough for the wrist camera to see it too.
      const toCamera = subtract(camera, tool);
      const aside: Vec3 = [random.between(-0.03, 0.03), random.between(-0.05, 0.05), 0];
      const palm = add(add(tool, aside), scale(toCamera, random.between(0.03, 0.12) / toCamera[2]));
      pass = { from: now, until: now + random.between(1.2, 3), palm, yaw: random.between(-1.6, 1.6) };
    }
    if (pass === undefined || now >= pass.until) return [];
    const { from, until, palm, yaw } = pass;
    const out = REACH_METRES * (1 - clamp(Math.min(now - from, until - now) / REACH_SECONDS, 0, 1));
    const part = (size: Vec3, rgb: Vec3, along: number, aside = 0): Piece =>
      prop("box", size, rgb, 0.15, add(palm, rotate(fromAxisAngle([0, 0, yaw]), [along + out, aside, 0])), yaw);
    return [
      ...[-0.033, -0.011, 0.011, 0.033].map((aside) => part([0.04, 0.008, 0.008], skin, -0.085, aside)),
      part([0.045, 0.042, 0.012], skin, 0),
      part([0.03, 0.028, 0.018], skin, 0.075),
      part([0.15, 0.036, 0.028], sleeve, 0.255),
    ];
  };
}
