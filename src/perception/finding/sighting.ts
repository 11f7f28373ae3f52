// The stages, on one frame: proposals, the choice, a mask, points, outlier removal and a box.
import { messageOf } from "../../core/errors.js";
import { clamp } from "../../core/geometry.js";
import { type Match, type OrientedBox, type Proposal, topOf } from "../../core/grounding.js";
import type { Blob } from "../../core/pixels.js";
import type { Cluster, DepthView, Surroundings, Survey } from "../../core/solids.js";
import type { PixelBox } from "../../core/vision.js";
import { isOver, longestSide } from "./footprints.js";
import { type FindingParts, SearchError, type Shown } from "./parts.js";

const MAX_DETECTIONS = 100;
/** Of two boxes, the share of their union that they must have in common to be about one thing, or to be the same. */
const SAME_THING = 0.25;
const SAME_BOX = 0.6;
const MIN_POINTS = 12;
const MIN_SAMPLES = 5;

/** A proposal, with the depth cluster that it is about. A flat thing has none. */
export interface Candidate extends Proposal {
  readonly cluster: Cluster | undefined;
}

export interface Measured {
  readonly box: OrientedBox;
  readonly blob: Blob;
}

const areaOf = ({ left, top, right, bottom }: PixelBox): number =>
  Math.max(0, right - left + 1) * Math.max(0, bottom - top + 1);

function overlap(a: PixelBox, b: PixelBox): number {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const both = areaOf({ left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) });
  return both / (areaOf(a) + areaOf(b) - both);
}

async function staged<T>(stage: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new SearchError("modelFailed", `The ${stage} failed: ${messageOf(error)}`);
  }
}

/** In whole pixels and within the picture, as a chooser expects it. */
function clipped({ left, top, right, bottom }: PixelBox, { width, height }: DepthView): PixelBox {
  const within = (value: number, size: number): number => clamp(Math.round(value), 0, size - 1);
  if (!(left <= right && top <= bottom)) throw new RangeError("a box needs left ≤ right and top ≤ bottom, in pixels.");
  return {
    left: within(left, width),
    top: within(top, height),
    right: within(right, width),
    bottom: within(bottom, height),
  };
}

function candidatesOf(boxes: readonly PixelBox[], { clusters }: Survey, flatToo: boolean): Candidate[] {
  const candidates: Candidate[] = [];
  for (const box of boxes) {
    const fit = ({ blob }: Cluster): number => overlap(blob.box, box);
    const [cluster] = clusters.filter((each) => fit(each) >= SAME_THING).sort((a, b) => fit(b) - fit(a));
    const whole = cluster !== undefined && fit(cluster) >= SAME_BOX;
    const repeated = candidates.some(
      (other) => overlap(other.box, box) >= SAME_BOX || (cluster && other.solid === cluster.solid),
    );
    if (repeated || !(cluster || flatToo)) continue;
    candidates.push({ box, cluster, ...(whole && { mask: cluster.blob.mask, solid: cluster.solid }) });
  }
  return candidates;
}

/** What one camera shows at one moment. Its methods throw a `SearchError`. */
export class Sighting {
  readonly #measured = new Map<Candidate, Promise<Measured | undefined>>();

  /** @param earlier what other cameras saw of the search area. */
  static async of(parts: FindingParts, view: Shown, around: Surroundings, earlier?: Uint8Array): Promise<Sighting> {
    const { frame, intrinsics, pose } = view;
    const { width, height, depth, camera } = frame;
    if (depth === undefined) throw new SearchError("blind", `Camera "${camera}" sent no depth.`);
    const deep = { width, height, depth, intrinsics, pose };
    const survey = await parts.pixels.survey(frame, deep, around, earlier);
    if (typeof survey === "string") throw new SearchError("blind", `Camera "${camera}" ${survey}.`);
    const { detector, segmenter } = parts.stages;
    const { query, boxThreshold, textThreshold } = parts.settings;
    const candidates = detector
      ? await staged("detector", async () => {
          const detections = await detector.detect(frame, { query, boxThreshold, textThreshold });
          const boxes = detections.slice(0, MAX_DETECTIONS).map(({ box }) => clipped(box, deep));
          return candidatesOf(boxes, survey, !!segmenter);
        })
      : survey.clusters.map((cluster) => ({
          box: cluster.blob.box,
          mask: cluster.blob.mask,
          solid: cluster.solid,
          cluster,
        }));
    return new Sighting(parts, view, deep, around, survey, candidates);
  }

  private constructor(
    private readonly parts: FindingParts,
    readonly view: Shown,
    private readonly deep: DepthView,
    readonly around: Surroundings,
    readonly survey: Survey,
    readonly candidates: readonly Candidate[],
  ) {}

  /** Things that depth shows and that the detector passed over, so that nobody has said what they are. */
  get missed(): Cluster[] {
    return this.survey.clusters.filter((cluster) => !this.candidates.some((each) => each.cluster === cluster));
  }

  /** Which of the candidates was measured as this outline; -1 if none was. */
  async indexOf(blob: Blob): Promise<number> {
    const measured = await Promise.all(this.candidates.map((each) => this.#measured.get(each)?.catch(() => undefined)));
    return measured.findIndex((each) => each?.blob === blob);
  }

  /** Likeliest first. */
  async choose(name: string): Promise<{ readonly candidate: Candidate; readonly score: number }[]> {
    const { stages, settings } = this.parts;
    const chosen = [];
    for (let first = 0; first < this.candidates.length; first += settings.maxProposals) {
      const shown = this.candidates.slice(first, first + settings.maxProposals);
      const read = ({ index, score }: Match) => {
        const candidate = shown[index];
        if (candidate === undefined) throw new RangeError(`it chose number ${index} of ${shown.length} proposals.`);
        return { candidate, score };
      };
      chosen.push(
        ...(await staged("chooser", async () => (await stages.chooser.choose(name, this.view.frame, shown)).map(read))),
      );
    }
    return chosen.sort((a, b) => b.score - a.score);
  }

  /** Undefined if it turns out to be no thing: the arm, a place, the table, or something outside the search area. */
  measure(candidate: Candidate): Promise<Measured | undefined> {
    const measured = this.#measured.get(candidate) ?? this.#measure(candidate);
    this.#measured.set(candidate, measured);
    return measured;
  }

  async #measure(candidate: Candidate): Promise<Measured | undefined> {
    const { pixels, stages, settings } = this.parts;
    const { cluster, solid } = candidate;
    // The survey has taken a whole cluster through Pawl's own stages already.
    if (cluster && solid && !(stages.segmenter ?? stages.points ?? stages.inliers ?? stages.box))
      return { box: solid, blob: cluster.blob };
    const outline = await pixels.outline(this.deep, await this.#maskOf(candidate), candidate.box, this.survey.foreign);
    const { camera } = this.view.frame;
    if (outline === undefined) {
      if (cluster === undefined) return undefined;
      throw new SearchError("modelFailed", `The mask misses a thing that the depth of camera "${camera}" shows.`);
    }
    const all = await staged("step to points", () => stages.points?.(this.deep, outline.blob.mask) ?? outline.points);
    if (all.length < 3 * MIN_POINTS) throw new SearchError("hidden", `Camera "${camera}" has no depth on the thing.`);
    const points = await staged("outlier removal", () =>
      stages.inliers
        ? stages.inliers(all)
        : pixels.inliers(all, { epsMetres: settings.gapMetres, minSamples: MIN_SAMPLES }),
    );
    const floorMetres = cluster ? topOf(cluster.solid) - 2 * cluster.solid.halfMetres[2] : this.survey.floorMetres;
    const options = { floorMetres, seenFrom: this.view.pose.position };
    const box = await staged("box fit", () => (stages.box ? stages.box(points, options) : pixels.box(points, options)));
    if (longestSide(box) <= settings.largestMetres && isOver(this.around.bounds, box.centre))
      return { box, blob: outline.blob };
    if (cluster === undefined) return undefined;
    throw new SearchError(
      "modelFailed",
      "The box that was fitted is too large for a thing, or outside the search area.",
    );
  }

  #maskOf({ box, cluster }: Candidate): Promise<Uint8Array> {
    const { segmenter } = this.parts.stages;
    const { frame } = this.view;
    return staged("segmenter", async () => {
      const mask = segmenter ? (await segmenter.segment(frame, box))[0]?.mask : cluster?.blob.mask;
      if (mask?.length !== frame.width * frame.height) throw new RangeError("it gave no mask of the picture's size.");
      return mask;
    });
  }
}
