import type { Pixels } from "../../core/pixels.js";
import type { Track } from "../../core/progress.js";
import { discMask } from "../../perception/masks.js";
import { type Pixel, pixelDistance } from "../../perception/view.js";
import { blobAtHand, blobInFingers, fingerWindow, handTravel, predict } from "../in-hand.js";
import {
  acrossCameras,
  cannotTell,
  type EvidenceSettings,
  type Finding,
  found,
  type Look,
  type Strip,
} from "../look.js";

/** Below this much motion in the picture, following and staying behind look alike. */
const MIN_MOTION_PIXELS = 4;
const MAX_POINTS = 40;
/** A point agrees with a prediction within this share of the distance between the two predictions. */
const AGREEMENT = 0.35;

/** Tests whether points on the thing go with the hand, or stay where they were in the world. */
export class Tracks {
  constructor(
    private readonly pixels: Pixels,
    private readonly settings: EvidenceSettings,
  ) {}

  /** Points on the named thing only, since the fingers follow the hand too. */
  inScene(look: Look): Promise<Finding> {
    return acrossCameras(look, "scene", async (strip) => {
      if (handTravel(strip) < this.settings.liftMetres) return cannotTell(look, "the hand has not moved enough");
      const blob = await blobAtHand(look, strip.before);
      if (blob === undefined) return cannotTell(look, `the ${look.thing.name} is not seen at the hand`);
      return this.#judge(look, strip, await this.#track(strip, blob.mask), "follow the hand");
    });
  }

  /** Points between the fingers. They count as still only if the rest of the picture is seen to move. */
  inWrist(look: Look): Promise<Finding> {
    return acrossCameras(look, "wrist", async (strip) => {
      if (handTravel(strip) < this.settings.liftMetres) return cannotTell(look, "the hand has not moved enough");
      const window = look.body().grip === "holding" ? fingerWindow(look, strip.before) : undefined;
      const mask = (await blobInFingers(look, strip.before))?.mask ?? (window && discMask(strip.before.frame, window));
      if (mask === undefined) return cannotTell(look, "nothing is seen between the fingers");
      const [near, everywhere] = await Promise.all([this.#track(strip, mask), this.#track(strip, undefined)]);
      const moving = everywhere.filter(({ from, to }) => to !== undefined && pixelDistance(from, to) > 2);
      if (moving.length < this.settings.minTrackedPoints) return cannotTell(look, "the table is not seen to move");
      return this.#judge(look, strip, near, "stay between the fingers");
    });
  }

  async #track({ views, before }: Strip, mask: Uint8Array | undefined): Promise<Track[]> {
    const spread = mask
      ? { maxPoints: MAX_POINTS, minDistancePixels: 2 }
      : { maxPoints: 3 * MAX_POINTS, minDistancePixels: before.frame.width / 16 };
    const from = await this.pixels.corners(before.frame, { mask, ...spread });
    const { points, ok } = await this.pixels.track(
      views.map(({ frame }) => frame),
      from,
    );
    const at = (all: Float32Array, i: number): Pixel => [all[2 * i] ?? 0, all[2 * i + 1] ?? 0];
    return Array.from(ok, (good, i) => ({ from: at(from, i), to: good ? at(points, i) : undefined }));
  }

  /** Each point is compared with where it would be if carried or if left. */
  #judge(look: Look, strip: Strip, tracks: readonly Track[], going: string): Finding {
    const { minTrackedPoints, confirmShare, refuteShare, liftMetres } = this.settings;
    const { after } = strip;
    look.show(strip, tracks);
    let usable = 0;
    let carried = 0;
    let left = 0;
    for (const { from, to } of tracks) {
      const predicted = predict(strip, from);
      if (to === undefined || predicted === undefined) continue;
      const { ifCarried, ifLeft } = predicted;
      const apart = pixelDistance(ifCarried, ifLeft);
      if (apart < MIN_MOTION_PIXELS) continue;
      usable += 1;
      if (pixelDistance(to, ifCarried) < AGREEMENT * apart) carried += 1;
      if (pixelDistance(to, ifLeft) < AGREEMENT * apart) left += 1;
    }
    const { observedAt } = after.frame;
    if (carried >= Math.max(minTrackedPoints, confirmShare * usable)) {
      const reason = `${carried} of ${usable} points ${going}`;
      // What is dragged along the table goes with the hand too.
      const offSupport = Math.abs(after.tool.position[2] - look.since.tool.position[2]) >= liftMetres / 2;
      return offSupport
        ? found("supports", observedAt, reason)
        : cannotTell(look, `${reason}, but it has not been lifted`);
    }
    if (left >= Math.max(minTrackedPoints, refuteShare * usable)) {
      return found("refutes", observedAt, `${left} of ${usable} points stay behind`);
    }
    return cannotTell(look, `of ${usable} points tracked, ${carried} ${going} and ${left} stay behind`);
  }
}
