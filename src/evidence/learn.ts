import type { Frame } from "../core/frames.js";
import { add, scale } from "../core/geometry.js";
import { type Located, type OrientedBox, topOf } from "../core/grounding.js";
import type { Blob, Pixels } from "../core/pixels.js";
import { appearanceIn } from "../perception/appearance.js";
import { medianDepth } from "../perception/masks.js";
import { backProject, pixelsPerMetre, rayThrough, type View } from "../perception/view.js";
import type { Meaning, Stand } from "./meaning.js";

/** As shares of the thing's own area: a blob that is larger has a neighbour in it, or else the table. */
const TOUCHING_SHARE = 1.4;
const LOST_SHARE = 4;
/** The witnesses take a smaller blob for a speck. */
const SPECK_SHARE = 0.06;

const holds = ({ box }: Blob, { centroid: [x, y] }: Blob): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

const covers = ({ width }: Frame, { mask }: Blob, { centroid: [x, y] }: Blob): boolean =>
  mask[Math.round(y) * width + Math.round(x)] === 1;

/** Whether a blob of some colours is a part of the thing, or has the thing in it. */
export const shows = ({ frame, blob: outline }: Located, blob: Blob): boolean =>
  holds(outline, blob) || covers(frame, blob, outline);

function standOf(view: View, blob: Blob, { halfMetres }: OrientedBox): Stand | undefined {
  const depth = medianDepth(view.frame, blob);
  if (depth === undefined) return undefined;
  // Depth meets the surface, and the centre lies behind it.
  const behind = scale(rayThrough(view, blob.centroid).direction, 0.8 * Math.min(...halfMetres));
  const position = add(backProject(view, blob.centroid, depth), behind);
  return { position, widthMetres: Math.sqrt(blob.areaPixels) / pixelsPerMetre(view, position) };
}

/**
 * What the witnesses need in order to follow a thing that has been found, or why they could not.
 * @param view that of the thing's frame.
 * @param equals others in that frame that the name fits as well.
 */
export async function learn(
  pixels: Pixels,
  view: View,
  thing: Located,
  equals: readonly Located[],
): Promise<Meaning | string> {
  const { box, blob: outline } = thing;
  const appearance = appearanceIn(view.frame, outline);
  const blobs = (await pixels.segment(view.frame, appearance)).filter(
    ({ areaPixels }) => areaPixels >= SPECK_SHARE * outline.areaPixels,
  );
  const own = blobs.find((blob) => shows(thing, blob));
  if (own === undefined || own.areaPixels > LOST_SHARE * outline.areaPixels)
    return "Its colours do not set it apart from what is around it, so it could not be followed. Put it on a surface of another colour.";

  const whole = ({ box: { centre }, blob }: Located): Stand => ({
    position: centre,
    widthMetres: Math.sqrt(blob.areaPixels) / pixelsPerMetre(view, centre),
  });
  const touching = own.areaPixels > TOUCHING_SHARE * outline.areaPixels;
  const stand = (touching ? undefined : standOf(view, own, box)) ?? whole(thing);
  // What is above both the thing and the hand is the arm.
  const ceiling = Math.max(topOf(box), view.tool.position[2]);
  const lookalikes = blobs
    .filter((blob) => blob.areaPixels < LOST_SHARE * outline.areaPixels)
    .filter((blob) => ![thing, ...equals].some((located) => shows(located, blob)))
    .flatMap((blob) => standOf(view, blob, box) ?? [])
    .filter(({ position }) => position[2] < ceiling)
    // One that was partly hidden may show whole from elsewhere.
    .map(({ position, widthMetres }) => ({ position, widthMetres: Math.max(widthMetres, stand.widthMetres) }));
  const twins = equals.filter((equal) => blobs.some((blob) => shows(equal, blob)));
  const alone = lookalikes.length === 0 && !touching;
  return { box, appearance, stands: [stand, ...twins.map(whole)], lookalikes, alone };
}
