import type { Appearance, Blob } from "../../core/pixels.js";
import { matches } from "./histogram.js";
import { hsvAt } from "./hsv.js";
import { regionsOf, type Size } from "./regions.js";

const MAX_BLOBS = 8;
const LEAST_PIECE_PIXELS = 3;
const LEAST_BLOB_PIXELS = 10;
const LEAST_BLOB_SHARE = 1e-4;

/** A gap of any colour is closed up to this width: noise, or a thin line. */
const ANY_GAP_PIXELS = 1;
/** A pale gap is closed up to this share of the size of the larger piece beside it. */
const PALE_GAP_SHARE = 0.5;
/** How much of another hue print may have, from noise and the light's tint. */
const OFF_LINE_SATURATION = 0.13;

/** The blobs of one appearance in packed RGB. */
export function segment(rgb: Uint8Array, size: Size, appearance: Appearance): Blob[] {
  const { width, height } = size;
  const matched = new Uint8Array(width * height);
  for (let at = 0; at < matched.length; at++) matched[at] = matches(appearance, hsvAt(rgb, 3 * at)) ? 1 : 0;

  // The side of a square as large as each pixel's piece, and zero between the pieces.
  const spans = new Float32Array(matched.length);
  const joined = new Uint8Array(matched.length);
  for (const piece of regionsOf(matched, 1, size)) {
    if (piece.length < LEAST_PIECE_PIXELS) continue;
    for (const at of piece) {
      spans[at] = Math.sqrt(piece.length);
      joined[at] = 1;
    }
  }

  const bridge = (first: number, step: number, count: number): void => {
    let last = -1;
    for (let at = first; at < first + step * count; at += step) {
      if (!spans[at]) continue;
      const gap = last < 0 ? 0 : (at - last) / step - 1;
      const widest = PALE_GAP_SHARE * Math.max(spans[at] ?? 0, gap > 0 ? (spans[last] ?? 0) : 0);
      if (gap > 0 && (gap <= ANY_GAP_PIXELS || (gap <= widest && isPrint(rgb, last, at, step)))) {
        for (let between = last + step; between < at; between += step) joined[between] = 1;
      }
      last = at;
    }
  };
  for (let y = 0; y < height; y++) bridge(y * width, 1, width);
  for (let x = 0; x < width; x++) bridge(x, width, height);

  const least = Math.max(LEAST_BLOB_PIXELS, LEAST_BLOB_SHARE * matched.length);
  return regionsOf(joined, 1, size)
    .filter((region) => region.length >= least)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_BLOBS)
    .map((region) => blobOf(region, size));
}

/**
 * Whether all between two pixels of a thing is its colour mixed with white, as print and highlights are. Such a mix
 * lies on the line from that colour to grey; a table or another thing seen through a gap lies off it.
 */
function isPrint(rgb: Uint8Array, from: number, to: number, step: number): boolean {
  const own = hsvAt(rgb, 3 * from);
  const darkest = 0.7 * Math.min(own.value, hsvAt(rgb, 3 * to).value);
  for (let at = from + step; at < to; at += step) {
    const { hue, saturation, value } = hsvAt(rgb, 3 * at);
    const turn = ((hue - own.hue) * Math.PI) / 180;
    const offLine = saturation * (Math.cos(turn) > 0 ? Math.abs(Math.sin(turn)) : 1);
    if (value < darkest || offLine > OFF_LINE_SATURATION) return false;
  }
  return true;
}

function blobOf(region: Int32Array, { width, height }: Size): Blob {
  const mask = new Uint8Array(width * height);
  const box = { left: width, top: height, right: 0, bottom: 0 };
  let sumX = 0;
  let sumY = 0;
  for (const at of region) {
    const x = at % width;
    const y = (at - x) / width;
    mask[at] = 1;
    sumX += x;
    sumY += y;
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return {
    areaPixels: region.length,
    centroid: [sumX / region.length, sumY / region.length],
    box,
    touchesBorder: box.left === 0 || box.top === 0 || box.right === width - 1 || box.bottom === height - 1,
    mask,
  };
}
