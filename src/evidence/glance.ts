import type { LookRequest } from "../core/evidence.js";
import type { Camera } from "../core/frames.js";
import type { Body } from "../core/reflex.js";
import type { CameraFeed, Pulse } from "../perception/camera-feed.js";
import type { Senses } from "../perception/senses.js";
import type { View } from "../perception/view.js";

/** What a camera can give the witnesses. */
export interface Sight {
  readonly camera: Camera;
  readonly calibrated: boolean;
  readonly hasDepth: boolean;
}

export interface CameraGlance extends Sight {
  readonly pulse: Pulse;
  /** Those since the fingers moved, oldest first. */
  readonly views: readonly View[];
}

/** All that was sensed when a look began. The claims follow from it alone, so they can be made again from a recording. */
export interface Glance {
  readonly at: number;
  readonly request: LookRequest;
  readonly body: Body;
  readonly cameras: readonly CameraGlance[];
}

export const sightOf = ({ camera, calibrated, frames }: CameraFeed): Sight => ({
  camera,
  calibrated,
  hasDepth: frames.some(({ depth }) => depth !== undefined),
});

export function glanceThrough(senses: Senses, feed: CameraFeed, { since }: LookRequest): CameraGlance {
  const views: View[] = [];
  for (const frame of feed.frames.toReversed()) {
    const view = frame.observedAt >= since.observedAt ? senses.view(feed, frame) : undefined;
    if (view === undefined) break;
    views.push(view);
  }
  return { ...sightOf(feed), pulse: feed.pulse, views: views.reverse() };
}
