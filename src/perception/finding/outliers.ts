import type { InlierOptions } from "../../core/solids.js";
import { MAX_CLOUD_POINTS, picked, sampled } from "./points.js";

const NEIGHBOURS = 20;
const SIGMAS = 2;
/** Neighbours are sought among this many, which bounds the work however the points lie. */
const MAX_PEERS = 1000;

function squaredBetween(a: Float32Array, i: number, b: Float32Array, j: number): number {
  const x = (a[3 * i] as number) - (b[3 * j] as number);
  const y = (a[3 * i + 1] as number) - (b[3 * j + 1] as number);
  const z = (a[3 * i + 2] as number) - (b[3 * j + 2] as number);
  return x * x + y * y + z * z;
}

/** Those that DBSCAN puts in any cluster: the dense ones and their neighbours. */
function clustered(points: Float32Array, { epsMetres, minSamples }: InlierOptions): number[] {
  const x = (i: number): number => points[3 * i] as number;
  const order = Array.from({ length: points.length / 3 }, (_, i) => i).sort((a, b) => x(a) - x(b));
  const hasNear = (rank: number, wanted: number, counts: (rank: number) => boolean): boolean => {
    const i = order[rank] as number;
    let found = counts(rank) ? 1 : 0;
    for (const step of [-1, 1]) {
      for (let other = rank + step; found < wanted && other >= 0 && other < order.length; other += step) {
        const j = order[other] as number;
        if (Math.abs(x(j) - x(i)) > epsMetres) break;
        if (counts(other) && squaredBetween(points, i, points, j) <= epsMetres ** 2) found++;
      }
    }
    return found >= wanted;
  };
  const dense = order.map((_, rank) => hasNear(rank, minSamples, () => true));
  return order.filter((_, rank) => hasNear(rank, 1, (other) => dense[other] === true)).sort((a, b) => a - b);
}

/** Less those that are unusually far from their nearest neighbours. */
export function withoutStrays(points: Float32Array): Float32Array {
  const peers = sampled(points, MAX_PEERS);
  if (peers.length / 3 <= 2 * NEIGHBOURS) return points;
  const nearest = new Float64Array(NEIGHBOURS + 1);
  const spacings = Array.from({ length: points.length / 3 }, (_, i) => {
    nearest.fill(Number.POSITIVE_INFINITY);
    for (let j = 0; j < peers.length / 3; j++) {
      const squared = squaredBetween(points, i, peers, j);
      if (squared >= (nearest[NEIGHBOURS] as number)) continue;
      let slot = NEIGHBOURS;
      for (; slot > 0 && (nearest[slot - 1] as number) > squared; slot--) nearest[slot] = nearest[slot - 1] as number;
      nearest[slot] = squared;
    }
    return nearest.reduce((sum, squared) => sum + Math.sqrt(squared), 0);
  });
  const mean = spacings.reduce((sum, value) => sum + value, 0) / spacings.length;
  const sigma = Math.sqrt(spacings.reduce((sum, value) => sum + (value - mean) ** 2, 0) / spacings.length);
  // In an even cloud, the corners are the farthest from their neighbours, and they are no strays.
  const limit = Math.max(mean + SIGMAS * sigma, 1.5 * mean);
  return picked(
    points,
    spacings.flatMap((spacing, i) => (spacing <= limit ? [i] : [])),
  );
}

/** A cloud too sparse for DBSCAN to keep any of it loses only its strays. */
export function inliersOf(cloud: Float32Array, options: InlierOptions): Float32Array {
  const points = sampled(cloud, MAX_CLOUD_POINTS);
  const kept = clustered(points, options);
  return withoutStrays(kept.length > 0 ? picked(points, kept) : points);
}
