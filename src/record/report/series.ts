export type Point = readonly [at: number, value: number];

interface Bucket {
  readonly first: number;
  readonly last: number;
  readonly low: Point;
  readonly high: Point;
}

/** About one to a pixel of a wide plot. */
const MAX_BUCKETS = 1200;
/** Nothing is drawn or interpolated across a longer silence. */
export const SILENCE_SECONDS = 0.5;

function merge(buckets: Map<number, Bucket>, slot: number, added: Bucket): void {
  const held = buckets.get(slot) ?? added;
  buckets.set(slot, {
    first: Math.min(held.first, added.first),
    last: Math.max(held.last, added.last),
    low: added.low[1] < held.low[1] ? added.low : held.low,
    high: added.high[1] > held.high[1] ? added.high : held.high,
  });
}

/** A signal in bounded memory. Each stretch of time keeps its lowest and its highest sample, so no peak is lost. */
export class Series {
  peak: Point | undefined;
  thinned = false;
  #buckets = new Map<number, Bucket>();
  #seconds = 1 / 1024;

  add(at: number, value: number | null | undefined): void {
    if (value === null || value === undefined) return;
    const point = [at, value] as const;
    if (this.peak === undefined || value > this.peak[1]) this.peak = point;
    merge(this.#buckets, Math.floor(at / this.#seconds), { first: at, last: at, low: point, high: point });
    while (this.#buckets.size > MAX_BUCKETS) {
      const wider = new Map<number, Bucket>();
      for (const [slot, bucket] of this.#buckets) merge(wider, Math.floor(slot / 2), bucket);
      this.#buckets = wider;
      this.#seconds *= 2;
      this.thinned = true;
    }
  }

  /** The kept points in order, split where the signal was silent. */
  lines(): Point[][] {
    const lines: Point[][] = [];
    let heardAt = Number.NEGATIVE_INFINITY;
    for (const { first, last, low, high } of [...this.#buckets.values()].sort((a, b) => a.first - b.first)) {
      if (first - heardAt > SILENCE_SECONDS) lines.push([]);
      lines.at(-1)?.push(...(low === high ? [low] : low[0] < high[0] ? [low, high] : [high, low]));
      heardAt = last;
    }
    return lines;
  }
}
