// In a deep bin a can shows only its lid, which has none of its colours. Depth still shows it standing there.
import { add, type Box, scale, type Vec3 } from "../core/geometry.js";
import type { Thing } from "../core/things.js";
import { backProject, project, type View } from "../perception/view.js";
import type { Fix } from "./locate.js";

/** Across the thing's longest side. It bounds the work, which is done beside the reflex. */
const CELLS = 12;
const LEAST_CELLS = 5;
/** How far the top may be from where the place's floor puts it. A real floor is more often above the stated one. */
const BELOW_METRES = 0.01;
const ABOVE_METRES = 0.03;
/** A lid has a rim. */
const FLAT_METRES = 0.011;
/** The share of its edge at which the top must drop away. A slope or a ledge has a rise on one side. */
const FREE_SHARE = 0.75;

type Cell = readonly [column: number, row: number];

const around = ([i, j]: Cell, cells = 1): Cell[] => [
  [i + cells, j],
  [i - cells, j],
  [i, j + cells],
  [i, j - cells],
];

/** The height of what the camera sees on its line through the point; NaN where it has no depth. */
function heightThrough(view: View, point: Vec3): number {
  const { depth, width, height } = view.frame;
  const [x = -1, y = -1] = project(view, point)?.map(Math.round) ?? [];
  const metres = depth && x >= 0 && x < width && y >= 0 && y < height ? (depth.data[y * width + x] ?? 0) : 0;
  return depth && metres > 0 ? backProject(view, [x, y], metres * depth.metresPerUnit)[2] : Number.NaN;
}

/** The level patch round the seed, unless it is wider than the thing or does not stand free. */
function patchAt(seed: Cell, riseAt: (cell: Cell) => number): Cell[] | undefined {
  const patch = [seed];
  const met = new Set([`${seed}`]);
  const edge: number[] = [];
  for (const cell of patch) {
    for (const next of around(cell).filter((each) => !met.has(`${each}`))) {
      met.add(`${next}`);
      const rise = riseAt(next);
      if (Math.abs(rise) < FLAT_METRES) patch.push(next);
      else edge.push(rise);
    }
    if (patch.length > 1.2 * CELLS ** 2 || Math.hypot(cell[0] - seed[0], cell[1] - seed[1]) > CELLS) return undefined;
  }
  const free = edge.filter((rise) => rise < 0).length >= FREE_SHARE * edge.length;
  return free && patch.length >= LEAST_CELLS ? patch : undefined;
}

/** Something of the thing's height, and no wider, that stands free on the place's floor beneath the point. */
export function uprightBeneath(view: View, thing: Thing, place: Box, [x, y]: Vec3): Fix[] {
  const step = thing.sizeMetres / CELLS;
  const expected = place.minMetres[2] + thing.heightMetres;
  const pointOf = ([i, j]: Cell, z: number): Vec3 => [x + i * step, y + j * step, z];
  const middle: Cell = [0, 0];
  for (const seed of [middle, ...around(middle, 2), ...around(middle, 4)]) {
    const top = heightThrough(view, pointOf(seed, expected));
    if (!(top > expected - BELOW_METRES && top < expected + ABOVE_METRES)) continue;
    const patch = patchAt(seed, (cell) => heightThrough(view, pointOf(cell, top)) - top);
    if (patch === undefined) return [];
    const centres = patch.map((cell) => pointOf(cell, top - thing.heightMetres / 2));
    return [{ position: scale(centres.reduce(add), 1 / patch.length), by: "its height", hidden: 0 }];
  }
  return [];
}
