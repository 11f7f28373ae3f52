import { CHANNELS, type PlainImage } from "../core/frames.js";
import type { Appearance, Blob } from "../core/pixels.js";
import { weightsOf } from "./pixels/histogram.js";
import { type Hsv, hsvOf, NEUTRAL_SATURATION } from "./pixels/hsv.js";

const SAMPLES_ACROSS = 32;

function samplesOf(image: PlainImage, box: Blob["box"], wanted: (at: number) => boolean): Hsv[] {
  const { width, stride, data, encoding } = image;
  const channels = CHANNELS[encoding];
  const order = channels === 1 ? [0, 0, 0] : encoding.startsWith("bgr") ? [2, 1, 0] : [0, 1, 2];
  const step = Math.ceil((Math.max(box.right - box.left, box.bottom - box.top) + 1) / SAMPLES_ACROSS);
  const samples: Hsv[] = [];
  for (let y = box.top; y <= box.bottom; y += step) {
    for (let x = box.left; x <= box.right; x += step) {
      const [red = 0, green = 0, blue = 0] = order.map((channel) => data[y * stride + x * channels + channel]);
      if (wanted(y * width + x)) samples.push(hsvOf(red, green, blue));
    }
  }
  return samples;
}

/** The colours of what is under the mask. */
export function appearanceIn(image: PlainImage, { box, mask }: Blob): Appearance {
  const thing = samplesOf(image, box, (at) => mask[at] === 1);
  const coloured = thing.filter(({ saturation }) => saturation >= NEUTRAL_SATURATION);
  const hasColour = coloured.length >= 0.2 * thing.length;
  const kept = hasColour ? coloured : thing;
  const median = kept.map(({ value }) => value).sort((a, b) => a - b)[kept.length >> 1] ?? 0;
  return {
    kind: "histogram",
    weights: weightsOf(kept),
    value: hasColour ? [0.25 * median, 1] : [Math.max(0, 0.7 * median - 0.05), Math.min(1, median + 0.2)],
  };
}
