import { distance, invert, transform } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import type { Thing } from "../core/things.js";
import { coverage, type Disc, inPixels } from "../perception/masks.js";
import {
  backProject,
  depthOf,
  distanceToRay,
  type Pixel,
  pixelsPerMetre,
  project,
  rayThrough,
  type Shot,
  type View,
} from "../perception/view.js";
import type { AnyStrip, Look, Strip } from "./look.js";

/** Allows for an off-centre grasp and a camera's calibration. */
export const GRASP_SLACK_METRES = 0.02;

export const handTravel = ({ before, after }: AnyStrip): number => distance(before.tool.position, after.tool.position);

/** Where a point that starts at the tool's depth ends up in the picture; undefined behind the camera. */
export function predict({ before, after }: Strip, from: Pixel): { ifCarried: Pixel; ifLeft: Pixel } | undefined {
  const point = backProject(before, from, depthOf(before, before.tool.position));
  const ifCarried = project(after, transform(after.tool, transform(invert(before.tool), point)));
  const ifLeft = project(after, point);
  return ifCarried && ifLeft && { ifCarried, ifLeft };
}

/** How far the blob's line of sight passes from the tool, beyond what holding the thing would explain. */
export function gapToHand(view: View, blob: Blob, thing: Thing): number {
  return distanceToRay(rayThrough(view, blob.centroid), view.tool.position) - thing.sizeMetres / 2 - GRASP_SLACK_METRES;
}

/** The largest blob that a scene camera sees at the hand. */
export async function blobAtHand(look: Look, view: View): Promise<Blob | undefined> {
  return (await look.find(look.thing, view)).find((blob) => gapToHand(view, blob, look.thing) <= 0);
}

/** Where a wrist camera sees between the fingers; small enough to keep the fingers themselves out. */
export function fingerWindow(look: Look, view: View): Disc | undefined {
  const centre = project(view, view.tool.position);
  const { grip, openingMetres } = look.body();
  const width = grip === "holding" && openingMetres !== undefined ? openingMetres : look.thing.sizeMetres;
  return centre && { centre, radius: 0.35 * width * pixelsPerMetre(view, view.tool.position) };
}

/** The same for a camera with no calibration: the disc that fits in the region that the user drew. */
function drawnWindow({ camera: { betweenFingers }, after }: AnyStrip): Disc | undefined {
  if (betweenFingers === undefined) return undefined;
  const { left, top, right, bottom } = inPixels(after.frame, betweenFingers);
  return { centre: [(left + right) / 2, (top + bottom) / 2], radius: Math.min(right - left, bottom - top) / 2 };
}

/** The blob that fills much of the window. */
export async function blobIn(look: Look, shot: Shot, window: Disc | undefined): Promise<Blob | undefined> {
  return window && (await look.find(look.thing, shot)).find((blob) => coverage(shot.frame, blob, window) >= 0.35);
}

export const blobInFingers = (look: Look, view: View): Promise<Blob | undefined> =>
  blobIn(look, view, fingerWindow(look, view));

/** The uncalibrated wrist cameras that have a window. */
export const windowed = ({ bareStrips }: Look): { strip: AnyStrip; window: Disc }[] =>
  bareStrips.flatMap((strip) => {
    const window = drawnWindow(strip);
    return window ? [{ strip, window }] : [];
  });
