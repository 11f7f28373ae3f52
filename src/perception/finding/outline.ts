import type { DepthView, Outline } from "../../core/solids.js";
import type { PixelBox } from "../../core/vision.js";
import { blobOf } from "../pixels/segment.js";
import { pointsOf } from "./points.js";

/** What is left of a mask within a box, less the foreign pixels. Undefined if that is under half of it, or nothing. */
export function outlineOf(view: DepthView, mask: Uint8Array, box: PixelBox, foreign: Uint8Array): Outline | undefined {
  const { width, height } = view;
  const pixels: number[] = [];
  let all = 0;
  for (let y = Math.max(0, Math.floor(box.top)); y <= Math.min(height - 1, Math.ceil(box.bottom)); y++) {
    for (let x = Math.max(0, Math.floor(box.left)); x <= Math.min(width - 1, Math.ceil(box.right)); x++) {
      if (!mask[y * width + x]) continue;
      all++;
      if (!foreign[y * width + x]) pixels.push(y * width + x);
    }
  }
  if (2 * pixels.length <= all) return undefined;
  const blob = blobOf(Int32Array.from(pixels), view);
  return { blob, points: pointsOf(view, blob.mask) };
}
