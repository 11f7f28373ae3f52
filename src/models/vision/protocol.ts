// What passes between Pawl and a model's worker.
import type { Effect } from "../../core/effects.js";
import type { PlainImage } from "../../core/frames.js";
import type { Reading } from "../../core/head.js";
import type { Detector, Embedder, Segmenter, TextMatcher } from "../../core/vision.js";
import type { Endpoint } from "../wire/endpoint.js";

export const ROLES = ["embedder", "textMatcher", "detector", "segmenter"] as const;
export type Role = (typeof ROLES)[number];

export const PROVIDERS = ["cpu", "cuda", "tensorrt"] as const;

export interface Hardware {
  readonly provider: (typeof PROVIDERS)[number];
  readonly device: number;
  readonly threads: number;
  readonly niceness: number;
}

export interface EncoderFolders {
  readonly image: string;
  readonly text: string;
}

export type Source =
  | { readonly encoders: EncoderFolders; readonly head: string | undefined; readonly hardware: Hardware }
  | { readonly folder: string; readonly hardware: Hardware }
  | { readonly endpoint: Endpoint; readonly role: "detector" | "segmenter" };

/** Each role is one function, as are a head and its encoders. */
export interface Calls {
  readonly embedder: Embedder["embed"];
  readonly textMatcher: TextMatcher["match"];
  readonly detector: Detector["detect"];
  readonly segmenter: Segmenter["segment"];
  readonly encoders: (
    pictures: readonly PlainImage[],
    names: readonly string[],
  ) => Promise<{ pictures: Float32Array[]; names: Float32Array[] }>;
  /** To `prepare` only encodes, and gives nothing. */
  readonly head: (
    pictures: readonly PlainImage[],
    effects: readonly Effect[],
    job: "prepare" | "read",
  ) => Promise<Reading | undefined>;
}

/** A worker is sent its source first, and then one call at a time. */
export type Request = { readonly source: Source } | { readonly args: readonly unknown[] };

/** `code` is that of a `Refusal`. */
export type Reply = { readonly result: unknown } | { readonly error: string; readonly code?: string | undefined };
