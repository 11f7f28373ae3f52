import type { Appearance, Blob } from "../../core/pixels.js";
import { matches } from "./histogram.js";
import { hsvAt } from "./hsv.js";
import { joinPieces } from "./join.js";
import { boxOf, regionsOf, type Size } from "./regions.js";

const MAX_BLOBS = 8;
const LEAST_PIECE_PIXELS = 3;
const LEAST_BLOB_PIXELS = 10;
const LEAST_BLOB_SHARE = 1e-4;

/** A function of its own, so that V8 inlines all of the loop and allocates nothing in it. */
function matchesIn(rgb: Uint8Array, count: number, appearance: Appearance): Uint8Array {
  const matched = new Uint8Array(count);
  for (let at = 0; at < count; at++) matched[at] = matches(appearance, hsvAt(rgb, 3 * at)) ? 1 : 0;
  return matched;
}

/** The blobs of one appearance in packed RGB. */
export function segment(rgb: Uint8Array, size: Size, appearance: Appearance): Blob[] {
  const matched = matchesIn(rgb, size.width * size.height, appearance);
  const pieces = regionsOf(matched, size).filter(({ length }) => length >= LEAST_PIECE_PIXELS);
  const least = Math.max(LEAST_BLOB_PIXELS, LEAST_BLOB_SHARE * matched.length);
  return regionsOf(joinPieces(pieces, rgb, size), size)
    .filter(({ length }) => length >= least)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_BLOBS)
    .map((region) => blobOf(region, size));
}

export function blobOf(region: Int32Array, size: Size): Blob {
  const { width, height } = size;
  const mask = new Uint8Array(width * height);
  const box = boxOf(region, size);
  let sumX = 0;
  let sumY = 0;
  for (const at of region) {
    mask[at] = 1;
    sumX += at % width;
    sumY += Math.floor(at / width);
  }
  return {
    areaPixels: region.length,
    centroid: [sumX / region.length, sumY / region.length],
    box,
    touchesBorder: box.left === 0 || box.top === 0 || box.right === width - 1 || box.bottom === height - 1,
    mask,
  };
}
