import { stat } from "node:fs/promises";
import { messageOf, Refusal } from "../../core/errors.js";
import type { PlainImage } from "../../core/frames.js";

const MAX_BYTES = 50_000_000;
const MAX_PIXELS = 50_000_000;
const LEAST_SIDE_PIXELS = 8;
const KEPT_SIDE_PIXELS = 448;
const FORMATS = ["png", "jpeg", "webp"];
const GREY = { r: 128, g: 128, b: 128 };

export interface Pictured {
  readonly picture: string | undefined;
  readonly otherPictures?: readonly string[] | undefined;
}

export interface ReferencePicture {
  readonly image: PlainImage;
  /** Where it is not transparent; absent if that is everywhere. */
  readonly mask: Uint8Array | undefined;
}

export const picturesOf = ({ picture, otherPictures = [] }: Pictured): string[] =>
  picture === undefined ? [] : [picture, ...otherPictures];

async function decode(file: string): Promise<ReferencePicture> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_BYTES) throw new Error(`it has ${stats.size} bytes and the limit is ${MAX_BYTES}`);
  const { default: sharp } = await import("sharp");
  const source = sharp(file, { limitInputPixels: MAX_PIXELS });
  const stated = await source.metadata();
  if (!FORMATS.includes(stated.format)) throw new Error(`its format is ${stated.format}`);
  if (Math.min(stated.width, stated.height) < LEAST_SIDE_PIXELS)
    throw new Error(`it is ${stated.width} by ${stated.height} pixels, and each side needs ${LEAST_SIDE_PIXELS}`);
  const sized = source
    .rotate()
    .resize(KEPT_SIDE_PIXELS, KEPT_SIDE_PIXELS, { fit: "inside", withoutEnlargement: true })
    .toColourspace("srgb");
  const { data, info } = await sized.clone().flatten({ background: GREY }).raw().toBuffer({ resolveWithObject: true });
  const image = { width: info.width, height: info.height, encoding: "rgb8", stride: 3 * info.width, data } as const;
  const alpha = stated.hasAlpha ? await sized.extractChannel("alpha").raw().toBuffer() : undefined;
  const mask = alpha && new Uint8Array(alpha).map((level) => level >> 7);
  if (mask && !mask.includes(1)) throw new Error("it is wholly transparent");
  return { image, mask: mask?.includes(0) ? mask : undefined };
}

/** Upright, and shrunk if it is large. Throws a `Refusal` if the file cannot be used. */
export function readReference(file: string): Promise<ReferencePicture> {
  return decode(file).catch((error: unknown) => {
    const why = messageOf(error).split("\n")[0];
    throw new Refusal(
      "badPicture",
      `Cannot use the picture ${file}: ${why}. Give a PNG, JPEG or WebP file that is cropped to the thing.`,
    );
  });
}

/** Throws the `Refusal` that a search would otherwise meet with the arm under way. */
export async function checkReferences(objects: readonly Pictured[]): Promise<void> {
  for (const file of objects.flatMap(picturesOf)) await readReference(file);
}
