import sharp from "sharp";
import type { PlainImage } from "../core/frames.js";
import { MAX_SIDE_PIXELS } from "../perception/pixels/checks.js";

/** From a PNG or JPEG file. */
export async function decodePicture(file: Uint8Array): Promise<PlainImage> {
  const picture = sharp(file, { limitInputPixels: MAX_SIDE_PIXELS ** 2 })
    .removeAlpha()
    .toColourspace("srgb");
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, encoding: "rgb8", stride: 3 * info.width, data };
}
