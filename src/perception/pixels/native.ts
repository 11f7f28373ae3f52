import { requireAddon } from "../../core/addons.js";
import type { PlainImage as Image } from "../../core/frames.js";
import type { Quality, Tracks } from "../../core/pixels.js";

/** As in native/vision/resize.hpp. */
export interface Framing {
  readonly width: number;
  readonly height: number;
  readonly fit: "pad" | "crop" | "stretch";
  readonly filter: "bilinear" | "lanczos";
  readonly keptArea: number;
  readonly mirrored: boolean;
  readonly upsideDown: boolean;
  readonly planar: boolean;
}

interface NativeVision {
  corners(image: Image, mask: Uint8Array | undefined, maxPoints: number, minDistancePixels: number): Float32Array;
  track(images: readonly Image[], points: Float32Array, windowPixels: number): Tracks;
  quality(image: Image): Quality;
  rgb(image: Image): Uint8Array;
  resize(image: Image, framing: Framing): Uint8Array;
}

/** Every call blocks its thread. */
export const native = requireAddon<NativeVision>("vision");
