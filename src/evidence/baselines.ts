import type { LookRequest } from "../core/evidence.js";
import type { Frame } from "../core/frames.js";
import type { Recogniser } from "../core/things.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { Spot } from "./glance.js";

/** Where things were before the hand acted. A glance holds the spots in place of the frame, which is too old for a replay to have. */
export class Baselines {
  readonly #searched = new WeakMap<Frame, Map<string, readonly Spot[]>>();
  #start: { readonly at: number; readonly frames: readonly Frame[] } | undefined;

  /** What each scene camera saw as the try began. A try outlasts a feed's memory, so ask early. */
  framesAtStart(feeds: readonly CameraFeed[], { since, earned }: LookRequest): readonly Frame[] {
    if (earned) return [];
    const at = since.observedAt;
    if (this.#start?.at !== at) {
      const scene = feeds.filter(({ camera }) => camera.mount === "scene");
      const shown = ({ frames, maxAgeSeconds }: CameraFeed): Frame[] =>
        frames.filter(({ observedAt }) => observedAt <= at && observedAt >= at - maxAgeSeconds).slice(-1);
      this.#start = { at, frames: scene.flatMap(shown) };
    }
    return this.#start.frames;
  }

  /** Undefined if the frame is damaged. */
  async spotsIn(frame: Frame, name: string, find: Recogniser["find"]): Promise<readonly Spot[] | undefined> {
    const known = this.#searched.get(frame) ?? new Map<string, readonly Spot[]>();
    this.#searched.set(frame, known);
    try {
      const spots =
        known.get(name) ?? (await find(name, frame)).map(({ centroid, areaPixels }) => ({ centroid, areaPixels }));
      known.set(name, spots);
      return spots;
    } catch {
      return undefined;
    }
  }
}
