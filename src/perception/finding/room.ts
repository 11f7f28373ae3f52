// Whether a thing could stand somewhere in the search area without being seen.
import type { Vec3 } from "../../core/geometry.js";
import type { Cover, Surroundings, Survey } from "../../core/solids.js";
import { isOver } from "./footprints.js";
import { type Grid, KIND } from "./grid.js";
import type { Table } from "./table.js";

const SPOT_METRES = 0.005;
const MAX_SIDE_SPOTS = 300;
/** A thing counts as seen if the camera sees this far up it, and as hidden with this share of its width covered. */
const SEEN_SHARE = 0.7;

/** A spot's byte is an index into this. Of two cameras, the lower counts. */
const COVERS: readonly (Cover | undefined)[] = [undefined, "thing", "place", "arm", "stranger", "noDepth", "outOfView"];

function coverOf(grid: Grid, point: Vec3, { thingsHide, placesHide }: Surroundings): Cover | undefined {
  const sample = grid.towards(point);
  if (sample === undefined) return "outOfView";
  const kind = grid.kinds[sample.at];
  if (kind === KIND.unknown) return "noDepth";
  if (kind === KIND.table || sample.beyondMetres > 0) return undefined;
  if (kind === KIND.arm) return "arm";
  if (kind === KIND.thing) return thingsHide ? "thing" : undefined;
  if (kind === KIND.place) return placesHide ? "place" : undefined;
  return "stranger";
}

/** @param taken whether something is known to stand at a point, so that nothing else can. */
export function roomLeft(
  grid: Grid,
  table: Table,
  around: Surroundings,
  taken: (point: Vec3) => boolean,
  earlier: Uint8Array | undefined,
): Pick<Survey, "room" | "hidden"> {
  const { area, wholeArea, skipped, soughtMetres } = around;
  const [left, near] = area.minMetres;
  const [width, depth] = [area.maxMetres[0] - left, area.maxMetres[1] - near];
  const step = Math.max(SPOT_METRES, Math.max(width, depth) / MAX_SIDE_SPOTS);
  const columns = Math.ceil(width / step);
  const spot = (index: number, height: number): Vec3 => {
    const [x, y] = [left + step * ((index % columns) + 0.5), near + step * (Math.floor(index / columns) + 0.5)];
    return [x, y, table.heightAt([x, y, 0]) + height];
  };
  const room = new Uint8Array(columns * Math.ceil(depth / step)).map((_, index) => {
    const point = spot(index, SEEN_SHARE * soughtMetres);
    const cover = coverOf(grid, point, around);
    const counts = cover !== undefined && !skipped.some((box) => isOver(box, point)) && !taken(point);
    return Math.min(counts ? COVERS.indexOf(cover) : 0, earlier?.[index] ?? COVERS.length);
  });

  // The side of the largest hidden square that ends at each spot.
  const sides = new Uint16Array(room.length);
  let largest = 0;
  for (const [index, byte] of room.entries()) {
    if (byte === 0 || (COVERS[byte] === "outOfView" && !wholeArea)) continue;
    const before = index % columns === 0 ? [0] : [1, columns, columns + 1].map((back) => sides[index - back] ?? 0);
    sides[index] = 1 + Math.min(...before);
    if ((sides[index] as number) > (sides[largest] as number)) largest = index;
  }
  const side = sides[largest] ?? 0;
  const middle = largest - (side >> 1) * (columns + 1);
  const by =
    side >= Math.max(1, Math.floor((SEEN_SHARE * soughtMetres) / step)) ? COVERS[room[middle] ?? 0] : undefined;
  return { room, hidden: by && { by, at: spot(middle, 0) } };
}
