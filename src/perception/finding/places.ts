// A cell file states only a place's inside. Its floor and its walls are measured, so that things against them are kept.
import type { Box, Vec3 } from "../../core/geometry.js";
import { isOver } from "./footprints.js";
import { type Grid, KIND } from "./grid.js";
import { quantile, sorted } from "./points.js";

/** Walls are looked for from this far inside the stated sides to this far outside them. */
const INSIDE_METRES = 0.008;
const WALL_WITHIN_METRES = 0.06;
const STRIP_METRES = 0.004;
const PIECE_METRES = 0.012;
/** A wall runs along at least this share of what is seen of its side. A thing beside a place seldom does. */
const WALL_SHARE = 0.8;
const MIN_PIECES = 3;
const MAX_FLOOR_METRES = 0.012;

interface Wall {
  readonly fromMetres: number;
  readonly toMetres: number;
  readonly topMetres: number;
}

/** One of a place's four sides. */
interface Side {
  /** Negative inside. */
  beyond(point: Vec3): number;
  /** Which piece of the side a point is abreast of, if any. */
  piece(point: Vec3): number | undefined;
}

function sidesOf({ minMetres: low, maxMetres: high }: Box): Side[] {
  return ([0, 1] as const).flatMap((axis) => {
    const other = axis === 0 ? 1 : 0;
    const piece = ({ [other]: along }: Vec3): number | undefined =>
      along >= low[other] && along <= high[other] ? Math.floor((along - low[other]) / PIECE_METRES) : undefined;
    return [
      { piece, beyond: (point: Vec3) => low[axis] - point[axis] },
      { piece, beyond: (point: Vec3) => point[axis] - high[axis] },
    ];
  });
}

/** The innermost run of strips along the side that are raised nearly from end to end. */
function wallAlong(side: Side, grid: Grid, near: readonly number[]): Wall | undefined {
  const strips = Array.from(
    { length: Math.ceil((INSIDE_METRES + WALL_WITHIN_METRES) / STRIP_METRES) },
    () => new Map<number, number>(),
  );
  for (const at of near) {
    const point = grid.point(at);
    const piece = side.piece(point);
    const tops = strips[Math.floor((side.beyond(point) + INSIDE_METRES) / STRIP_METRES)];
    if (piece === undefined || tops === undefined) continue;
    const top = grid.kinds[at] === KIND.table ? Number.NEGATIVE_INFINITY : point[2];
    tops.set(piece, Math.max(top, tops.get(piece) ?? top));
  }
  let wall: Wall | undefined;
  for (const [index, tops] of strips.entries()) {
    const raised = [...tops.values()].filter(Number.isFinite);
    const fromMetres = index * STRIP_METRES - INSIDE_METRES;
    if (raised.length >= Math.max(MIN_PIECES, WALL_SHARE * tops.size)) {
      const topMetres = Math.max(quantile(sorted(raised), 0.3), wall?.topMetres ?? Number.NEGATIVE_INFINITY);
      wall = { fromMetres: wall?.fromMetres ?? fromMetres, toMetres: fromMetres + STRIP_METRES, topMetres };
    } else if (wall && tops.size >= MIN_PIECES) break;
  }
  return wall;
}

/** Marks the samples that are the place itself, and gives the height of its floor. */
export function markPlace(grid: Grid, place: Box, noiseMetres: number): number {
  const near = grid.of(KIND.table, KIND.raised).filter((at) => isOver(place, grid.point(at), WALL_WITHIN_METRES));
  const inside = near.map((at) => grid.point(at)).filter((point) => isOver(place, point, -INSIDE_METRES));
  const lowest = quantile(sorted(inside.map((point) => point[2])), 0.3);
  const floor = lowest < place.minMetres[2] + MAX_FLOOR_METRES ? lowest : place.minMetres[2];
  const sides = sidesOf(place).map((side) => ({ side, wall: wallAlong(side, grid, near) }));
  const slack = Math.max(STRIP_METRES, noiseMetres / 2);
  const isPlace = (point: Vec3): boolean =>
    sides.every(({ side, wall }) => side.beyond(point) <= (wall ? wall.toMetres + slack : WALL_WITHIN_METRES)) &&
    ((point[2] <= floor + 1.5 * noiseMetres && isOver(place, point, slack)) ||
      sides.some(
        ({ side, wall }) =>
          wall && side.beyond(point) >= wall.fromMetres - slack && point[2] <= wall.topMetres + noiseMetres,
      ));
  grid.mark(
    near.filter((at) => grid.kinds[at] === KIND.raised && isPlace(grid.point(at))),
    KIND.place,
  );
  return floor;
}
