import { BYTES_PER_PIXEL, isFile } from "../../core/encodings.js";
import type { Image } from "../../core/frames.js";
import type { DepthView } from "../../core/solids.js";
import type { Size } from "./regions.js";

export const MAX_SIDE_PIXELS = 8192;
export const MAX_POINTS = 4096;
export const MAX_IMAGES = 512;
/** One for each pixel of a 1920 by 1080 frame. */
const MAX_CLOUD = 1920 * 1080;

export function checkWhole(name: string, value: number, low: number, high: number): void {
  if (!Number.isInteger(value) || value < low || value > high) {
    throw new RangeError(`${name} must be a whole number from ${low} to ${high}, not ${value}.`);
  }
}

/** The pixels alone, checked. Posting the original would copy its depth, and all of the buffer under it. */
export function checked<I extends Image>(image: I): Image & Pick<I, "encoding"> {
  const { width, height, encoding, stride, data } = image;
  if (!Object.hasOwn(BYTES_PER_PIXEL, encoding)) {
    const known = Object.keys(BYTES_PER_PIXEL).join(", ");
    throw new RangeError(`An image's encoding must be one of ${known}, not ${encoding}.`);
  }
  checkWhole("An image's width", width, 1, MAX_SIDE_PIXELS);
  checkWhole("An image's height", height, 1, MAX_SIDE_PIXELS);
  if (isFile(encoding)) return { width, height, encoding, stride, data };
  const rowBytes = width * BYTES_PER_PIXEL[encoding];
  checkWhole("An image's stride", stride, rowBytes, 8 * MAX_SIDE_PIXELS);
  const bytes = stride * (height - 1) + rowBytes;
  if (data.length < bytes) {
    throw new RangeError(`A ${width} by ${height} ${encoding} image needs ${bytes} bytes, but has ${data.length}.`);
  }
  return { width, height, encoding, stride, data: data.subarray(0, bytes) };
}

export function copyOf<I extends Image>(image: I): Image & Pick<I, "encoding"> & { data: Uint8Array<ArrayBuffer> } {
  const pixels = checked(image);
  return { ...pixels, data: new Uint8Array(pixels.data) };
}

export function checkMask(mask: Uint8Array, { width, height }: Size): Uint8Array {
  if (mask.length === width * height) return mask;
  throw new RangeError(`A mask needs one byte for each of ${width} by ${height} pixels, not ${mask.length}.`);
}

/** Without whatever else the view holds, which would be copied too. */
export function checkDepth({ width, height, depth, intrinsics, pose }: DepthView): DepthView {
  if (depth.data.length !== width * height)
    throw new RangeError(`Depth needs a value for each of ${width} by ${height} pixels, not ${depth.data.length}.`);
  if (!(intrinsics.fx > 0 && intrinsics.fy > 0)) throw new RangeError("A camera's fx and fy must be above zero.");
  return { width, height, depth, intrinsics, pose };
}

export function checkCloud(points: Float32Array): Float32Array {
  checkWhole("The number of x, y, z triples", points.length / 3, 0, MAX_CLOUD);
  return points;
}
