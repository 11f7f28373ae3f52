// What stands on the table besides the cubes. The table's top is the plane z = 0.
import { add, type Box, clamp, type Vec3 } from "../core/geometry.js";

export const BIN_NAME = "bin";
export const MAT_NAME = "green mat";
export const DRAWER_NAME = "drawer";

/** Each scene has one. */
export type Fixture =
  /** A `crowded` bin is to take four cubes. */
  | { readonly name: typeof BIN_NAME | typeof MAT_NAME; readonly crowded?: boolean }
  | { readonly name: typeof DRAWER_NAME; readonly frictionNewtons: number; readonly crowded?: undefined };

/** The bin's inside. */
export const BIN: Box = { minMetres: [0.41, 0.08, 0.003], maxMetres: [0.57, 0.24, 0.03] };
export const BIN_WALL_METRES = 0.006;

/** So thin that a cube slides on to it. */
export const MAT: Box = { minMetres: [0.45, 0.08, 0], maxMetres: [0.55, 0.18, 0.001] };

/** As it is when closed. It opens along -y, across the scene camera's view. */
export const DRAWER = {
  inside: { minMetres: [0.425, 0.12, 0.006], maxMetres: [0.555, 0.26, 0.03] },
  /** The cabinet and the drawer's front. */
  outside: { minMetres: [0.411, 0.114, 0], maxMetres: [0.569, 0.274, 0.06] },
  wallMetres: 0.006,
  travelMetres: 0.12,
  handleCentre: [0.49, 0.08, 0.04],
  handleMetres: 0.03,
} as const;

/** Where a point of the drawer is when the drawer is that far out. */
export const drawnOut = (point: Vec3, metres: number): Vec3 => add(point, [0, -metres, 0]);

/** Seen from above, the distance to a box's nearest side: negative inside it. */
export function outside({ minMetres: [left, near], maxMetres: [right, far] }: Box, [x, y]: Vec3): number {
  const beyond = Math.hypot(x - clamp(x, left, right), y - clamp(y, near, far));
  return beyond > 0 ? beyond : -Math.min(x - left, right - x, y - near, far - y);
}
