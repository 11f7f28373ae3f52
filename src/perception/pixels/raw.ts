// Raw encodings, converted as cv_bridge converts them, since that is what most policies were trained on.
import { BYTES_PER_PIXEL } from "../../core/encodings.js";
import { CHANNELS, type Encoding, type Image, type PlainImage } from "../../core/frames.js";
import type { Size } from "./regions.js";

export const packed = ({ width, height }: Size, encoding: Encoding, data: ArrayBufferView): PlainImage => ({
  width,
  height,
  encoding,
  stride: width * CHANNELS[encoding],
  data: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
});

/** 4:2:2 of even width, by BT.601 with luma from 16 to 235. */
export function fromYuv(image: Image): PlainImage {
  const { width, height, stride, data } = image;
  const luma = image.encoding === "yuyv" ? 0 : 1;
  const rgb = new Uint8ClampedArray(3 * width * height);
  for (let row = 0, out = 0; row < height; row++) {
    for (let at = row * stride, end = at + 2 * width; at < end; at += 4) {
      const u = (data[at + 1 - luma] as number) - 128;
      const v = (data[at + 3 - luma] as number) - 128;
      for (let second = 0; second <= 2; second += 2) {
        const y = 1.164 * Math.max((data[at + luma + second] as number) - 16, 0);
        rgb[out++] = y + 1.596 * v;
        rgb[out++] = y - 0.813 * v - 0.391 * u;
        rgb[out++] = y + 2.018 * u;
      }
    }
  }
  return packed(image, "rgb8", rgb);
}

/** From 16 bits a channel to 8. */
export function narrowed({ width, height, encoding, stride, data }: Image): Image {
  const count = (width * BYTES_PER_PIXEL[encoding]) / 2;
  const high = encoding.endsWith("be") ? 0 : 1;
  const bytes = new Uint8Array(count * height);
  for (let row = 0, out = 0; row < height; row++) {
    for (let at = row * stride, end = at + 2 * count; at < end; at += 2)
      bytes[out++] = (256 * (data[at + high] as number) + (data[at + 1 - high] as number) + 128) / 257;
  }
  return { width, height, encoding: encoding.replace(/16.*/, "8") as Image["encoding"], stride: count, data: bytes };
}

/** An 8-bit Bayer mosaic of at least 2 by 2, interpolated bilinearly. */
export function fromMosaic(image: Image): PlainImage {
  const { width, height, stride, data } = image;
  const channels = [...image.encoding.slice("bayer_".length, -1)].map((letter) => "rgb".indexOf(letter));
  const channelAt = (x: number, y: number): number => channels[2 * (y & 1) + (x & 1)] as number;
  const at = (row: number, x: number): number => data[row + x] as number;
  const rgb = new Uint8Array(3 * width * height);
  for (let y = 0, out = 0; y < height; y++) {
    // Mirroring at the edges keeps each neighbour's colour.
    const [up, row, down] = [Math.abs(y - 1) * stride, y * stride, (y + 1 < height ? y + 1 : y - 1) * stride];
    for (let x = 0; x < width; x++, out += 3) {
      const left = Math.abs(x - 1);
      const right = x + 1 < width ? x + 1 : x - 1;
      const beside = at(row, left) + at(row, right);
      const over = at(up, x) + at(down, x);
      const own = channelAt(x, y);
      rgb[out + own] = at(row, x);
      if (own === 1) {
        rgb[out + channelAt(left, y)] = (beside + 1) >> 1;
        rgb[out + channelAt(x, y + 1)] = (over + 1) >> 1;
      } else {
        rgb[out + 1] = (beside + over + 2) >> 2;
        rgb[out + 2 - own] = (at(up, left) + at(up, right) + at(down, left) + at(down, right) + 2) >> 2;
      }
    }
  }
  return packed(image, "rgb8", rgb);
}
