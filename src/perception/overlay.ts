import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import sharp from "sharp";
import { messageOf, Refusal } from "../core/errors.js";
import type { Image } from "../core/frames.js";
import { WorkerPixels } from "./pixels/index.js";
import type { Size } from "./pixels/regions.js";
import { type Shift, shiftBetween } from "./shift.js";

export interface Overlay {
  /** The training frame, the live one, and the first in magenta over the second in green. */
  readonly picture: string;
  /** Undefined, like `moved`, where the two have too little in common. */
  readonly shift: Shift | undefined;
  readonly moved: boolean | undefined;
  readonly words: string;
}

const MAX_PICTURE_PIXELS = 50_000_000;
const PANEL_PIXELS = 640;
/** Of the picture's width: three pixels of what most policies see. */
const MOVED_SHARE = 3 / 224;
const BLACK_LEVEL = 8;

/** Packed RGB of this size. A training frame may have been squeezed into a square, or padded to one. */
async function trainingFrame(file: string, { width, height }: Size): Promise<Buffer> {
  const read = (fit: "fill" | "cover"): Promise<Buffer> =>
    sharp(file, { limitInputPixels: MAX_PICTURE_PIXELS })
      .flatten()
      .resize(width, height, { fit })
      .toColourspace("srgb")
      .raw()
      .toBuffer();
  const whole = await read("fill");
  const padded = whole.subarray(0, 3 * width).every((level) => level < BLACK_LEVEL);
  return padded ? read("cover") : whole;
}

async function sideBySide(training: Buffer, live: Buffer, { width, height }: Size): Promise<Buffer> {
  const grey = (rgb: Buffer, at: number): number => ((rgb[at] ?? 0) + 2 * (rgb[at + 1] ?? 0) + (rgb[at + 2] ?? 0)) / 4;
  const both = Buffer.from(training.map((_, i) => grey(i % 3 === 1 ? live : training, i - (i % 3))));
  const raw = { width, height, channels: 3 } as const;
  return sharp({ create: { ...raw, width: 3 * width, background: "black" } })
    .composite([training, live, both].map((input, i) => ({ input, raw, left: i * width, top: 0 })))
    .png()
    .toBuffer();
}

function wordsFor(shift: Shift | undefined): string {
  if (shift === undefined) return "The two have too little in common to measure a shift. Compare them by eye.";
  const { pixels, right, down, turnDegrees, zoom, share } = shift;
  const way = (value: number, more: string, less: string) => `${Math.abs(value).toFixed(1)} ${value < 0 ? less : more}`;
  const how = [
    way(right, "right", "left"),
    way(down, "down", "up"),
    way(turnDegrees, "degrees clockwise", "degrees anticlockwise"),
    way(100 * (zoom - 1), "% larger", "% smaller"),
  ];
  const next = share > MOVED_SHARE ? " Aim the camera until the green and magenta edges meet." : "";
  return `The scene is ${pixels.toFixed(1)} pixels from where it was in training (${how.join(", ")}).${next}`;
}

/** Lays a training frame over a live one, and writes the result as a PNG. Throws a `Refusal` for a bad file. */
export async function overlay(frame: Image, trainingFile: string, picture: string): Promise<Overlay> {
  const scale = Math.min(1, PANEL_PIXELS / Math.max(frame.width, frame.height));
  const size = { width: Math.ceil(frame.width * scale), height: Math.ceil(frame.height * scale) };
  const training = await trainingFrame(trainingFile, size).catch((error: unknown) => {
    throw new Refusal("badPicture", `Cannot read ${trainingFile}: ${messageOf(error)}. Give a PNG, JPEG or WebP file.`);
  });
  const pixels = new WorkerPixels();
  try {
    const live = await sharp(await pixels.png(frame))
      .resize(size.width, size.height, { fit: "fill" })
      .raw()
      .toBuffer();
    const bytes = await sideBySide(training, live, size);
    await mkdir(dirname(picture), { recursive: true })
      .then(() => writeFile(picture, bytes))
      .catch((error: unknown) => {
        throw new Refusal(
          "badOutFolder",
          `Cannot write ${picture}: ${messageOf(error)}. Name another folder with --out.`,
        );
      });
    const shift = await shiftBetween(training, live, size, frame.width, pixels);
    return { picture, shift, moved: shift && shift.share > MOVED_SHARE, words: wordsFor(shift) };
  } finally {
    await pixels.close();
  }
}
