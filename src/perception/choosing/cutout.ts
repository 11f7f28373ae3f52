import { CHANNELS, type PlainImage } from "../../core/frames.js";
import type { Proposal } from "../../core/grounding.js";
import type { PixelBox } from "../../core/vision.js";
import { cropped } from "../crop.js";

/** A box of a picture, and which of its pixels are the thing. */
export class Cutout {
  readonly image: PlainImage;
  readonly #order: readonly [red: number, green: number, blue: number];

  constructor(
    private readonly whole: PlainImage,
    private readonly part: Pick<Proposal, "box" | "mask">,
  ) {
    const { left, top, right, bottom } = part.box;
    const within = left >= 0 && left <= right && right < whole.width && top >= 0 && top <= bottom;
    if (!(within && bottom < whole.height && [left, top, right, bottom].every(Number.isInteger)))
      throw new RangeError(`The box (${left}, ${top}) to (${right}, ${bottom}) is not whole pixels of the picture.`);
    this.image = cropped(whole, part.box);
    const { encoding } = whole;
    this.#order = CHANNELS[encoding] === 1 ? [0, 0, 0] : encoding.startsWith("bgr") ? [2, 1, 0] : [0, 1, 2];
  }

  /** `across` and `down` are shares of the box, from 0 up to 1. */
  has(across: number, down: number): boolean {
    const { box, mask } = this.part;
    const [x, y] = this.#pixel(across, down);
    return mask === undefined || mask[(box.top + y) * this.whole.width + box.left + x] !== 0;
  }

  colour(across: number, down: number): number[] {
    const { data, stride, encoding } = this.image;
    const [x, y] = this.#pixel(across, down);
    return this.#order.map((channel) => data[y * stride + x * CHANNELS[encoding] + channel] as number);
  }

  #pixel(across: number, down: number): readonly [number, number] {
    return [Math.floor(across * this.image.width), Math.floor(down * this.image.height)];
  }
}

/** The middle of a picture: this share of each side. */
export function middleOf({ width, height }: PlainImage, share: number): PixelBox {
  const [left, top] = [Math.floor((width * (1 - share)) / 2), Math.floor((height * (1 - share)) / 2)];
  return { left, top, right: width - 1 - left, bottom: height - 1 - top };
}
