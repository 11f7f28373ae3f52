import type { Pixels } from "../../core/pixels.js";
import type { Track } from "../../core/progress.js";
import { type Disc, discMask } from "../../perception/masks.js";
import type { Pixel } from "../../perception/view.js";
import { blobAtHand, blobIn, fingerWindow, handTravel, windowed } from "../in-hand.js";
import {
  type AnyStrip,
  acrossCameras,
  cannotTell,
  type EvidenceSettings,
  type Finding,
  found,
  type Look,
  type Strip,
} from "../look.js";
import { motionOf, sortByGeometry, sortByTable, type Tally } from "../tally.js";

const MAX_POINTS = 40;

/** Follows corners within the mask through the strip; with no mask, corners all over the picture. */
export async function trackPoints(
  pixels: Pixels,
  { views, before }: AnyStrip,
  mask: Uint8Array | undefined,
): Promise<Track[]> {
  const spread = mask
    ? { maxPoints: MAX_POINTS, minDistancePixels: 2 }
    : { maxPoints: 3 * MAX_POINTS, minDistancePixels: before.frame.width / 16 };
  const from = await pixels.corners(before.frame, { mask, ...spread });
  const { points, ok } = await pixels.track(
    views.map(({ frame }) => frame),
    from,
  );
  const at = (all: Float32Array, i: number): Pixel => [all[2 * i] ?? 0, all[2 * i + 1] ?? 0];
  return Array.from(ok, (good, i) => ({ from: at(from, i), to: good ? at(points, i) : undefined }));
}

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
      const tracks = await trackPoints(this.pixels, strip, blob.mask);
      look.show(strip, tracks);
      return this.#judge(look, strip, sortByGeometry(strip, tracks), "follow the hand");
    });
  }

  /** Points between the fingers. They count as still only if the rest of the picture is seen to move. */
  inWrist(look: Look): Promise<Finding> {
    const calibrated = (strip: Strip): Promise<Finding> =>
      this.#betweenFingers(look, strip, fingerWindow(look, strip.before), (near) => sortByGeometry(strip, near));
    const bare = windowed(look).map(({ strip, window }) => this.#betweenFingers(look, strip, window, sortByTable));
    return acrossCameras(look, "wrist", calibrated, bare);
  }

  async #betweenFingers(
    look: Look,
    strip: AnyStrip,
    window: Disc | undefined,
    sort: (near: readonly Track[], table: readonly Track[]) => Tally,
  ): Promise<Finding> {
    if (handTravel(strip) < this.settings.liftMetres) return cannotTell(look, "the hand has not moved enough");
    const felt = look.body().grip === "holding" ? window : undefined;
    const mask = (await blobIn(look, strip.before, window))?.mask ?? (felt && discMask(strip.before.frame, felt));
    if (mask === undefined) return cannotTell(look, "nothing is seen between the fingers");
    const [near, everywhere] = await Promise.all([
      trackPoints(this.pixels, strip, mask),
      trackPoints(this.pixels, strip, undefined),
    ]);
    const moving = everywhere.filter((track) => motionOf(track) > 2);
    if (moving.length < this.settings.minTrackedPoints) return cannotTell(look, "the table is not seen to move");
    look.show(strip, near);
    return this.#judge(look, strip, sort(near, moving), "stay between the fingers");
  }

  #judge(look: Look, strip: AnyStrip, { usable, carried, left }: Tally, going: string): Finding {
    const { minTrackedPoints, confirmShare, refuteShare, liftMetres } = this.settings;
    const { after } = strip;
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
