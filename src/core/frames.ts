import type { Pose } from "./geometry.js";

/** A pinhole camera, in pixels, with (0, 0) at the centre of the top left pixel. */
export interface Intrinsics {
  readonly fx: number;
  readonly fy: number;
  readonly cx: number;
  readonly cy: number;
}

export type Encoding = "rgb8" | "bgr8" | "rgba8" | "bgra8" | "mono8";

/** Pixels as received. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly encoding: Encoding;
  /** Bytes from one row to the next. */
  readonly stride: number;
  readonly data: Uint8Array;
}

/** Along the optical axis, pixel for pixel with the colour image, without padding. Zero and NaN mean unknown. */
export interface Depth {
  readonly data: Float32Array | Uint16Array;
  readonly metresPerUnit: number;
}

/** Never changed once handed over. */
export interface Frame extends Image {
  readonly camera: string;
  /** When it was exposed, on the cell's clock. */
  readonly observedAt: number;
  readonly intrinsics: Intrinsics | undefined;
  readonly depth: Depth | undefined;
}

export interface Camera {
  readonly name: string;
  readonly mount: "scene" | "wrist";
  /** The optical frame (x right, y down, z forward): in the base frame, or for a wrist camera in the tool's. */
  readonly pose: Pose;
  /** A renderer with no noise repeats its picture while nothing moves; a real camera that repeats is frozen. */
  readonly noiseFree: boolean;
}

export const CHANNELS: Readonly<Record<Encoding, 1 | 3 | 4>> = { rgb8: 3, bgr8: 3, rgba8: 4, bgra8: 4, mono8: 1 };
