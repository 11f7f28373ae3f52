import { BYTES_PER_PIXEL } from "./encodings.js";
import type { Image } from "./frames.js";
import type { PixelBox } from "./vision.js";

/** A part of an uncompressed picture, on the same bytes. */
export function cropped<I extends Image>(
  { data, stride, encoding }: I,
  { left, top, right, bottom }: PixelBox,
): Image & Pick<I, "encoding"> {
  const from = top * stride + left * BYTES_PER_PIXEL[encoding];
  return { encoding, stride, width: right - left + 1, height: bottom - top + 1, data: data.subarray(from) };
}
