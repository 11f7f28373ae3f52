import type { Vec3 } from "../../core/geometry.js";
import type { Blob, Pixels } from "../../core/pixels.js";
import { pixelDistance, pixelsPerMetre } from "../../perception/view.js";
import type { Spot, Start } from "../glance.js";
import { Goal } from "../goal.js";
import { onTable } from "../locate.js";
import {
  acrossCameras,
  cannotTell,
  type EvidenceSettings,
  type Finding,
  found,
  type Look,
  millimetres,
  type Strip,
  slidThing,
} from "../look.js";
import { handleAt, outBySight, pastLine } from "../rail.js";
import { motionOf } from "../tally.js";
import { floorOf } from "../target.js";
import { trackPoints } from "./tracks.js";

/** A blob whose area changes by more is being covered or uncovered, and points on it go with what covers it. */
const STEADY_AREA = 0.15;

/** By one line of sight: where a spot is, and how far within its goal. */
type Gauge = <S extends Spot>(spot: S) => { spot: S; point: Vec3; within: number }[];

/** Scene tracks for a drawer or a pushed thing: which way it has gone since the try began, and whether it has stayed. */
export class SlideTracks {
  constructor(
    private readonly pixels: Pixels,
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  inScene(look: Look, starts: readonly Start[]): Promise<Finding> {
    return acrossCameras(look, "scene", (strip) =>
      this.#judge(look, strip, starts.find(({ view }) => view === strip.after)?.spots ?? []),
    );
  }

  async #judge(look: Look, strip: Strip, atStart: readonly Spot[]): Promise<Finding> {
    const { minTrackedPoints, confirmShare, refuteShare, restMetres, restSeconds } = this.settings;
    const thing = slidThing(look);
    const { before, after } = strip;
    const { observedAt } = after.frame;
    if (observedAt - before.frame.observedAt < restSeconds)
      return cannotTell(look, "too little time has passed to see it stay");
    const [earlier, blobs, gauge] = await Promise.all([
      look.find(thing, before),
      look.find(thing, after),
      this.#gauge(look, strip),
    ]);
    const best = <S extends Spot>(spots: readonly S[]) => spots.flatMap(gauge).sort((a, b) => b.within - a.within)[0];
    const [start, now] = [best(atStart), best(blobs)];
    if (now === undefined) return cannotTell(look, `the ${thing.name} is not seen where it could be`);

    // Cover shifts a blob's centre by up to half the thing's size, so nothing finer counts.
    const short = now.within < -thing.sizeMetres;
    const gain = start && now.within - start.within;
    if (short && gain !== undefined && gain < restMetres) {
      const how = gain < -thing.sizeMetres ? "gone the wrong way" : "come no nearer";
      return found("refutes", observedAt, `the ${thing.name} has ${how} since the try began`);
    }
    const from = this.#sameIn(earlier, now.spot);
    if (from === undefined) return cannotTell(look, `the ${thing.name} is not seen whole for long enough`);
    const tracks = await trackPoints(this.pixels, strip, from.mask);
    look.show(strip, tracks);
    const motions = tracks.map(motionOf).filter(Number.isFinite);
    // Points are followed more finely than a centre is found, so they show a creep that geometry takes for rest.
    const stillPixels = Math.max(1, (restMetres / 3) * pixelsPerMetre(after, now.point));
    const still = motions.filter((motion) => motion < stillPixels).length;
    const moving = motions.length - still;
    const enough = (count: number, share: number): boolean =>
      count >= Math.max(minTrackedPoints, share * motions.length);
    const points = `of ${motions.length} points on the ${thing.name}`;
    // A nudge does not undo what was earned.
    if (enough(moving, refuteShare) && !look.earned)
      return found("refutes", observedAt, `${moving} ${points} still move`);
    if (!enough(still, confirmShare)) return cannotTell(look, `only ${still} ${points} stay`);
    if (now.within <= 0 || gain === undefined || gain < restMetres)
      return cannotTell(look, `${still} ${points} stay, but it is not seen to have come far enough`);
    return found("supports", observedAt, `${still} ${points} stay, after ${millimetres(gain)} the right way`);
  }

  #sameIn(blobs: readonly Blob[], { centroid, areaPixels }: Spot): Blob | undefined {
    return blobs.find(
      (blob) =>
        pixelDistance(blob.centroid, centroid) < Math.sqrt(areaPixels) &&
        Math.abs(Math.log(blob.areaPixels / areaPixels)) < STEADY_AREA,
    );
  }

  async #gauge(look: Look, { after: view }: Strip): Promise<Gauge> {
    const { drawer, thing, effect } = look;
    if (drawer) {
      return (spot) => {
        const out = outBySight(drawer, view, spot);
        if (out === undefined) return [];
        return [
          { spot, point: handleAt(drawer, out), within: pastLine(drawer, effect.kind === "open", out, this.settings) },
        ];
      };
    }
    const goal = await new Goal(this.settings, this.tableHeight).seenIn(look, [view]);
    return (spot) => {
      const point = onTable(view, spot, thing, floorOf(look, this.tableHeight));
      const within = point && goal(point);
      return point && within !== undefined ? [{ spot, point, within }] : [];
    };
  }
}
