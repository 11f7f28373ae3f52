import type { PlainImage } from "./frames.js";
import type { Blob } from "./pixels.js";

/** The outermost columns and rows, in the picture's own pixels. */
export type PixelBox = Blob["box"];

export interface Detection {
  readonly box: PixelBox;
  readonly score: number;
  readonly label: string;
}

export interface DetectOptions {
  /** Phrases parted by full stops. A detector with fixed classes gives every thing that it sees. */
  readonly query: string;
  readonly boxThreshold: number;
  readonly textThreshold: number;
}

export interface Detector {
  readonly label: string;
  /** Likeliest first. */
  detect(image: PlainImage, options: DetectOptions): Promise<readonly Detection[]>;
}

export interface Segment {
  /** One byte a pixel of the whole image, without padding: 1 inside. */
  readonly mask: Uint8Array;
  readonly score: number;
}

export interface Segmenter {
  readonly label: string;
  /** Likeliest first. */
  segment(image: PlainImage, box: PixelBox): Promise<readonly Segment[]>;
}

/** Each vector is of unit length. */
export interface Features {
  readonly whole: Float32Array;
  /** `side` rows of `side` patches, each as long as `whole`. */
  readonly patches: Float32Array;
  readonly side: number;
}

/** Describes a picture so that pictures of one thing come out alike, as DINOv2 does. */
export interface Embedder {
  readonly label: string;
  /** The whole picture is stretched to the model's square, so the caller crops and pads. */
  embed(image: PlainImage): Promise<Features>;
}

/** Compares pictures with words, as SigLIP does. */
export interface TextMatcher {
  readonly label: string;
  /** For each text by itself, from 0 to 1. The whole picture is stretched to the model's square. */
  match(image: PlainImage, texts: readonly string[]): Promise<readonly number[]>;
}

/**
 * The cell's frozen models, each absent unless the cell file names one. They run off the main thread. Each call is a
 * clock job already, and rejects with the cause if the model fails or is late.
 */
export interface Vision {
  readonly detector?: Detector | undefined;
  readonly segmenter?: Segmenter | undefined;
  readonly embedder?: Embedder | undefined;
  readonly textMatcher?: TextMatcher | undefined;
  close(): Promise<void>;
}
