import type { Frame, Image, PlainFrame } from "./frames.js";
import type { OrientedBox } from "./grounding.js";
import type { BoxOptions, DepthView, InlierOptions, Outline, Surroundings, Survey } from "./solids.js";

/** Hues from red (bin 0 starts at 0°), and saturations from grey to pure. */
export const HUE_BINS = 72;
export const SATURATION_BINS = 16;

/** What a thing looks like, as plain data. Saturation and value span 0 to 1. */
export type Appearance =
  | {
      readonly kind: "colour";
      readonly hueDegrees: number;
      /** Half the width of the band of hues; 180 takes every hue, as white, grey and black do. */
      readonly hueToleranceDegrees: number;
      readonly saturation: readonly [low: number, high: number];
      readonly value: readonly [low: number, high: number];
    }
  | {
      readonly kind: "histogram";
      /** `HUE_BINS` rows of `SATURATION_BINS`; the commonest is 1. */
      readonly weights: readonly number[];
      readonly value: readonly [low: number, high: number];
    };

export interface CornerOptions {
  /** One byte a pixel, without padding; corners lie only where it is not zero. */
  readonly mask?: Uint8Array | undefined;
  readonly maxPoints: number;
  readonly minDistancePixels: number;
}

export interface TrackOptions {
  /** The side of the patch that is followed: odd, from 5 to 31. The default is 9, which suits small things. */
  readonly windowPixels?: number | undefined;
}

export interface Tracks {
  /** x, y in the last image; for a lost point, where it was last seen. */
  readonly points: Float32Array;
  /** 1 for a point that was followed through every image, and back again at each step. */
  readonly ok: Uint8Array;
}

export interface Quality {
  /** Mean grey level, from 0 to 1. */
  readonly brightness: number;
  /** The share of an 8 by 8 grid of tiles that have detail above the sensor's noise. */
  readonly texturedShare: number;
}

export interface Blob {
  readonly areaPixels: number;
  readonly centroid: readonly [x: number, y: number];
  /** The outermost columns and rows that belong to it. */
  readonly box: { readonly left: number; readonly top: number; readonly right: number; readonly bottom: number };
  readonly touchesBorder: boolean;
  /** One byte a pixel of the whole image, without padding: 1 inside. */
  readonly mask: Uint8Array;
}

export interface PolicyImageOptions {
  /** The width in pixels, and without `height` the side of a square. */
  readonly size: number;
  readonly height?: number | undefined;
  /** For a picture of another shape: centre it on black (the default), cut off what is over, or distort it. */
  readonly fit?: "pad" | "crop" | "stretch" | undefined;
  readonly filter?: "bilinear" | "lanczos" | undefined;
  /** The central share of the picture's area that is kept, from 0.01 to 1. */
  readonly keptArea?: number | undefined;
  readonly rotate180?: boolean | undefined;
  /** Swaps left and right. */
  readonly mirror?: boolean | undefined;
  /** All of red, then green, then blue. */
  readonly planar?: boolean | undefined;
}

/**
 * Pixel work, off the main thread. Points are x, y pairs with (0, 0) at the centre of the top left pixel. Arguments
 * are copied, never changed. Each call is a clock job already, so it must not be put inside another.
 */
export interface Pixels {
  /** The frame with plain pixels and depth. The other calls take any encoding, and decode it each time. */
  decode(frame: Frame): Promise<PlainFrame>;
  /** Points that can be tracked, best first: those deep inside the mask come before those on its outline. */
  corners(image: Image, options: CornerOptions): Promise<Float32Array>;
  /** Follows points of the first image through the rest, which have the same size. */
  track(images: readonly Image[], points: Float32Array, options?: TrackOptions): Promise<Tracks>;
  quality(image: Image): Promise<Quality>;
  /** At most eight blobs, largest first, without specks. Print and highlights inside a thing belong to it. */
  segment(image: Image, appearance: Appearance): Promise<Blob[]>;
  /** Packed RGB. With only a size, it is what openpi's `resize_with_pad` gives. */
  policyImage(image: Image & Partial<Frame>, options: PolicyImageOptions): Promise<Uint8Array>;
  png(image: Image): Promise<Uint8Array>;
  /** The picture or a part of it, for a language model. It is shrunk, if need be, to no more than this a side. */
  jpeg(image: Image, sidePixels: number, part?: Blob["box"]): Promise<Uint8Array>;
  /** What stands on the table, or why this depth is of no use. `earlier` is the `room` of another camera's survey. */
  survey(image: Image, view: DepthView, around: Surroundings, earlier?: Uint8Array): Promise<Survey | string>;
  /** A mask within a box, less a survey's foreign pixels. Undefined if those are half of it or more. */
  outline(view: DepthView, mask: Uint8Array, box: Blob["box"], foreign: Uint8Array): Promise<Outline | undefined>;
  /** The masked pixels that have a depth, as x, y, z triples in the base frame; thinned evenly to 20,000. */
  points(view: DepthView, mask: Uint8Array): Promise<Float32Array>;
  /** Of such triples, those that are neither noise to DBSCAN nor unusually far from their 20 nearest neighbours. */
  inliers(points: Float32Array, options: InlierOptions): Promise<Float32Array>;
  /** The same triples give the same box. It rejects for fewer than four. */
  box(points: Float32Array, options?: BoxOptions): Promise<OrientedBox>;
  /** Ends the worker; pending and later calls reject. */
  close(): Promise<void>;
}
