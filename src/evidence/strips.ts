import type { LookRequest } from "../core/evidence.js";
import { distance, norm, turnBetween } from "../core/geometry.js";
import type { Pixels } from "../core/pixels.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { Senses } from "../perception/senses.js";
import type { View } from "../perception/view.js";
import type { EvidenceSettings, Strip } from "./look.js";

const STEP_METRES = 0.003;
const STEP_RADIANS = 0.02;

/** Frames are copied to the worker from the reflex's thread, so those in which the hand has hardly moved stay out. */
function thinned(views: readonly View[]): View[] {
  const kept: View[] = [];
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

/** Cuts each camera's recent frames to those that bear on a look. */
export class Strips {
  constructor(
    private readonly senses: Senses,
    private readonly pixels: Pixels,
    private readonly settings: EvidenceSettings,
  ) {}

  /** The shortest run up to the newest frame that spans a lift, or for a placement a moment of rest. */
  views(feed: CameraFeed, { effect, since }: LookRequest): View[] {
    const views: View[] = [];
    for (const frame of feed.frames.toReversed()) {
      const view = frame.observedAt >= since.observedAt ? this.senses.view(feed, frame) : undefined;
      if (view === undefined) break;
      views.push(view);
      if (this.spans(effect.kind === "held", view, views[0] ?? view)) break;
    }
    return views.reverse();
  }

  spans(lift: boolean, before: View, after: View): boolean {
    return lift
      ? distance(before.tool.position, after.tool.position) >= this.settings.liftMetres
      : after.frame.observedAt - before.frame.observedAt >= this.settings.restSeconds;
  }

  /** The strip, or why this camera has none: stale, frozen, uncalibrated, black or blocked. */
  async cut(feed: CameraFeed, request: LookRequest, now: number): Promise<Strip | string> {
    const { camera } = feed;
    const name = `camera "${camera.name}"`;
    const outage = feed.outage(now);
    if (outage !== undefined) return outage;
    if (!feed.calibrated) return `${name} has no calibration`;
    const views = this.views(feed, request);
    const before = views[0];
    const after = views.at(-1);
    if (before === undefined || after === undefined) return `${name} has no frame since the fingers moved`;
    const qualities = await Promise.all([before, after].map(({ frame }) => this.pixels.quality(frame)));
    if (qualities.some(({ brightness }) => brightness < this.settings.minBrightness)) return `${name} is black`;
    if (qualities.some(({ texturedShare }) => texturedShare < this.settings.minTexturedShare))
      return `${name} is blocked`;
    return { camera, views: thinned(views), before, after };
  }
}
