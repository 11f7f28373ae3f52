import type { Frame, Region } from "../core/frames.js";
import type { Blob } from "../core/pixels.js";
import type { Pixel } from "./view.js";

export interface Disc {
  readonly centre: Pixel;
  readonly radius: number;
}

type Size = Pick<Frame, "width" | "height">;

/** These run beside the reflex, so each reads a bounded number of pixels however large the frame is. */
const SAMPLES_ACROSS = 24;

/** The share of the disc's visible part that the blob covers. */
export function coverage({ width, height }: Size, blob: Blob, { centre, radius }: Disc): number {
  let inside = 0;
  let covered = 0;
  const step = (2 * radius) / SAMPLES_ACROSS;
  for (let dy = -radius; dy <= radius && step > 0; dy += step) {
    for (let dx = -radius; dx <= radius; dx += step) {
      const x = Math.round(centre[0] + dx);
      const y = Math.round(centre[1] + dy);
      if (Math.hypot(dx, dy) > radius || x < 0 || y < 0 || x >= width || y >= height) continue;
      inside += 1;
      covered += blob.mask[y * width + x] ?? 0;
    }
  }
  return inside === 0 ? 0 : covered / inside;
}

/** The columns and rows of a region. */
export function inPixels({ width, height }: Size, { left, top, right, bottom }: Region): Blob["box"] {
  const at = (part: number, side: number): number => Math.round(part * (side - 1));
  return { left: at(left, width), top: at(top, height), right: at(right, width), bottom: at(bottom, height) };
}

export function discMask({ width, height }: Size, { centre, radius }: Disc): Uint8Array {
  const mask = new Uint8Array(width * height);
  for (let y = Math.max(0, Math.ceil(centre[1] - radius)); y <= Math.min(height - 1, centre[1] + radius); y++) {
    const half = Math.sqrt(Math.max(0, radius ** 2 - (y - centre[1]) ** 2));
    const left = Math.max(0, Math.ceil(centre[0] - half));
    const right = Math.min(width - 1, Math.floor(centre[0] + half));
    if (left <= right) mask.fill(1, y * width + left, y * width + right + 1);
  }
  return mask;
}

/** The median over the blob, or undefined where less than a third of it has a depth. */
export function medianDepth({ width, depth }: Frame, { box, mask }: Blob): number | undefined {
  if (depth === undefined) return undefined;
  const step = Math.ceil((Math.max(box.right - box.left, box.bottom - box.top) + 1) / SAMPLES_ACROSS);
  const known: number[] = [];
  let all = 0;
  for (let y = box.top; y <= box.bottom; y += step) {
    for (let x = box.left; x <= box.right; x += step) {
      if (!mask[y * width + x]) continue;
      all += 1;
      const metres = (depth.data[y * width + x] ?? 0) * depth.metresPerUnit;
      if (metres > 0 && Number.isFinite(metres)) known.push(metres);
    }
  }
  return known.length * 3 < all ? undefined : known.sort((a, b) => a - b)[known.length >> 1];
}

/** Whether the blob lies on at least three sides of the pixel; what stands in it may hide the fourth. */
export function surrounds({ width }: Size, { box, mask }: Blob, pixel: Pixel): boolean {
  const sides = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ] as const;
  const meets = ([dx, dy]: Pixel): boolean => {
    let [x, y] = [Math.round(pixel[0]), Math.round(pixel[1])];
    for (; x >= box.left && x <= box.right && y >= box.top && y <= box.bottom; x += dx, y += dy) {
      if (mask[y * width + x]) return true;
    }
    return false;
  };
  return sides.filter(meets).length >= 3;
}
