import type { Effect } from "../core/effects.js";
import { isDecoded } from "../core/frames.js";
import { distance, norm, turnBetween } from "../core/geometry.js";
import type { Pixels } from "../core/pixels.js";
import { outageOf } from "../perception/camera-feed.js";
import type { Shot } from "../perception/view.js";
import type { CameraGlance } from "./glance.js";
import type { AnyStrip, EvidenceSettings } from "./look.js";

/** A camera's strip, or why it has none. */
export type Cut = AnyStrip<Shot> | string;

const STEP_METRES = 0.003;
const STEP_RADIANS = 0.02;

/** Frames are copied to the worker from the reflex's thread, so those in which the hand has hardly moved stay out. */
function thinned(views: readonly Shot[]): Shot[] {
  const kept: Shot[] = [];
  for (const view of views) {
    const last = kept.at(-1)?.tool;
    const moved =
      last === undefined ||
      distance(last.position, view.tool.position) >= STEP_METRES ||
      norm(turnBetween(last.rotation, view.tool.rotation)) >= STEP_RADIANS;
    if (moved || view === views.at(-1)) kept.push(view);
  }
  return kept;
}

/** Whether the two views span a lift, or for a placement a moment of rest. */
export function spans({ kind }: Effect, before: Shot, after: Shot, settings: EvidenceSettings): boolean {
  return kind === "held"
    ? distance(before.tool.position, after.tool.position) >= settings.liftMetres
    : after.frame.observedAt - before.frame.observedAt >= settings.restSeconds;
}

/** The shortest run of views up to the newest that spans the effect, or why there is none. It reads no pixel. */
export function cutStrip(glance: CameraGlance, effect: Effect, now: number, settings: EvidenceSettings): Cut {
  const { camera, views } = glance;
  const outage = outageOf(camera.name, glance.pulse, now, settings.maxFrameAgeSeconds);
  if (outage !== undefined) return outage;
  if (!(glance.calibrated || glance.bare)) return `camera "${camera.name}" has no calibration`;
  const after = views.at(-1);
  if (after === undefined) return `camera "${camera.name}" has no frame since the fingers moved`;
  const first = views.findLastIndex((view) => spans(effect, view, after, settings));
  const kept = thinned(views.slice(Math.max(first, 0)));
  return { camera, views: kept, before: kept[0] ?? after, after };
}

async function decoded(strip: AnyStrip<Shot>, pixels: Pixels): Promise<AnyStrip> {
  const decode = async (view: Shot) => ({ ...view, frame: await pixels.decode(view.frame) });
  const views = await Promise.all(strip.views.map(decode));
  const [before = await decode(strip.before), after = await decode(strip.after)] = [views[0], views.at(-1)];
  return { ...strip, views, before, after };
}

const isPlainStrip = (strip: AnyStrip<Shot>): strip is AnyStrip => strip.views.every(({ frame }) => isDecoded(frame));

/** The strip with its frames decoded, unless its pictures are black or blocked. */
export async function checkStrip(
  cut: AnyStrip<Shot>,
  pixels: Pixels,
  settings: EvidenceSettings,
): Promise<AnyStrip | string> {
  const strip = isPlainStrip(cut) ? cut : await decoded(cut, pixels);
  const name = `camera "${strip.camera.name}"`;
  const qualities = await Promise.all([strip.before, strip.after].map(({ frame }) => pixels.quality(frame)));
  if (qualities.some(({ brightness }) => brightness < settings.minBrightness)) return `${name} is black`;
  if (qualities.some(({ texturedShare }) => texturedShare < settings.minTexturedShare)) return `${name} is blocked`;
  return strip;
}
