// What has a thing's colours, and stood somewhere else while the fingers closed, is not what they carried.
import { distance } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import type { Thing } from "../core/things.js";
import { distanceToRay, pixelsPerMetre, rayThrough, type View } from "../perception/view.js";
import { GRASP_SLACK_METRES, gapToHand } from "./in-hand.js";
import { byDepth, onTable, type Sighting } from "./locate.js";
import type { Stand } from "./meaning.js";

/** A blob that is this much wider has something else in it. Another camera's view of the same thing differs by less. */
const GROWN = 1.3;

const widthAt = ({ view, blob }: Sighting, position: Stand["position"]): number =>
  Math.sqrt(blob.areaPixels) / pixelsPerMetre(view, position);

/** From a scene camera's view of a grasp. One that is seen alone is the thing, wherever the fingers closed. */
export function bystandersIn(view: View, blobs: readonly Blob[], thing: Thing, tableHeight: number): Stand[] {
  const all = blobs.flatMap((blob) => {
    const [fix] = byDepth({ view, blob }, thing);
    const position = fix?.position ?? onTable(view, blob, thing, tableHeight);
    const away = fix
      ? distance(fix.position, view.tool.position) > thing.sizeMetres / 2 + GRASP_SLACK_METRES
      : gapToHand(view, blob, thing) > 0;
    return position ? [{ away, stand: { position, widthMetres: widthAt({ view, blob }, position) } }] : [];
  });
  // A finger may cut one thing's picture in two.
  const several = all.some((a) => all.some((b) => distance(a.stand.position, b.stand.position) > thing.sizeMetres));
  return all.filter(({ away }) => several && away).map(({ stand }) => stand);
}

/** Whether any camera's sighting is of one of them, still in its place. */
export function isBystander(sighting: Sighting, thing: Thing, bystanders: readonly Stand[]): boolean {
  return bystanders.some(({ position, widthMetres }) => {
    const [fix] = byDepth(sighting, thing);
    const off = fix
      ? distance(fix.position, position)
      : distanceToRay(rayThrough(sighting.view, sighting.blob.centroid), position);
    return off < thing.sizeMetres / 2 && widthAt(sighting, position) < GROWN * widthMetres;
  });
}
