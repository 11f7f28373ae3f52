import type { Track } from "../core/progress.js";
import { pixelDistance } from "../perception/view.js";
import { predict } from "./in-hand.js";
import type { Strip } from "./look.js";

/** Of the tracked points that could tell, how many went with the hand and how many stayed behind. */
export interface Tally {
  readonly usable: number;
  readonly carried: number;
  readonly left: number;
}

/** Below this much motion in the picture, following and staying behind look alike. */
const MIN_MOTION_PIXELS = 4;
/** A point agrees with a prediction within this share of the distance between the two predictions. */
const AGREEMENT = 0.35;
/** Shares of the table's motion in a wrist camera's picture. */
const STILL_SHARE = 0.15;
const MOVED_SHARE = 0.5;
/** How much the points on a carried thing may draw together or apart. */
const MAX_ZOOM = 0.04;

/** NaN for a point that was lost. */
export const motionOf = ({ from, to }: Track): number => (to ? pixelDistance(from, to) : Number.NaN);

/** Each point is compared with where it would be if carried or if left. */
export function sortByGeometry(strip: Strip, tracks: readonly Track[]): Tally {
  const tally = { usable: 0, carried: 0, left: 0 };
  for (const { from, to } of tracks) {
    const predicted = predict(strip, from);
    if (to === undefined || predicted === undefined) continue;
    const { ifCarried, ifLeft } = predicted;
    const apart = pixelDistance(ifCarried, ifLeft);
    if (apart < MIN_MOTION_PIXELS) continue;
    tally.usable += 1;
    if (pixelDistance(to, ifCarried) < AGREEMENT * apart) tally.carried += 1;
    if (pixelDistance(to, ifLeft) < AGREEMENT * apart) tally.left += 1;
  }
  return tally;
}

/** Where the camera backs straight away from a thing, its points hardly move, but they do draw together. */
function zoomed(tracks: readonly Track[]): boolean {
  let [before, after] = [0, 0];
  for (const a of tracks) {
    for (const b of tracks) {
      before += pixelDistance(a.from, b.from);
      after += pixelDistance(a.to ?? a.from, b.to ?? b.from);
    }
  }
  return Math.abs(after - before) > MAX_ZOOM * before;
}

/** For a wrist camera with no calibration, where the table's own motion in the picture is the measure. */
export function sortByTable(tracks: readonly Track[], table: readonly Track[]): Tally {
  const pace = table.map(motionOf).sort((a, b) => a - b)[table.length >> 1] ?? 0;
  const usable = pace < MIN_MOTION_PIXELS ? [] : tracks.filter(({ to }) => to !== undefined);
  const still = usable.filter((track) => motionOf(track) < STILL_SHARE * pace);
  return {
    usable: usable.length,
    carried: zoomed(still) ? 0 : still.length,
    left: usable.filter((track) => motionOf(track) > MOVED_SHARE * pace).length,
  };
}
