import { add, cross, scale, type Vec3 } from "../../core/geometry.js";

export interface Shape {
  readonly id: number;
  readonly kind: "box" | "cylinder";
  /** A box's half sizes, or a cylinder's radius and half length. */
  readonly size: Vec3;
  readonly rgb: Vec3;
  /** How far the texture darkens the colour, from 0 to 1. */
  readonly texture: number;
  readonly fixed: boolean;
}

/** A rectangle, seen only from the side to which `normal` points. `u` and `v` are unit vectors along its edges. */
export interface Face {
  readonly centre: Vec3;
  readonly normal: Vec3;
  readonly u: Vec3;
  readonly v: Vec3;
  readonly halfU: number;
  readonly halfV: number;
}

const X: Vec3 = [1, 0, 0];
const Y: Vec3 = [0, 1, 0];
const Z: Vec3 = [0, 0, 1];
const CYLINDER_SIDES = 12;

/** Two faces that look away from each other. */
function opposite(normal: Vec3, reach: number, u: Vec3, halfU: number, halfV: number): Face[] {
  const v = cross(normal, u);
  return [1, -1].map((side) => ({
    centre: scale(normal, side * reach),
    normal: scale(normal, side),
    u,
    v,
    halfU,
    halfV,
  }));
}

/** The shape's surface in its own frame. A cylinder becomes a prism, whose caps are overlapping rectangles. */
export function facesOf({ kind, size: [a, b, c] }: Shape): Face[] {
  if (kind === "box") return [...opposite(X, a, Y, b, c), ...opposite(Y, b, Z, c, a), ...opposite(Z, c, X, a, b)];
  const halfSide = a * Math.tan(Math.PI / CYLINDER_SIDES);
  return Array.from({ length: CYLINDER_SIDES / 2 }, (_, side) => {
    const angle = (2 * Math.PI * side) / CYLINDER_SIDES;
    const outward = add(scale(X, Math.cos(angle)), scale(Y, Math.sin(angle)));
    return [...opposite(outward, a, Z, b, halfSide), ...opposite(Z, b, outward, a, halfSide)];
  }).flat();
}
