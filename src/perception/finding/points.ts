import { rotate, type Vec3 } from "../../core/geometry.js";
import type { DepthView } from "../../core/solids.js";
import { slopeOf } from "../lens.js";

/** More than this adds time and nothing to a box. */
export const MAX_CLOUD_POINTS = 20_000;

export const pointAt = (points: Float32Array, index: number): Vec3 => [
  points[3 * index] as number,
  points[3 * index + 1] as number,
  points[3 * index + 2] as number,
];

export function picked(points: Float32Array, indices: ArrayLike<number>): Float32Array {
  const some = new Float32Array(3 * indices.length);
  for (let i = 0; i < some.length; i++) some[i] = points[3 * (indices[(i / 3) | 0] as number) + (i % 3)] as number;
  return some;
}

/** At most `most` of them, evenly spread. */
export function thinned<T>(all: readonly T[], most: number): readonly T[] {
  return all.length <= most
    ? all
    : Array.from({ length: most }, (_, i) => all[Math.floor((i * all.length) / most)] as T);
}

/** At most `most` of the points, less any that is not finite. */
export function sampled(points: Float32Array, most: number): Float32Array {
  const finite: number[] = [];
  for (let i = 0; i < points.length / 3; i++) if (pointAt(points, i).every(Number.isFinite)) finite.push(i);
  return picked(points, thinned(finite, most));
}

export const sorted = (values: ArrayLike<number>): Float64Array => Float64Array.from(values).sort();

export const quantile = (ascending: ArrayLike<number>, share: number): number =>
  ascending[Math.round(share * (ascending.length - 1))] ?? Number.NaN;

/** Along the optical axis, or NaN where it is unknown. */
export function metresAt({ depth }: DepthView, pixel: number): number {
  const metres = (depth.data[pixel] ?? 0) * depth.metresPerUnit;
  return metres > 0 && metres < Number.POSITIVE_INFINITY ? metres : Number.NaN;
}

/** A point for each of these pixels, which is NaN where the depth is unknown. */
export function pointsAt(view: DepthView, pixels: ArrayLike<number>): Float32Array {
  const { width, intrinsics, pose } = view;
  const right = rotate(pose.rotation, [1, 0, 0]);
  const down = rotate(pose.rotation, [0, 1, 0]);
  const ahead = rotate(pose.rotation, [0, 0, 1]);
  const points = new Float32Array(3 * pixels.length);
  for (let i = 0; i < pixels.length; i++) {
    const pixel = pixels[i] as number;
    const metres = metresAt(view, pixel);
    const [x, y] = slopeOf(intrinsics, [pixel % width, Math.floor(pixel / width)]);
    points[3 * i] = pose.position[0] + metres * (x * right[0] + y * down[0] + ahead[0]);
    points[3 * i + 1] = pose.position[1] + metres * (x * right[1] + y * down[1] + ahead[1]);
    points[3 * i + 2] = pose.position[2] + metres * (x * right[2] + y * down[2] + ahead[2]);
  }
  return points;
}

/** The masked pixels that have a depth, thinned to `MAX_CLOUD_POINTS`. */
export function pointsOf(view: DepthView, mask: Uint8Array): Float32Array {
  const pixels: number[] = [];
  for (let pixel = 0; pixel < mask.length; pixel++) if (mask[pixel] && metresAt(view, pixel) > 0) pixels.push(pixel);
  return pointsAt(view, thinned(pixels, MAX_CLOUD_POINTS));
}
