import type { LookRequest } from "../core/evidence.js";
import type { Camera } from "../core/frames.js";
import type { Blob } from "../core/pixels.js";
import type { Body } from "../core/reflex.js";
import type { CameraFeed, Pulse } from "../perception/camera-feed.js";
import type { Senses } from "../perception/senses.js";
import type { Shot, View } from "../perception/view.js";
import type { Meanings, Stand } from "./meaning.js";

export type Spot = Pick<Blob, "centroid" | "areaPixels">;

/** What a camera can give the witnesses. */
export interface Sight {
  readonly camera: Camera;
  readonly calibrated: boolean;
  readonly hasDepth: boolean;
  /** It is not calibrated, and is judged by its picture alone. Older recordings have no such camera. */
  readonly bare?: boolean | undefined;
  /** Only in a look at a place that is drawn on it: what looked like the thing when the fingers closed. */
  readonly atGrasp?: readonly Spot[] | undefined;
  /** Only in a look at a drawer or a push: what looked like the handle or the thing when the try began. */
  readonly atStart?: readonly Spot[] | undefined;
  /** The cameras have disagreed about where something is, earlier in this task. */
  readonly doubted?: boolean | undefined;
  /** Only in a look at a placement: where lookalikes stood, away from the hand, during the grasp. */
  readonly bystanders?: readonly Stand[] | undefined;
}

/** A calibrated scene camera's `atStart`, with a view to make sense of it by. */
export interface Start {
  readonly view: View;
  readonly spots: readonly Spot[];
}

export interface CameraGlance extends Sight {
  readonly pulse: Pulse;
  /** Those since the fingers moved, oldest first. Each is a `View` if the camera is calibrated. */
  readonly views: readonly Shot[];
}

/** All that was sensed when a look began. The claims follow from it alone, so they can be made again from a recording. */
export interface Glance {
  readonly at: number;
  readonly request: LookRequest;
  readonly body: Body;
  readonly cameras: readonly CameraGlance[];
  readonly meanings?: Meanings | undefined;
}

export const sightOf = ({ camera, calibrated, frames }: CameraFeed): Sight => ({
  camera,
  calibrated,
  hasDepth: frames.some(({ depth }) => depth !== undefined),
  bare: !calibrated && frames.length > 0,
});

export function glanceThrough(senses: Senses, feed: CameraFeed, { since }: LookRequest): CameraGlance {
  const views: Shot[] = [];
  for (const frame of feed.frames.toReversed()) {
    if (frame.observedAt < since.observedAt) break;
    const view = feed.calibrated ? senses.view(feed, frame) : senses.shot(frame);
    if (view === undefined) break;
    views.push(view);
  }
  return { ...sightOf(feed), pulse: feed.pulse, views: views.reverse() };
}
