// These block, so they are for worker threads.
import { isFile } from "../../core/encodings.js";
import { type Depth, type Frame, type Image, isPlain, type PackedDepth, type PlainImage } from "../../core/frames.js";
import { MAX_SIDE_PIXELS } from "./checks.js";
import { fromMosaic, fromYuv, narrowed, packed } from "./raw.js";
import type { Size } from "./regions.js";
import { fromRvl } from "./rvl.js";

async function fromFile(file: Uint8Array, { width, height }: Size, depth: boolean): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  // Webcams' JPEGs often have stray bytes, which libjpeg only warns of.
  const options = { limitInputPixels: MAX_SIDE_PIXELS ** 2, failOn: "error", ignoreIcc: true } as const;
  const picture = sharp(file, options).removeAlpha();
  const raw = depth ? picture.toColourspace("grey16").raw({ depth: "ushort" }) : picture.toColourspace("srgb").raw();
  const { data, info } = await raw.toBuffer({ resolveWithObject: true });
  if (info.width !== width || data.length !== width * height * (depth ? 2 : 3))
    throw new Error(`the file holds no ${width}×${height} picture`);
  return data;
}

/** A plain image comes back as it is. Rejects for a damaged file. */
export async function decodeImage(image: Image): Promise<PlainImage> {
  if (isPlain(image)) return image;
  const { encoding } = image;
  if (isFile(encoding))
    return packed(image, encoding.endsWith("Bgr") ? "bgr8" : "rgb8", await fromFile(image.data, image, false));
  if (encoding === "yuyv" || encoding === "uyvy") return fromYuv(image);
  const bytes = encoding.includes("16") ? narrowed(image) : image;
  return isPlain(bytes) ? bytes : fromMosaic(bytes);
}

async function valuesOf({ codec, data }: PackedDepth, size: Size): Promise<Uint16Array> {
  if (codec === "rvl") return fromRvl(data, size.width * size.height);
  return new Uint16Array(new Uint8Array(await fromFile(data, size, true)).buffer);
}

export async function decodeDepth(depth: Depth, size: Size): Promise<Depth> {
  const { packed: file, metresPerUnit } = depth;
  if (file === undefined) return depth;
  const values = await valuesOf(file, size);
  if (file.inverse === undefined) return { data: values, metresPerUnit };
  const { a, b } = file.inverse;
  return { data: new Float32Array(values).map((value) => (value === 0 ? Number.NaN : a / (value - b))), metresPerUnit };
}

export async function decodeFrame(frame: Frame): Promise<Frame> {
  return { ...frame, ...(await decodeImage(frame)), depth: frame.depth && (await decodeDepth(frame.depth, frame)) };
}
