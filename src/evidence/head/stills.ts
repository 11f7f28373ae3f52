// The pictures that a head reads of a look. Training and the witness both go by this.
import { cropped } from "../../core/crop.js";
import type { Camera, PlainImage } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import type { PixelBox } from "../../core/vision.js";

/** DINOv2 is exported for this side. A picture that is hardly larger is scaled only once, by the encoder. */
const SIDE_PIXELS = 224;
const MAX_SIDE_PIXELS = 256;

/** A deed has no one spot, and an uncalibrated camera cannot tell where the hand is: those get the middle. */
export type Crop = PixelBox | "middle" | undefined;

export interface Part<Picture> {
  readonly picture: Picture;
  readonly crop: Crop;
}

/** One camera's share of a look. */
export interface Pair<Picture> {
  readonly mount: Camera["mount"];
  readonly before: Picture;
  readonly after: Picture;
  /** Around the action. */
  readonly box?: PixelBox | undefined;
}

export const cropsOf = (mount: Camera["mount"], box: PixelBox | undefined): Crop[] =>
  mount === "scene" ? [undefined, box ?? "middle"] : [undefined];

/** In the graph's order: each camera before and after, and then its crops of the two. */
export const partsOf = <Picture>(pairs: readonly Pair<Picture>[]): Part<Picture>[] =>
  pairs.flatMap(({ mount, before, after, box }) =>
    cropsOf(mount, box).flatMap((crop) => [
      { picture: before, crop },
      { picture: after, crop },
    ]),
  );

/** Small, since it is copied to the head's process from the reflex's thread. */
export async function stillOf({ picture, crop }: Part<PlainImage>, pixels: Pixels): Promise<PlainImage> {
  const [x, y] = crop === "middle" ? [picture.width >> 2, picture.height >> 2] : [0, 0];
  const inset = { left: x, top: y, right: picture.width - x - 1, bottom: picture.height - y - 1 };
  const box = typeof crop === "object" ? crop : inset;
  if (box.right >= picture.width || box.bottom >= picture.height) throw new Error("a crop is outside its picture");
  const part = cropped(picture, box);
  const small = Math.max(part.width, part.height) <= MAX_SIDE_PIXELS;
  const { width, height } = small ? part : { width: SIDE_PIXELS, height: SIDE_PIXELS };
  const data = await pixels.policyImage(part, { size: width, height, fit: "stretch" });
  return { width, height, encoding: "rgb8", stride: 3 * width, data };
}
