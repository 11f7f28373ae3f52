import type { Intrinsics, PlainImage } from "../../core/frames.js";
import { throughLens } from "../lens.js";
import { packed } from "./raw.js";
import type { Size } from "./regions.js";

export interface Rectification {
  readonly from: Intrinsics;
  readonly to: Intrinsics;
}

const MAX_MAPS = 8;
const maps = new Map<string, Float32Array>();

/** For each pixel of the rectified picture, the x and y that it comes from. */
function mapOf({ width, height }: Size, { from, to }: Rectification): Float32Array {
  const key = JSON.stringify([width, height, from, to]);
  let map = maps.get(key);
  if (map) return map;
  map = new Float32Array(2 * width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      map.set(throughLens(from, [(x - to.cx) / to.fx, (y - to.cy) / to.fy, 1]), 2 * (y * width + x));
  }
  if (maps.size >= MAX_MAPS) maps.clear();
  maps.set(key, map);
  return map;
}

/** Packed RGB as a pinhole would have seen it, and black where the lens saw nothing. */
export function rectify(rgb: Uint8Array, size: Size, rectification: Rectification): PlainImage {
  const { width, height } = size;
  const map = mapOf(size, rectification);
  const out = new Uint8ClampedArray(rgb.length);
  const between = (at: number, share: number): number => (rgb[at] ?? 0) * (1 - share) + (rgb[at + 3] ?? 0) * share;
  for (let i = 0; i < width * height; i++) {
    const x = map[2 * i] as number;
    const y = map[2 * i + 1] as number;
    if (!(x >= 0 && y >= 0 && x <= width - 1 && y <= height - 1)) continue;
    const [across, down] = [x - (x | 0), y - (y | 0)];
    for (let channel = 0, at = 3 * ((y | 0) * width + (x | 0)); channel < 3; channel++, at++)
      out[3 * i + channel] = between(at, across) * (1 - down) + between(at + 3 * width, across) * down;
  }
  return packed(size, "rgb8", out);
}
