import { add, type Box, levelDistance, scale, type Vec3 } from "../core/geometry.js";
import type { Thing } from "../core/things.js";
import { surrounds } from "../perception/masks.js";
import { atHeight, project, rayThrough } from "../perception/view.js";
import { fits, type Sighting } from "./locate.js";
import type { Subject } from "./look.js";

/** How far the point is inside the box; negative outside. Things rest on the floor, so that has its own slack. */
export function inset({ minMetres: low, maxMetres: high }: Box, [x, y, z]: Vec3, slackBelow: number): number {
  return Math.min(x - low[0], high[0] - x, y - low[1], high[1] - y, high[2] - z, z - low[2] + slackBelow);
}

/** The height of what a pushed thing slides on. */
export const floorOf = ({ target }: Subject, tableHeight: number): number =>
  target && "place" in target ? Math.max(tableHeight, target.place.minMetres[2]) : tableHeight;

/** A thing whose centre is known, and the object that it should be in or on. */
export interface Placing {
  readonly kind: "in" | "on";
  readonly thing: Thing;
  readonly position: Vec3;
  readonly base: Thing;
  readonly tableHeight: number;
  readonly marginMetres: number;
}

/** How far the centre is within its place on or in the object; undefined if these sightings of that do not show. */
export function withinObject(placing: Placing, seen: readonly Sighting[]): number | undefined {
  const { thing, position, base, tableHeight, marginMetres } = placing;
  const stacked = placing.kind === "on";
  // How far the thing's underside is above the top of a target that stands on the table.
  const clearance = position[2] - thing.heightMetres / 2 - base.heightMetres - tableHeight;
  const upright = stacked ? clearance + Math.max(0.45 * base.heightMetres, 3 * marginMetres) : -clearance;
  if (stacked && upright < 0) return clearance;

  const height = tableHeight + base.heightMetres / 2 + (stacked ? Math.max(0, clearance) : 0);
  // A thing at rest on top cannot overhang by more than half, so there the bound has room for error.
  const reach = stacked ? 0.5 * base.sizeMetres + 3 * marginMetres : 0.4 * base.sizeMetres;
  const hidden = stacked ? Math.min(1, (thing.sizeMetres / base.sizeMetres) ** 2) : 0;
  const margins = seen.flatMap(({ view, blob }) => {
    const ray = rayThrough(view, blob.centroid);
    const point = atHeight(ray, height);
    if (point === undefined || !fits(view, blob, base, point) || blob.touchesBorder) return [];
    // With its top hidden, what shows of the target is its near side.
    const centre = add(point, scale([ray.direction[0], ray.direction[1], 0], 0.5 * hidden * base.sizeMetres));
    const margin = reach - levelDistance(centre, position);
    // A wide target need not be round, so its outline decides too.
    const beneath = project(view, [position[0], position[1], height]);
    const outside = base.sizeMetres > 1.5 * thing.sizeMetres && !(beneath && surrounds(view.frame, blob, beneath));
    return margin > 0 && outside ? [] : [margin];
  });
  return margins.length === 0 ? undefined : Math.min(Math.max(...margins), upright);
}
