import { distance } from "../../core/geometry.js";
import type { Blob } from "../../core/pixels.js";
import type { DrawnPlace } from "../../core/things.js";
import { inPixels } from "../../perception/masks.js";
import { pixelDistance } from "../../perception/view.js";
import type { Spot } from "../glance.js";
import { blindness, cannotTell, type EvidenceSettings, type Finding, found, isSlide, type Look } from "../look.js";

/** A blob with less of the largest newcomer's area is taken for a speck. */
const SPECK_SHARE = 0.25;
/** With no calibration, the thing's own width in the picture is the only ruler. */
const MARGIN_WIDTHS = 0.15;
const REST_WIDTHS = 0.1;
/** The arm may hide part of a thing at either time, which moves its centre. */
const SAME_WIDTHS = 0.5;
/** A pushed thing with less of the area that it had may be behind the hand. */
const WHOLE_SHARE = 0.7;

const widthOf = ({ areaPixels }: Spot): number => Math.sqrt(areaPixels);

/** How far the blob's centre is inside the box, in its own widths; negative outside. */
function insetOf(blob: Blob, { left, top, right, bottom }: Blob["box"]): number {
  const [x, y] = blob.centroid;
  return Math.min(x - left, right - x, y - top, bottom - y) / widthOf(blob);
}

/** One picture cannot tell a thing in its place from one that is held over it, so the fingers must be empty. */
function fingersEmpty({ body, thing }: Look): boolean {
  const { grip } = body();
  return grip === "open" || (grip === "empty" && !thing.thin);
}

/**
 * Geometry for a place that is drawn on a picture: whether the thing is seen at rest within the region. With no scale,
 * only `atGrasp` tells it from a twin that lay there already, or from a bin of its own colour. For a push, that is what
 * was seen when the try began.
 */
export async function judgeDrawn(
  look: Look,
  place: DrawnPlace,
  atGrasp: readonly Spot[],
  settings: EvidenceSettings,
): Promise<Finding> {
  const { thing, effect, since } = look;
  const strip = [...look.strips, ...look.bareStrips].find(({ camera }) => camera.name === place.camera);
  if (strip === undefined) return cannotTell(look, blindness(look, "scene"));
  const { before, after } = strip;
  const { observedAt } = after.frame;
  if (observedAt - before.frame.observedAt < settings.restSeconds)
    return cannotTell(look, "too little time has passed to see it rest");
  const [earlier, now] = await Promise.all([look.find(thing, before), look.find(thing, after)]);
  const newcomers = now.filter((blob) =>
    atGrasp.every((old) => pixelDistance(old.centroid, blob.centroid) > SAME_WIDTHS * widthOf(old)),
  );
  const largest = Math.max(...(newcomers.length > 0 ? newcomers : now).map(({ areaPixels }) => areaPixels));
  const blobs = now.filter(({ areaPixels }) => areaPixels >= SPECK_SHARE * largest);
  if (blobs.length === 0) return cannotTell(look, `the ${thing.name} is not seen`);
  const pushed = isSlide(look);
  if (pushed && !look.earned && !atGrasp.some(({ areaPixels }) => largest >= WHOLE_SHARE * areaPixels))
    return cannotTell(look, `the ${thing.name} is not seen whole, both now and before the push`);
  if (!look.earned && !pushed && distance(after.tool.position, since.tool.position) < settings.withdrawMetres)
    return cannotTell(look, `the hand is still at the ${thing.name}`);
  const rests = (blob: Blob): boolean =>
    earlier.some(({ centroid }) => pixelDistance(centroid, blob.centroid) <= REST_WIDTHS * widthOf(blob));
  if (!blobs.every(rests)) return cannotTell(look, `the ${thing.name} is not yet seen at rest`);

  // Nothing says which of two twins was placed, so all must agree.
  const insets = blobs.map((blob) => insetOf(blob, inPixels(after.frame, place.region)));
  const where = `the ${effect.target}'s region in camera "${place.camera}"`;
  if (insets.every((inset) => inset < -MARGIN_WIDTHS))
    return found("refutes", observedAt, `the ${thing.name} rests outside ${where}`);
  if (!insets.every((inset) => inset > MARGIN_WIDTHS))
    return cannotTell(look, `the ${thing.name} is seen at the edge of ${where}, or both in and out of it`);
  if (newcomers.length === 0)
    return cannotTell(look, `what is seen within ${where} lay there before the ${pushed ? "push" : "grasp"}`);
  return fingersEmpty(look)
    ? found("supports", observedAt, `the ${thing.name} rests within ${where}`)
    : cannotTell(look, `the ${thing.name} is within ${where}, but may be in the fingers`);
}
