import type { Blob } from "../../core/pixels.js";
import type { Thing } from "../../core/things.js";
import { coverage, type Disc } from "../../perception/masks.js";
import { pixelDistance, pixelsPerMetre, type Shot, type View } from "../../perception/view.js";
import { blobAtHand, blobIn, blobInFingers, gapToHand, handTravel, predict, windowed } from "../in-hand.js";
import { onTable } from "../locate.js";
import {
  type AnyStrip,
  blindness,
  cannotTell,
  type EvidenceSettings,
  type Finding,
  found,
  type Look,
  type Strip,
} from "../look.js";

/** A thing seen this much further from the hand than a held one could be is somewhere else. */
const CLEARLY_AWAY_METRES = 0.015;

/** Whether the blob moved much nearer to where a carried thing would be than to where a left one would. */
function wentWithHand(strip: Strip, from: Blob, to: Blob): boolean {
  const predicted = predict(strip, from.centroid);
  if (predicted === undefined) return false;
  const { ifCarried, ifLeft } = predicted;
  if (pixelDistance(ifCarried, ifLeft) < 3) return false;
  return 2 * pixelDistance(to.centroid, ifCarried) < pixelDistance(to.centroid, ifLeft);
}

/** Under a light of the thing's colour, so has the table, and whatever is held is one blob with it. */
const isBackdrop = (view: View, blob: Blob, { sizeMetres }: Thing): boolean =>
  blob.touchesBorder && Math.sqrt(blob.areaPixels) > 2 * sizeMetres * pixelsPerMetre(view, view.tool.position);

const CHECK_LIGHT = "check the light";

const flooded = (look: Look, { camera }: AnyStrip): Finding =>
  cannotTell(look, `in camera "${camera.name}", much more than the ${look.thing.name} has its colours; ${CHECK_LIGHT}`);

async function see(look: Look, strip: Strip, settings: EvidenceSettings, tableHeight: number): Promise<Finding> {
  const { camera, before, after } = strip;
  const name = `the ${look.thing.name}`;
  const atHand = camera.mount === "wrist" ? blobInFingers : blobAtHand;
  const [from, to] = await Promise.all([atHand(look, before), atHand(look, after)]);
  if (from && to && handTravel(strip) >= settings.liftMetres && wentWithHand(strip, from, to)) {
    if (isBackdrop(before, from, look.thing) || isBackdrop(after, to, look.thing)) return flooded(look, strip);
    return found("supports", after.frame.observedAt, `camera "${camera.name}" sees ${name} go with the hand`);
  }
  const blobs = await look.find(look.thing, after);
  const away = blobs.every((blob) => gapToHand(after, blob, look.thing) > CLEARLY_AWAY_METRES);
  if (away && blobs.some((blob) => onTable(after, blob, look.thing, tableHeight))) {
    return found("refutes", after.frame.observedAt, `camera "${camera.name}" sees ${name} away from the hand`);
  }
  return cannotTell(look, `${name} is not seen to ${blobs.length > 0 ? "go with the hand" : "be anywhere"}`);
}

/** A thing that is left behind shrinks or slides in a wrist camera's picture. A carried one does neither. */
function keptItsPlace(from: Blob, to: Blob): boolean {
  const slid = pixelDistance(from.centroid, to.centroid) / Math.sqrt(from.areaPixels);
  return slid < 0.08 && Math.abs(Math.log(to.areaPixels / from.areaPixels)) < 0.12;
}

/** With no scale to go by, a backdrop is what runs from one edge of the picture to the opposite one. */
const spansPicture = ({ frame }: Shot, { box }: Blob): boolean =>
  box.right - box.left === frame.width - 1 || box.bottom - box.top === frame.height - 1;

/** Fingers come in from the picture's edge, and once they have closed on air they fill the window. */
function mayBeFingers(look: Look, { frame }: Shot, { box }: Blob): boolean {
  const atEdge = box.left === 0 || box.top === 0 || box.right === frame.width - 1 || box.bottom === frame.height - 1;
  return atEdge && look.body().grip !== "holding";
}

/** From a wrist camera with no calibration. */
async function seeBare(look: Look, strip: AnyStrip, window: Disc, settings: EvidenceSettings): Promise<Finding> {
  const { camera, before, after } = strip;
  const name = `the ${look.thing.name}`;
  const [from, to] = await Promise.all([blobIn(look, before, window), blobIn(look, after, window)]);
  if (from && to && handTravel(strip) >= settings.liftMetres && keptItsPlace(from, to)) {
    if (spansPicture(after, to)) return flooded(look, strip);
    if (mayBeFingers(look, after, to)) return cannotTell(look, `what looks like ${name} may be the fingers`);
    return found("supports", after.frame.observedAt, `camera "${camera.name}" sees ${name} go with the hand`);
  }
  const blobs = await look.find(look.thing, after);
  const around = { ...window, radius: 1.5 * window.radius };
  const away = blobs.every((blob) => coverage(after.frame, blob, around) === 0);
  // With no scale to go by, only the window's size tells the thing from a speck of its colour.
  if (away && blobs.some(({ areaPixels }) => areaPixels > window.radius ** 2 / 4)) {
    return found("refutes", after.frame.observedAt, `camera "${camera.name}" sees ${name} away from the hand`);
  }
  return cannotTell(look, `${name} is not seen to ${blobs.length > 0 ? "go with the hand" : "be anywhere"}`);
}

/**
 * Whether what left the table is the named thing. Seeing one go with the hand outweighs seeing one elsewhere, which
 * may be its twin.
 */
export async function identify(look: Look, settings: EvidenceSettings, tableHeight: number): Promise<Finding> {
  const findings = await Promise.all([
    ...look.strips.map((strip) => see(look, strip, settings, tableHeight)),
    ...windowed(look).map(({ strip, window }) => seeBare(look, strip, window, settings)),
  ]);
  return (
    findings.find(({ stance }) => stance === "supports") ??
    findings.find(({ stance }) => stance === "refutes") ??
    findings.find(({ reason }) => reason.endsWith(CHECK_LIGHT)) ??
    findings[0] ??
    cannotTell(look, blindness(look))
  );
}
