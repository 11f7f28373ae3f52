import type { Image } from "../../core/frames.js";
import type { Appearance } from "../../core/pixels.js";
import type { DepthView, Surroundings } from "../../core/solids.js";
import { findMarker } from "../calibration/find-marker.js";
import { boxAround } from "../finding/box.js";
import { inliersOf } from "../finding/outliers.js";
import { outlineOf } from "../finding/outline.js";
import { pointsOf } from "../finding/points.js";
import { survey } from "../finding/survey.js";
import { decodeDepth, decodeImage } from "./decode.js";
import { type Framing, native } from "./native.js";
import { type Rectification, rectify } from "./rectify.js";
import { segment } from "./segment.js";

const rgb = async (image: Image): Promise<Uint8Array> => native.rgb(await decodeImage(image));

/** What the worker can be asked for. */
export const operations = {
  decodeImage,
  decodeDepth,
  rgb,
  corners: async (image: Image, mask: Uint8Array | undefined, maxPoints: number, minDistancePixels: number) =>
    native.corners(await decodeImage(image), mask, maxPoints, minDistancePixels),
  track: async (images: readonly Image[], points: Float32Array, windowPixels: number) =>
    native.track(await Promise.all(images.map(decodeImage)), points, windowPixels),
  quality: async (image: Image) => native.quality(await decodeImage(image)),
  async resize(image: Image, framing: Framing, lens: Rectification | undefined) {
    const seen = lens ? rectify(await rgb(image), image, lens) : await decodeImage(image);
    return native.resize(seen, framing);
  },
  segment: async (image: Image, appearance: Appearance) => segment(await rgb(image), image, appearance),
  marker: async (image: Image) => findMarker(await rgb(image), image),
  survey: async (image: Image, view: DepthView, around: Surroundings, earlier: Uint8Array | undefined) =>
    survey(view, await rgb(image), around, earlier),
  outlineOf,
  pointsOf,
  inliersOf,
  boxAround,
};

export type Operations = typeof operations;

export interface Request {
  readonly id: number;
  readonly name: keyof Operations;
  readonly args: readonly unknown[];
}

export type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly error: string });
