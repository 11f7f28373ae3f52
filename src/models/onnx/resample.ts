// Scaling as each model was trained with it. Another filter moves an embedding more than ONNX does.
import type { Rgb, Size } from "../vision/picture.js";

const FILTERS = {
  bilinear: { reach: 1, weight: (x: number) => Math.max(0, 1 - x) },
  bicubic: {
    reach: 2,
    weight: (x: number) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0),
  },
};

/** Pillow's fixed point. It decides which way a half rounds, and that alone can move a faint box by pixels. */
const WEIGHT_STEPS = 2 ** 22;

export type Filter = keyof typeof FILTERS;

/** Scales each row to `length`, and lays it down as a column, so that twice is the whole job. */
function scaleRows(from: ArrayLike<number>, size: Size, to: Output, length: number, how: Scaling): void {
  const { reach, weight } = FILTERS[how.filter];
  const { channels } = how;
  const scale = size.width / length;
  const spread = how.antialias ? Math.max(1, scale) : 1;
  for (let x = 0; x < length; x++) {
    const centre = (x + 0.5) * scale;
    const first = Math.max(0, Math.round(centre - reach * spread));
    const count = Math.min(size.width, Math.round(centre + reach * spread)) - first;
    const parts = Float64Array.from({ length: count }, (_, i) => weight(Math.abs(first + i + 0.5 - centre) / spread));
    const total = parts.reduce((sum, part) => sum + part);
    const weights = parts.map((part) => Math.round((part / total) * WEIGHT_STEPS) / WEIGHT_STEPS);
    for (let y = 0; y < size.height; y++) {
      for (let channel = 0; channel < channels; channel++) {
        let sum = 0;
        for (let i = 0, at = (y * size.width + first) * channels + channel; i < count; i++, at += channels)
          sum += (weights[i] as number) * (from[at] as number);
        to[(x * size.height + y) * channels + channel] = how.round ? Math.round(sum) : sum;
      }
    }
  }
}

type Output = Uint8ClampedArray | Float32Array;

interface Scaling {
  readonly filter: Filter;
  readonly channels: number;
  readonly antialias: boolean;
  readonly round: boolean;
}

function scale(data: ArrayLike<number>, from: Size, to: Size, how: Scaling): Output {
  const Values = how.round ? Uint8ClampedArray : Float32Array;
  const turned = new Values(how.channels * to.width * from.height);
  const scaled = new Values(how.channels * to.width * to.height);
  scaleRows(data, from, turned, to.width, how);
  scaleRows(turned, { width: from.height, height: to.width }, scaled, to.height, how);
  return scaled;
}

/** As Pillow's `resize`. */
export function scalePicture(picture: Rgb, to: Size, filter: Filter): Rgb {
  const { buffer } = scale(picture.data, picture, to, { filter, channels: 3, antialias: true, round: true });
  return { width: to.width, height: to.height, data: new Uint8Array(buffer) };
}

/** As PyTorch's bilinear `interpolate`. */
export const scaleField = (field: Float32Array, from: Size, to: Size): Float32Array =>
  scale(field, from, to, { filter: "bilinear", channels: 1, antialias: false, round: false }) as Float32Array;
