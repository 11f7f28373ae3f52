// A recording's stretches, sampled at a policy's rate.
import type { Random } from "../../core/random.js";
import type { Item, Picture } from "../../record/recording.js";
import { rowsOf } from "../../record/tape.js";
import type { Stretch } from "./stretches.js";

/** What a policy would have been shown at one time, and what the arm had been told by then. */
export interface Moment {
  readonly stretch: Stretch;
  readonly at: number;
  readonly joints: readonly number[];
  readonly openingMetres: number | undefined;
  /** Undefined before the task's first command. */
  readonly commanded: readonly number[] | undefined;
  readonly closed: boolean;
  /** By camera, the newest that had arrived. */
  readonly pictures: ReadonlyMap<string, Picture>;
}

export interface Sampling {
  readonly jointCount: number;
  readonly stepSeconds: number;
  /** A policy is asked at any time between two frames, so each stretch is sampled at another phase. */
  readonly phases: Random;
}

/** A joint that has moved less than this stands still. */
const STILL_RADIANS = 0.001;
/** An arm that waits this long for its fingers is not idle. */
const FINGERS_SECONDS = 1;

export async function* momentsOf(
  items: AsyncIterable<Item>,
  stretches: readonly Stretch[],
  { jointCount, stepSeconds, phases }: Sampling,
): AsyncGenerator<Moment> {
  const pictures = new Map<string, Picture>();
  const firstOf = (stretch: Stretch | undefined): number => (stretch?.from ?? 0) + phases.between(0, stepSeconds);
  let [index, due] = [0, firstOf(stretches[0])];
  let commanded: number[] | undefined;
  let closed = false;
  for await (const item of items) {
    if (item.type === "preview") pictures.set(item.camera, item);
    // The arm may have been moved by hand since.
    if (item.type === "result" || item.type === "order") commanded = undefined;
    if (item.type !== "tape") continue;
    for (const row of rowsOf(item.tape, jointCount)) {
      if (row.kind === "command") {
        commanded = [...row.positions];
        if (!Number.isNaN(row.openingMetres)) closed = row.openingMetres === 0;
      }
      while (row.kind === "step" && row.now >= due) {
        const stretch = stretches[index];
        if (stretch === undefined) return;
        const openingMetres = Number.isNaN(row.openingMetres) ? undefined : row.openingMetres;
        const joints = [...row.positions];
        if (joints.every(Number.isFinite))
          yield { stretch, at: due, joints, openingMetres, commanded, closed, pictures: new Map(pictures) };
        due += stepSeconds;
        if (due > stretch.until) due = firstOf(stretches[++index]);
      }
    }
  }
}

/** Leaves out the times at which the arm only waited, as for a finder. A policy that learned them would stall there. */
export async function* withoutIdling(moments: AsyncIterable<Moment> | Iterable<Moment>): AsyncGenerator<Moment> {
  let kept: Moment | undefined;
  let grippedAt = Number.NEGATIVE_INFINITY;
  for await (const moment of moments) {
    if (kept && kept.closed !== moment.closed) grippedAt = moment.at;
    const moved = kept?.joints.some((angle, i) => Math.abs(angle - (moment.joints[i] as number)) > STILL_RADIANS);
    if (kept?.stretch === moment.stretch && !moved && moment.at > grippedAt + FINGERS_SECONDS) continue;
    kept = moment;
    yield moment;
  }
}
