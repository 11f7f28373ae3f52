// A thing's shape and print, from an embedder's patches.
import type { Features } from "../../core/vision.js";
import type { Cutout } from "./cutout.js";
import { dotOf } from "./vectors.js";

/** Patches are pooled to this many parts a side: comparing each with each would stall the reflex for 30 ms. */
const PARTS_ACROSS = 4;

export type Pattern = readonly {
  /** Of unit length. */
  readonly vector: Float32Array;
  /** Of the thing's patches. */
  readonly share: number;
}[];

/** Throws for features that say nothing, so that a broken model is never taken for a thing that is not there. */
export function patternOf({ whole, patches, side }: Features, cutout: Cutout): Pattern {
  const { length } = whole;
  const all = Array.from({ length: side * side }, (_, at) => ({
    at,
    across: ((at % side) + 0.5) / side,
    down: (Math.floor(at / side) + 0.5) / side,
  }));
  const own = all.filter(({ across, down }) => cutout.has(across, down));
  const used = own.length > 0 ? own : all;
  const parts = Array.from({ length: PARTS_ACROSS ** 2 }, () => ({ sum: new Float32Array(length), count: 0 }));
  for (const { at, across, down } of used) {
    const part = parts[Math.floor(down * PARTS_ACROSS) * PARTS_ACROSS + Math.floor(across * PARTS_ACROSS)];
    if (part === undefined) continue;
    for (let i = 0; i < length; i++) part.sum[i] = (part.sum[i] as number) + (patches[at * length + i] as number);
    part.count++;
  }
  const filled = parts.flatMap(({ sum, count }) =>
    count > 0 ? [{ sum, count, norm: Math.sqrt(dotOf(sum, sum)) }] : [],
  );
  if (filled.length === 0 || !filled.every(({ norm }) => norm > 0 && Number.isFinite(norm)))
    throw new Error("The embedder gave patches that are empty or not numbers. Run pawl models verify.");
  return filled.map(({ sum, count, norm }) => ({
    vector: sum.map((value) => value / norm),
    share: count / used.length,
  }));
}

/**
 * From 0 to 1: how well each part that is seen fits some part of the reference. So a thing may be turned or partly
 * hidden, and the table in the reference's corners does no harm.
 */
export function patternLikeness(seen: Pattern, reference: Pattern): number {
  const fit = (vector: Float32Array): number => Math.max(0, ...reference.map((part) => dotOf(vector, part.vector)));
  return Math.min(
    1,
    seen.reduce((sum, { vector, share }) => sum + share * fit(vector), 0),
  );
}
