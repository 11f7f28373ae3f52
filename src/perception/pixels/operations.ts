import type { Image } from "../../core/frames.js";
import type { Appearance } from "../../core/pixels.js";
import { native } from "./native.js";
import { segment } from "./segment.js";

/** What the worker can be asked for. */
export const operations = {
  corners: native.corners.bind(native),
  track: native.track.bind(native),
  quality: native.quality.bind(native),
  rgb: native.rgb.bind(native),
  resizeWithPad: native.resizeWithPad.bind(native),
  segment: (image: Image, appearance: Appearance) => segment(native.rgb(image), image, appearance),
};

export type Operations = typeof operations;

export interface Request {
  readonly id: number;
  readonly name: keyof Operations;
  readonly args: readonly unknown[];
}

export type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly error: string });
