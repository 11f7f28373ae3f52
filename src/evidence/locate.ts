import { add, distance, lerp, scale, type Vec3 } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import type { Thing } from "../core/things.js";
import { medianDepth } from "../perception/masks.js";
import { atHeight, backProject, nearestPoints, pixelsPerMetre, rayThrough, type View } from "../perception/view.js";
import type { Spot } from "./glance.js";
import type { Look } from "./look.js";

export interface Sighting {
  readonly view: View;
  readonly blob: Blob;
}

/** Where a thing's centre is, and how that is known. */
export interface Fix {
  readonly position: Vec3;
  readonly by: "depth" | "two views" | "its height";
  /** See `hiddenShare`. */
  readonly hidden: number;
}

/** By camera. */
export function sightings(look: Look, thing: Thing, views: readonly View[]): Promise<Sighting[][]> {
  return Promise.all(views.map(async (view) => (await look.find(thing, view)).map((blob) => ({ view, blob }))));
}

/** How much of the thing's side is missing from the blob, if it is at this point. What is left has its centre elsewhere. */
export function hiddenShare({ view, blob }: Sighting, thing: Thing, point: Vec3): number {
  const whole = thing.sizeMetres * thing.heightMetres * pixelsPerMetre(view, point) ** 2;
  return Math.max(0, 1 - blob.areaPixels / whole);
}

/** Whether the blob has about the thing's size if it is at this point. Part of it may be hidden. */
export function fits(view: View, blob: Spot, thing: Thing, point: Vec3): boolean {
  const across = Math.sqrt(blob.areaPixels) / pixelsPerMetre(view, point);
  return across > 0.25 * Math.sqrt(thing.sizeMetres * thing.heightMetres) && across < 2 * thing.sizeMetres;
}

/** Where the thing is if it stands on the table. One view cannot show that it does, so this never confirms. */
export function onTable(view: View, blob: Spot, thing: Thing, tableHeight: number): Vec3 | undefined {
  const point = atHeight(rayThrough(view, blob.centroid), tableHeight + thing.heightMetres / 2);
  return point && fits(view, blob, thing, point) ? point : undefined;
}

export function byDepth({ view, blob }: Sighting, thing: Thing): Fix[] {
  const depth = medianDepth(view.frame, blob);
  if (depth === undefined) return [];
  // Depth meets the surface, and the centre lies behind it.
  const behind = scale(rayThrough(view, blob.centroid).direction, 0.4 * Math.min(thing.sizeMetres, thing.heightMetres));
  const position = add(backProject(view, blob.centroid, depth), behind);
  return fits(view, blob, thing, position)
    ? [{ position, by: "depth", hidden: hiddenShare({ view, blob }, thing, position) }]
    : [];
}

function byTwoViews(a: Sighting, b: Sighting, thing: Thing): Fix[] {
  const points = nearestPoints(rayThrough(a.view, a.blob.centroid), rayThrough(b.view, b.blob.centroid));
  if (points === undefined || distance(...points) > 0.5 * thing.sizeMetres) return [];
  const position = lerp(...points, 0.5);
  const hidden = Math.max(hiddenShare(a, thing, position), hiddenShare(b, thing, position));
  return [a, b].every(({ view, blob }) => fits(view, blob, thing, position))
    ? [{ position, by: "two views", hidden }]
    : [];
}

/** Every fix that these sightings give, from the first camera that has depth or else from each pair of cameras. */
export function locate(cameras: readonly (readonly Sighting[])[], thing: Thing): Fix[] {
  const deep = cameras.map((seen) => seen.flatMap((sighting) => byDepth(sighting, thing))).find((f) => f.length > 0);
  if (deep) return deep;
  // A blob that the frame's edge cuts off has its centroid in the wrong place.
  const whole = cameras.flat().filter(({ blob }) => !blob.touchesBorder);
  return whole.flatMap((a, i) => whole.slice(i + 1).flatMap((b) => (a.view === b.view ? [] : byTwoViews(a, b, thing))));
}
