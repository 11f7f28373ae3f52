import { hsvAt } from "./hsv.js";
import { boxOf, type Size } from "./regions.js";

/** A gap of any colour, such as a groove, is closed up to one pixel and this share of the larger piece's size. */
const ANY_GAP_SHARE = 0.04;
/** A pale gap is closed up to this share. */
const PALE_GAP_SHARE = 0.5;
/** How much of another hue print may have, from noise and the light's tint. */
const OFF_LINE_SATURATION = 0.13;
const SURROUNDINGS_PIXELS = 2;

interface Piece {
  /** The side of a square of its area. */
  readonly span: number;
  /** Print between it and another piece has a darkest channel above this; see `printLevelOf`. */
  readonly printLevel: number;
}

/** A map of the pieces, with the gaps closed that lettering, highlights and noise leave in a thing. */
export function joinPieces(regions: readonly Int32Array[], rgb: Uint8Array, size: Size): Uint8Array {
  const { width, height } = size;
  const joined = new Uint8Array(width * height);
  const labels = new Int32Array(width * height).fill(-1);
  const pieces = regions.map((region, label): Piece => {
    for (const at of region) {
      joined[at] = 1;
      labels[at] = label;
    }
    return { span: Math.sqrt(region.length), printLevel: printLevelOf(region, rgb, size) };
  });

  const closes = (from: number, to: number, step: number): boolean => {
    const gap = (to - from) / step - 1;
    const [a, b] = [pieces[labels[from] ?? 0], pieces[labels[to] ?? 0]];
    if (!a || !b) return false;
    const { span, printLevel } = a.span > b.span ? a : b;
    if (gap <= 1 + ANY_GAP_SHARE * span) return true;
    if (gap > PALE_GAP_SHARE * span || !isPale(rgb, from, to, step)) return false;
    let whiteness = 0;
    for (let at = from + step; at < to; at += step) whiteness += whitenessAt(rgb, at) / gap;
    return a === b || whiteness > printLevel;
  };
  const scan = (first: number, step: number, count: number): void => {
    let last = -1;
    for (let at = first; at < first + step * count; at += step) {
      if (labels[at] === -1) continue;
      if (last >= 0 && at - last > step && closes(last, at, step)) {
        for (let between = last + step; between < at; between += step) joined[between] = 1;
      }
      last = at;
    }
  };
  for (let y = 0; y < height; y++) scan(y * width, 1, width);
  for (let x = 0; x < width; x++) scan(x, width, height);
  return joined;
}

const whitenessAt = (rgb: Uint8Array, at: number): number =>
  Math.min(rgb[3 * at] ?? 0, rgb[3 * at + 1] ?? 0, rgb[3 * at + 2] ?? 0);

/**
 * A grey table between two things is as pale as print on one. So print that cuts a thing in two has to be clearly
 * whiter than most of what lies round the piece.
 */
function printLevelOf(region: Int32Array, rgb: Uint8Array, size: Size): number {
  const box = boxOf(region, size);
  const left = Math.max(0, box.left - SURROUNDINGS_PIXELS);
  const top = Math.max(0, box.top - SURROUNDINGS_PIXELS);
  const right = Math.min(size.width - 1, box.right + SURROUNDINGS_PIXELS);
  const bottom = Math.min(size.height - 1, box.bottom + SURROUNDINGS_PIXELS);
  const ring: number[] = [];
  for (let x = left; x <= right; x++) ring.push(top * size.width + x, bottom * size.width + x);
  for (let y = top; y <= bottom; y++) ring.push(y * size.width + left, y * size.width + right);
  const levels = Uint8Array.from(ring, (at) => whitenessAt(rgb, at)).sort();
  return 1.3 * (levels[levels.length >> 1] ?? 0);
}

/**
 * Whether all between two pixels of a thing is its colour mixed with white, as print and highlights are. Such a mix
 * lies on the line from that colour to grey; wood or another thing seen through a gap lies off it.
 */
function isPale(rgb: Uint8Array, from: number, to: number, step: number): boolean {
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
