import { CHANNELS, type PlainImage } from "../../core/frames.js";
import type { Detection, PixelBox } from "../../core/vision.js";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Three bytes a pixel, without padding. */
export interface Rgb extends Size {
  readonly data: Uint8Array;
}

/** x0, y0, x1, y1, with (0, 0) at the outer corner of the top left pixel, as detectors have it. */
export type Edges = readonly [number, number, number, number];

export function rgbOf({ width, height, encoding, stride, data }: PlainImage): Rgb {
  const step = CHANNELS[encoding];
  const [red, green, blue] = step === 1 ? [0, 0, 0] : encoding.startsWith("bgr") ? [2, 1, 0] : [0, 1, 2];
  const rgb = new Uint8Array(3 * width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = y * stride; x < width; x++, from += step) {
      rgb[to++] = data[from + red] as number;
      rgb[to++] = data[from + green] as number;
      rgb[to++] = data[from + blue] as number;
    }
  }
  return { width, height, data: rgb };
}

export const edgesOf = ({ left, top, right, bottom }: PixelBox): Edges => [left, top, right + 1, bottom + 1];

export interface Candidate extends Omit<Detection, "box"> {
  readonly edges: Edges;
}

/** Those that pass the threshold and cover a pixel of the picture, likeliest first. */
export function detectionsOf(candidates: readonly Candidate[], { width, height }: Size, least: number): Detection[] {
  return candidates
    .map(({ edges: [x0, y0, x1, y1], score, label }) => {
      const [left, top] = [Math.max(0, Math.round(x0)), Math.max(0, Math.round(y0))];
      const [right, bottom] = [Math.min(width, Math.round(x1)) - 1, Math.min(height, Math.round(y1)) - 1];
      return { box: { left, top, right, bottom }, score, label };
    })
    .filter(({ box, score }) => score > least && box.right >= box.left && box.bottom >= box.top)
    .sort((a, b) => b.score - a.score);
}
