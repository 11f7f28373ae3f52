import { CHANNELS, type PlainImage } from "../core/frames.js";
import type { Appearance, Blob } from "../core/pixels.js";
import { appearanceOf } from "./pixels/histogram.js";
import { type Hsv, hsvOf } from "./pixels/hsv.js";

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
  return appearanceOf(samplesOf(image, box, (at) => mask[at] === 1));
}
