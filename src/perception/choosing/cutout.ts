import { cropped } from "../../core/crop.js";
import { CHANNELS, type PlainImage } from "../../core/frames.js";
import type { Proposal } from "../../core/grounding.js";
import type { PixelBox } from "../../core/vision.js";

const SQUARE_PIXELS = 224;
const SQUARE_MARGIN = 1.1;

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

  /** The thing alone on a white square, as a shop shows it. A large one is thinned, since this runs beside the reflex. */
  onWhite(): PlainImage {
    const { data, stride, encoding, width, height } = this.image;
    const { box, mask } = this.part;
    const span = Math.floor(SQUARE_MARGIN * Math.max(width, height));
    const side = Math.min(SQUARE_PIXELS, span);
    const source = (at: number, length: number): number => Math.floor(((at + 0.5) * span) / side - (span - length) / 2);
    const [red, green, blue] = this.#order;
    const square = new Uint8Array(3 * side * side).fill(255);
    for (let row = 0; row < side; row++) {
      const y = source(row, height);
      for (let column = 0; column < side && y >= 0 && y < height; column++) {
        const x = source(column, width);
        if (x < 0 || x >= width || mask?.[(box.top + y) * this.whole.width + box.left + x] === 0) continue;
        const from = y * stride + x * CHANNELS[encoding];
        const to = 3 * (row * side + column);
        square[to] = data[from + red] as number;
        square[to + 1] = data[from + green] as number;
        square[to + 2] = data[from + blue] as number;
      }
    }
    return { width: side, height: side, encoding: "rgb8", stride: 3 * side, data: square };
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
