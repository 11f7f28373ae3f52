import { distance } from "../../core/geometry.js";
import type { Surroundings } from "../../core/solids.js";
import { matches } from "../pixels/histogram.js";
import { hsvAt } from "../pixels/hsv.js";
import { boxAround } from "./box.js";
import { longestSide } from "./footprints.js";
import type { Grid } from "./grid.js";

/** Samples of a grid. */
export type Group = readonly number[];

const LEAST_SAMPLES = 8;
const LEAST_SIDE_METRES = 0.01;
/** A surface that is seen at a slant has its samples this many times further apart. */
const SLANT = 3;
/** A group may be several things once it is this many times the size of one. */
const TOO_LARGE = 1.35;
/** With less of a group, what has none of the stated colours is print, shade and outline. */
const OTHER_THING_SHARE = 0.3;

export const isSpeck = (grid: Grid, group: Group): boolean =>
  group.length < LEAST_SAMPLES || group.length * grid.spacing(group[0] as number) ** 2 < LEAST_SIDE_METRES ** 2;

/** Samples belong together where they are neighbours both in the picture and in space. */
export function groupsOf(grid: Grid, samples: Group, gapMetres: number): Group[] {
  const waiting = new Uint8Array(grid.kinds.length);
  for (const at of samples) waiting[at] = 1;
  const groups: Group[] = [];
  for (const seed of samples) {
    if (!waiting[seed]) continue;
    waiting[seed] = 0;
    const group = [seed];
    for (const at of group) {
      const [point, gap] = [grid.point(at), Math.max(gapMetres, SLANT * grid.spacing(at))];
      grid.around(at, 2, (other) => {
        if (!waiting[other] || distance(point, grid.point(other)) > gap) return;
        waiting[other] = 0;
        group.push(other);
      });
    }
    groups.push(group);
  }
  return groups;
}

/** Things of one colour in a row, cut at even steps. */
function cutToSize(grid: Grid, group: Group, sizeMetres: number): Group[] {
  const { centre, yaw, halfMetres } = boxAround(grid.points(group));
  const upright = halfMetres[2] > halfMetres[1];
  const length = 2 * halfMetres[upright ? 2 : 1];
  const count = Math.round(length / sizeMetres);
  if (count < 2 || length < 1.7 * sizeMetres) return [group];
  const pieces = Array.from({ length: count }, (): number[] => []);
  for (const at of group) {
    const [x, y, z] = grid.point(at);
    const along = upright ? z - centre[2] : (y - centre[1]) * Math.cos(yaw) - (x - centre[0]) * Math.sin(yaw);
    pieces[Math.min(count - 1, Math.max(0, Math.floor((along / length + 0.5) * count)))]?.push(at);
  }
  return pieces.filter((piece) => !isSpeck(grid, piece));
}

/** Depth cannot part things that touch. Their stated colours and sizes can, where the group is too large to be one. */
export function toldApart(grid: Grid, rgb: Uint8Array, group: Group, { coloured, gapMetres }: Surroundings): Group[] {
  const sizeOf = (some: Group): number => longestSide(boxAround(grid.points(some)));
  const whole = coloured.length > 0 ? sizeOf(group) : 0;
  const left = new Set(group);
  const parts = coloured.flatMap(({ appearance, sizeMetres }) => {
    if (whole < TOO_LARGE * sizeMetres) return [];
    const alike = [...left].filter((at) => matches(appearance, hsvAt(rgb, 3 * grid.pixel(at))));
    const pieces = groupsOf(grid, alike, gapMetres).filter(
      (piece) => !isSpeck(grid, piece) && sizeOf(piece) > 0.6 * sizeMetres,
    );
    for (const at of pieces.flat()) left.delete(at);
    return pieces.flatMap((piece) => cutToSize(grid, piece, sizeMetres));
  });
  const others = left.size > OTHER_THING_SHARE * group.length ? groupsOf(grid, [...left], gapMetres) : [];
  const all = [...parts, ...others.filter((other) => !isSpeck(grid, other))];
  return parts.length > 0 && all.length > 1 ? all : [group];
}
