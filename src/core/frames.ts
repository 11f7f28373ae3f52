import type { Pose } from "./geometry.js";

/** OpenCV's lens models, under their ROS names. */
export interface Distortion {
  readonly model: "plumb_bob" | "rational_polynomial" | "equidistant";
  /** k1, k2, p1, p2, k3, k4, k5, k6; or for `equidistant` k1 to k4. Those left out are zero. */
  readonly coefficients: readonly number[];
}

/** A pinhole camera, in pixels, with (0, 0) at the centre of the top left pixel. */
export interface Intrinsics {
  readonly fx: number;
  readonly fy: number;
  readonly cx: number;
  readonly cy: number;
  readonly distortion?: Distortion | undefined;
}

/** Part of a picture, in shares of its width and height from the top left. */
export interface Region {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export type Encoding = "rgb8" | "bgr8" | "rgba8" | "bgra8" | "mono8";

type Mosaic = `bayer_${"rggb" | "bggr" | "gbrg" | "grbg"}`;
/** What has to be decoded first. `be` is big-endian, and `Bgr` a file whose red and blue were swapped. */
export type Packing =
  | "yuyv"
  | "uyvy"
  | `${Mosaic}8`
  | `${"mono" | "rgb" | "bgr" | Mosaic}16${"" | "be"}`
  | `${"jpeg" | "png"}${"" | "Bgr"}`;

/** Pixels as received. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly encoding: Encoding | Packing;
  /** Bytes from one row to the next; zero for a JPEG or a PNG. */
  readonly stride: number;
  readonly data: Uint8Array;
}

export interface PlainImage extends Image {
  readonly encoding: Encoding;
}

/** 16-bit depth, compressed. */
export interface PackedDepth {
  readonly codec: "png" | "rvl";
  readonly data: Uint8Array;
  /** If it holds inverse depth: metres are a / (value - b). */
  readonly inverse?: { readonly a: number; readonly b: number } | undefined;
}

/** Along the optical axis, pixel for pixel with the colour image, without padding. Zero and NaN mean unknown. */
export interface Depth {
  readonly data: Float32Array | Uint16Array;
  readonly metresPerUnit: number;
  /** While this is set, `data` is empty. */
  readonly packed?: PackedDepth | undefined;
}

/** Never changed once handed over. */
export interface Frame extends Image {
  readonly camera: string;
  /** When it was exposed, on the cell's clock. */
  readonly observedAt: number;
  readonly intrinsics: Intrinsics | undefined;
  readonly depth: Depth | undefined;
  /** For a camera with no `pose` of its own: what tf said of it then. */
  readonly pose?: Pose | undefined;
  /** The pinhole through which the policy is to see it. Without this, the policy gets the lens's distortion too. */
  readonly policyIntrinsics?: Intrinsics | undefined;
}

/** With pixels and depth that can be read as they are. */
export interface PlainFrame extends Frame {
  readonly encoding: Encoding;
}

export interface Camera {
  readonly name: string;
  readonly mount: "scene" | "wrist";
  /** The optical frame (x right, y down, z forward): in the base frame, or for a wrist camera in the tool's. */
  readonly pose?: Pose | undefined;
  /** Where a wrist camera sees what the fingers hold. It stands in for calibration. */
  readonly betweenFingers?: Region | undefined;
  /** A renderer with no noise repeats its picture while nothing moves; a real camera that repeats is frozen. */
  readonly noiseFree: boolean;
}

export interface PlacedCamera extends Camera {
  readonly pose: Pose;
}

export const CHANNELS: Readonly<Record<Encoding, 1 | 3 | 4>> = { rgb8: 3, bgr8: 3, rgba8: 4, bgra8: 4, mono8: 1 };

export const isPlain = (image: Image): image is PlainImage => Object.hasOwn(CHANNELS, image.encoding);

export const isDecoded = (frame: Frame): frame is PlainFrame => isPlain(frame) && frame.depth?.packed === undefined;
