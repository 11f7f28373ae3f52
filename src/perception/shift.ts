import sharp from "sharp";
import type { Image } from "../core/frames.js";
import type { Pixels } from "../core/pixels.js";
import { packed } from "./pixels/raw.js";
import type { Size } from "./pixels/regions.js";
import { type Pixel, pixelDistance } from "./view.js";

/** How the scene has moved in the picture. Pixels are the live frame's. */
export interface Shift {
  /** The mean distance that the matched points moved, and that as a share of the width. */
  readonly pixels: number;
  readonly share: number;
  /** Of the picture's centre. */
  readonly right: number;
  readonly down: number;
  /** Clockwise. */
  readonly turnDegrees: number;
  readonly zoom: number;
}

/** Points are counted from the picture's centre. */
interface Match {
  readonly from: Pixel;
  readonly to: Pixel;
}

/** A turn and a zoom as the complex number a + bi, and then a shift. */
type Similarity = Readonly<Record<"a" | "b" | "x" | "y", number>>;

const FINE_PIXELS = 224;
const COARSE_PIXELS = 56;
const MAX_POINTS = 200;
const AGREE_PIXELS = 2;
const MIN_AGREEING = 20;

/** Detail alone, at one contrast, so that another light changes little. */
async function detailOf(rgb: Uint8Array, size: Size, side: number): Promise<Image> {
  const scale = side / Math.max(size.width, size.height);
  const small = { width: Math.ceil(size.width * scale), height: Math.ceil(size.height * scale) };
  const blurred = (sigma: number): Promise<Buffer> =>
    sharp(rgb, { raw: { ...size, channels: 3 } })
      .resize(small.width, small.height, { fit: "fill" })
      .greyscale()
      .blur(sigma)
      .raw()
      .toBuffer();
  const [fine, broad] = await Promise.all([blurred(0.7), blurred(4)]);
  const detail = new Float32Array(fine).map((level, at) => level - (broad[at] ?? 0));
  const typical = detail.reduce((sum, value) => sum + Math.abs(value), 0) / detail.length + 0.5;
  return packed(small, "mono8", new Uint8Array(detail.map((value) => 128 + 127 * Math.tanh(value / (3 * typical)))));
}

/** The whole shift, of up to a third of the picture, at which the two are most alike. */
function roughShift({ width, height, data: before }: Image, { data: after }: Image): Pixel {
  let best = { likeness: -Infinity, shift: [0, 0] as Pixel };
  const [across, down] = [Math.floor(width / 3), Math.floor(height / 3)];
  for (let dy = -down; dy <= down; dy++) {
    for (let dx = -across; dx <= across; dx++) {
      let likeness = 0;
      for (let y = Math.max(0, -dy); y < Math.min(height, height - dy); y++) {
        for (let at = y * width + Math.max(0, -dx), end = y * width + Math.min(width, width - dx); at < end; at++)
          likeness += ((before[at] as number) - 128) * ((after[at + dy * width + dx] as number) - 128);
      }
      if (likeness > best.likeness) best = { likeness, shift: [dx, dy] };
    }
  }
  return best.shift;
}

function slidBack(image: Image, [dx, dy]: Pixel): Image {
  const { width, data } = image;
  const inRow = (x: number): boolean => x >= 0 && x < width;
  return {
    ...image,
    data: data.map((_, at) => (inRow((at % width) + dx) ? (data[at + dy * width + dx] ?? 128) : 128)),
  };
}

/** By least squares. */
function similarityOf(matches: readonly Match[]): Similarity {
  const mean = (of: (match: Match) => number): number => matches.reduce((sum, m) => sum + of(m), 0) / matches.length;
  const [fx, fy] = [mean(({ from }) => from[0]), mean(({ from }) => from[1])];
  const spread = mean(({ from }) => pixelDistance(from, [fx, fy]) ** 2);
  const a = mean(({ from, to }) => (from[0] - fx) * to[0] + (from[1] - fy) * to[1]) / spread;
  const b = mean(({ from, to }) => (from[0] - fx) * to[1] - (from[1] - fy) * to[0]) / spread;
  return { a, b, x: mean(({ to }) => to[0]) - a * fx + b * fy, y: mean(({ to }) => to[1]) - b * fx - a * fy };
}

/** The most matches that one similarity explains. The arm and the objects will have moved, and so drop out. */
function agreeing(matches: readonly Match[]): readonly Match[] {
  const explained = ({ a, b, x, y }: Similarity): Match[] =>
    matches.filter(({ from: [u, v], to }) => pixelDistance([a * u - b * v + x, b * u + a * v + y], to) < AGREE_PIXELS);
  const pairs = matches.flatMap((match, i) =>
    [1, 7, 31].map((step) => [match, matches[(i + step) % matches.length] ?? match]),
  );
  const best = pairs.map((pair) => explained(similarityOf(pair))).reduce((a, b) => (b.length > a.length ? b : a), []);
  return explained(similarityOf(best));
}

/** Between two pictures in packed RGB, in pixels of a frame `width` wide. Undefined if too few points agree. */
export async function shiftBetween(
  before: Uint8Array,
  after: Uint8Array,
  size: Size,
  width: number,
  pixels: Pixels,
): Promise<Shift | undefined> {
  const both = (side: number) => Promise.all([detailOf(before, size, side), detailOf(after, size, side)]);
  const [[first, second], coarse] = await Promise.all([both(FINE_PIXELS), both(COARSE_PIXELS)]);
  const [dx = 0, dy = 0] = roughShift(...coarse).map((value) => (value * FINE_PIXELS) / COARSE_PIXELS);
  const corners = await pixels.corners(first, { maxPoints: MAX_POINTS, minDistancePixels: 8 });
  const { points, ok } = await pixels.track([first, slidBack(second, [dx, dy])], corners, { windowPixels: 15 });
  const centred = (all: Float32Array, i: number, [x, y]: Pixel): Pixel => [
    (all[2 * i] ?? 0) + x - (first.width - 1) / 2,
    (all[2 * i + 1] ?? 0) + y - (first.height - 1) / 2,
  ];
  const matches = agreeing(
    [...ok].flatMap((good, i) =>
      good ? [{ from: centred(corners, i, [0, 0]), to: centred(points, i, [dx, dy]) }] : [],
    ),
  );
  if (matches.length < MIN_AGREEING) return undefined;
  const { a, b, x, y } = similarityOf(matches);
  const share = matches.reduce((sum, { from, to }) => sum + pixelDistance(from, to), 0) / matches.length / first.width;
  const scale = width / first.width;
  const turnDegrees = (180 / Math.PI) * Math.atan2(b, a);
  return { pixels: share * width, share, right: x * scale, down: y * scale, turnDegrees, zoom: Math.hypot(a, b) };
}
