import { createRequire } from "node:module";
import type { PlainImage as Image } from "../../core/frames.js";
import type { Quality, Tracks } from "../../core/pixels.js";

interface NativeVision {
  corners(image: Image, mask: Uint8Array | undefined, maxPoints: number, minDistancePixels: number): Float32Array;
  track(images: readonly Image[], points: Float32Array, windowPixels: number): Tracks;
  quality(image: Image): Quality;
  rgb(image: Image): Uint8Array;
  resizeWithPad(image: Image, size: number, rotate180: boolean): Uint8Array;
}

/** Every call blocks its thread. */
export const native: NativeVision = createRequire(import.meta.url)("../../../build/Release/pawl_vision.node");
