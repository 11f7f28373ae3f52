import type { LookRequest } from "../core/evidence.js";
import type { Frame } from "../core/frames.js";
import type { Recogniser } from "../core/things.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { Spot } from "./glance.js";
import type { Stand } from "./meaning.js";

interface Noted {
  readonly request: LookRequest;
  readonly stands: Stand[];
}

/** Where things were before the hand acted. A glance holds the spots in place of the frame, which is too old for a replay to have. */
export class Baselines {
  readonly #searched = new WeakMap<Frame, Map<string, readonly Spot[]>>();
  readonly #bystanders = new WeakMap<Frame, Map<string, Noted>>();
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

  /** Keeps those of a grasp's first look, since by a later one the thing itself may have been dropped. */
  noteBystanders(feed: CameraFeed, request: LookRequest, name: string, stands: readonly Stand[]): void {
    const grasp = feed.atGraspBefore(request.since.observedAt);
    if (grasp === undefined || request.since.gripperCommand !== "closed") return;
    const known = this.#bystanders.get(grasp) ?? new Map<string, Noted>();
    const noted = known.get(name) ?? { request, stands: [] };
    if (noted.request === request) noted.stands.push(...stands);
    this.#bystanders.set(grasp, known.set(name, noted));
  }

  /** Those of the grasp that came before the request's release. */
  bystanders(feed: CameraFeed, { since }: LookRequest, name: string): readonly Stand[] {
    const grasp = feed.atGraspBefore(since.observedAt);
    return (grasp && this.#bystanders.get(grasp)?.get(name)?.stands) ?? [];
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
