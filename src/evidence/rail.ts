import { add, type Box, distance, dot, norm, scale, subtract, type Vec3 } from "../core/geometry.js";
import type { Drawer } from "../core/things.js";
import { nearestPoints, rayThrough, type View } from "../perception/view.js";
import type { Spot } from "./glance.js";
import { byDepth, fits, hiddenShare, type Sighting } from "./locate.js";
import type { EvidenceSettings } from "./look.js";

/** Allows for a tape measure and a camera's calibration. */
const SLACK_METRES = 0.015;

/** How far out one camera sees a drawer. */
export interface Reading {
  readonly outMetres: number;
  /** How far off that may be, where part of the handle is hidden. */
  readonly doubtMetres: number;
  readonly by: "depth" | "two views" | "one view";
}

const axisOf = ({ travel }: Drawer): Vec3 => scale(travel, 1 / norm(travel));
const thicknessOf = ({ handle }: Drawer): number => Math.min(handle.sizeMetres, handle.heightMetres);

export const handleAt = (drawer: Drawer, outMetres: number): Vec3 =>
  add(drawer.closedAt, scale(axisOf(drawer), outMetres));

export function insideAt(drawer: Drawer, outMetres: number): Box {
  const shift = scale(axisOf(drawer), outMetres);
  return { minMetres: add(drawer.inside.minMetres, shift), maxMetres: add(drawer.inside.maxMetres, shift) };
}

/** All that the inside passes through. */
export function sweptBy({ inside, travel: [x, y, z] }: Drawer): Box {
  const corner = (from: Vec3, pick: typeof Math.min): Vec3 => add(from, [pick(0, x), pick(0, y), pick(0, z)]);
  return { minMetres: corner(inside.minMetres, Math.min), maxMetres: corner(inside.maxMetres, Math.max) };
}

/** How far a drawer that is this far out is past the line for open or for closed; negative short of it. */
export function pastLine(drawer: Drawer, open: boolean, outMetres: number, settings: EvidenceSettings): number {
  return open ? outMetres - settings.openShare * norm(drawer.travel) : settings.closedMetres - outMetres;
}

/** Undefined for a point where the handle cannot be. */
function outAt(drawer: Drawer, point: Vec3): number | undefined {
  const out = dot(subtract(point, drawer.closedAt), axisOf(drawer));
  const beyond = Math.max(-out, out - 1.2 * norm(drawer.travel));
  const aside = distance(point, handleAt(drawer, out)) - drawer.handle.sizeMetres / 2;
  return Math.max(beyond, aside) <= SLACK_METRES ? out : undefined;
}

/** Where the line of sight crosses the handle's path, unless it passes wide or looks along it. */
export function outBySight(drawer: Drawer, view: View, spot: Spot): number | undefined {
  const path = { origin: handleAt(drawer, -1), direction: axisOf(drawer) };
  const [point] = nearestPoints(rayThrough(view, spot.centroid), path) ?? [];
  return point && fits(view, spot, drawer.handle, point) ? outAt(drawer, point) : undefined;
}

function readingOf(drawer: Drawer, sighting: Sighting): Reading[] {
  const { view, blob } = sighting;
  const [fix] = byDepth(sighting, drawer.handle);
  const outMetres = fix ? outAt(drawer, fix.position) : outBySight(drawer, view, blob);
  if (outMetres === undefined || blob.touchesBorder) return [];
  const hidden = hiddenShare(sighting, drawer.handle, handleAt(drawer, outMetres));
  // The more nearly a camera looks along the path, the further along it a shifted centre seems.
  const across = Math.sqrt(1 - dot(rayThrough(view, blob.centroid).direction, axisOf(drawer)) ** 2);
  const doubtMetres = (hidden * thicknessOf(drawer)) / (fix ? 1 : across);
  return [{ outMetres, doubtMetres, by: fix ? "depth" : "one view" }];
}

/** The best reading from these sightings of the handle, which are by camera; or why there is none. */
export function readDrawer(drawer: Drawer, cameras: readonly (readonly Sighting[])[]): Reading | string {
  const byCamera = cameras.map((seen) => seen.flatMap((sighting) => readingOf(drawer, sighting)));
  const all = byCamera.flat().sort((a, b) => a.doubtMetres - b.doubtMetres);
  const [best] = all;
  if (best === undefined) return `the ${drawer.handle.name} is not seen on its path`;
  if (all.some(({ outMetres }) => Math.abs(outMetres - best.outMetres) > thicknessOf(drawer) + SLACK_METRES))
    return `what looks like the ${drawer.handle.name} is seen at two places on its path`;
  if (best.by === "depth" || byCamera.filter((readings) => readings.length > 0).length < 2) return best;
  return { ...best, by: "two views" };
}
