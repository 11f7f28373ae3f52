import { cross, dot, type Vec3 } from "../../core/geometry.js";
import type { Surroundings } from "../../core/solids.js";
import { isOver } from "./footprints.js";
import { type Grid, KIND } from "./grid.js";
import { quantile, sorted, thinned } from "./points.js";

/** How far calibration may put the table from its stated height. */
export const TABLE_WITHIN_METRES = 0.03;
const MAX_SAMPLES = 4000;
const MIN_SAMPLES = 50;
/** Of the points within the bounds. With less, the largest level surface may be a thing's top. */
const MIN_SHARE = 0.1;
const MAX_SLOPE = 0.08;
const SIGMAS = 4;

export interface Table {
  heightAt(point: Vec3): number;
  /** Points that are higher above it than this are no noise. */
  readonly noiseMetres: number;
}

/** By least squares. Undefined for points along one line, or a plane too steep for a table. */
function planeThrough(points: readonly Vec3[]): Table["heightAt"] | undefined {
  const sum = (of: (point: Vec3) => number): Vec3 => {
    const weighted = (by: (point: Vec3) => number): number => points.reduce((all, p) => all + of(p) * by(p), 0);
    return [weighted((p) => p[0]), weighted((p) => p[1]), weighted(() => 1)];
  };
  const [xs, ys, ones, zs] = [sum((p) => p[0]), sum((p) => p[1]), sum(() => 1), sum((p) => p[2])];
  const solved = (a: Vec3, b: Vec3): number => dot(zs, cross(a, b)) / dot(xs, cross(ys, ones));
  const [alongX, alongY, atBase] = [solved(ys, ones), solved(ones, xs), solved(xs, ys)];
  return Math.hypot(alongX, alongY) < MAX_SLOPE ? (point) => alongX * point[0] + alongY * point[1] + atBase : undefined;
}

/** The plane as this camera sees it, so that a few millimetres of bad calibration raise nothing out of the table. */
export function findTable(grid: Grid, { tableHeightMetres, bounds }: Surroundings): Table | undefined {
  const within = thinned(grid.of(KIND.table), 4 * MAX_SAMPLES)
    .map((at) => grid.point(at))
    .filter((point) => isOver(bounds, point));
  const level = within.filter((point) => Math.abs(point[2] - tableHeightMetres) < TABLE_WITHIN_METRES);
  if (level.length < Math.max(MIN_SAMPLES, MIN_SHARE * within.length)) return undefined;
  const near = thinned(level, MAX_SAMPLES);
  const spreadAbout = (plane: Table["heightAt"]): number =>
    1.48 * quantile(sorted(near.map((point) => Math.abs(point[2] - plane(point)))), 0.5);
  const median = quantile(sorted(near.map((point) => point[2])), 0.5);
  let heightAt: Table["heightAt"] = () => median;
  for (let round = 0; round < 4; round++) {
    const limit = Math.max(0.001, 2.5 * spreadAbout(heightAt));
    heightAt = planeThrough(near.filter((point) => Math.abs(point[2] - heightAt(point)) <= limit)) ?? heightAt;
  }
  return { heightAt, noiseMetres: SIGMAS * spreadAbout(heightAt) };
}
