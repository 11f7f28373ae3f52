import type { Vec3 } from "../../core/geometry.js";
import type { OrientedBox } from "../../core/grounding.js";
import type { BoxOptions } from "../../core/solids.js";
import { pointAt, quantile, sampled, sorted } from "./points.js";

const MIN_BOX_POINTS = 4;
const MAX_BOX_POINTS = 1500;
/** The share of the points that may lie beyond each side. */
const BEYOND = 0.02;
/** The top of a thing is its points this near the highest. */
const TOP_METRES = 0.006;
const DEGREE = Math.PI / 180;

interface Span {
  readonly middle: number;
  readonly length: number;
}

function spanAlong(points: readonly Vec3[], angle: number): Span {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const along = sorted(points.map((point) => point[0] * cos + point[1] * sin));
  const [low, high] = [quantile(along, BEYOND), quantile(along, 1 - BEYOND)];
  return { middle: (low + high) / 2, length: high - low };
}

/** The turn of the level rectangle with the shortest outline, which noise on a narrow side sways less than its area. */
function tightestTurn(points: readonly Vec3[]): number {
  const best = (angles: readonly number[]): number =>
    angles
      .map((angle) => ({
        angle,
        size: spanAlong(points, angle).length + spanAlong(points, angle + Math.PI / 2).length,
      }))
      .reduce((a, b) => (b.size < a.size ? b : a)).angle;
  const rough = best(Array.from({ length: 15 }, (_, i) => 6 * i * DEGREE));
  return best([0, -1, 1, -2, 2, -3, 3, -4, 4].map((degrees) => rough + degrees * DEGREE));
}

/**
 * A bottle or a ball hides its far side, but its top shows where its axis is. So the near side is turned half round
 * that axis, unless the top is off to one side or the thing would become deeper than it is wide.
 */
function withFarSide(points: readonly Vec3[], top: readonly Vec3[], camera: Vec3): readonly Vec3[] {
  const [x, y] = [spanAlong(top, 0).middle, spanAlong(top, Math.PI / 2).middle];
  const away = Math.atan2(y - camera[1], x - camera[0]);
  const [deep, wide] = [spanAlong(points, away), spanAlong(points, away + Math.PI / 2)];
  const behind = x * Math.cos(away) + y * Math.sin(away) - deep.middle;
  const aside = y * Math.cos(away) - x * Math.sin(away) - wide.middle;
  const round = Math.abs(aside) < 0.15 * wide.length && deep.length + 2 * behind < 1.25 * wide.length;
  if (!round || behind < 0.05 * wide.length) return points;
  return [...points, ...points.map((point): Vec3 => [2 * x - point[0], 2 * y - point[1], point[2]])];
}

/** The same points give the same box. Throws for too few. */
export function boxAround(cloud: Float32Array, { floorMetres, seenFrom }: BoxOptions = {}): OrientedBox {
  const some = sampled(cloud, MAX_BOX_POINTS);
  const seen = Array.from({ length: some.length / 3 }, (_, i) => pointAt(some, i));
  if (seen.length < MIN_BOX_POINTS) throw new RangeError(`a box needs ${MIN_BOX_POINTS} points, not ${seen.length}`);
  const heights = sorted(seen.map(([, , z]) => z));
  const upper = seen.filter(([, , z]) => z >= quantile(heights, 1 - BEYOND) - TOP_METRES);
  // On a flat top, the highest points are only the noisiest.
  const top = quantile(sorted(upper.map(([, , z]) => z)), 0.6);
  const bottom = Math.min(top, floorMetres ?? quantile(heights, BEYOND));

  const points = seenFrom ? withFarSide(seen, upper, seenFrom) : seen;
  let yaw = tightestTurn(points);
  if (spanAlong(points, yaw).length > spanAlong(points, yaw + Math.PI / 2).length) yaw += Math.PI / 2;
  if (yaw > Math.PI / 2) yaw -= Math.PI;
  const [short, long] = [spanAlong(points, yaw), spanAlong(points, yaw + Math.PI / 2)];
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return {
    centre: [short.middle * cos - long.middle * sin, short.middle * sin + long.middle * cos, (top + bottom) / 2],
    yaw,
    halfMetres: [short.length / 2, long.length / 2, (top - bottom) / 2],
  };
}
