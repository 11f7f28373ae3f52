import type { Image, PlainImage } from "../core/frames.js";
import type { Pixels } from "../core/pixels.js";

/** Packed RGB of this size. Boxes and intrinsics are in the lens's own pixels, so it is not rectified as a policy's is. */
export async function stretched(
  image: Image,
  { width, height }: Pick<Image, "width" | "height">,
  pixels: Pick<Pixels, "policyImage">,
): Promise<PlainImage> {
  const unrectified = { ...image, policyIntrinsics: undefined };
  const data = await pixels.policyImage(unrectified, { size: width, height, fit: "stretch" });
  return { width, height, encoding: "rgb8", stride: 3 * width, data };
}
