import type { Clock } from "../../core/clock.js";
import type { Image, PlainImage } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import type { PixelBox } from "../../core/vision.js";
import { stretched } from "../stretch.js";

/** SVG strokes on a grid of 4 by 6, from A on. A robot's computer may have no fonts. */
const LETTERS = [
  "M0 6 2 0 4 6M.7 4H3.3",
  "M0 0V6H2.5C4.5 6 4.5 3 2.3 3H0M0 0H2.3C4.2 0 4.2 3 2.3 3",
  "M4 1C3-.7 0-.5 0 3S3 6.7 4 5",
  "M0 0V6H1.5C4.8 6 4.8 0 1.5 0Z",
  "M4 0H0V6H4M0 3H3",
  "M4 0H0V6M0 3H3",
  "M4 1C3-.7 0-.5 0 3S3 6.5 4 5.3V3.3H2.3",
  "M0 0V6M4 0V6M0 3H4",
  "M1 0H3M2 0V6M1 6H3",
  "M3.5 0V4.3C3.5 6.6.3 6.6.3 4.5",
  "M0 0V6M4 0 0 3.7M1.4 2.5 4 6",
  "M0 0V6H4",
  "M0 6V0L2 4 4 0V6",
  "M0 6V0L4 6V0",
  "M2 0C-.7 0-.7 6 2 6S4.7 0 2 0",
  "M0 6V0H2.3C4.5 0 4.5 3.4 2.3 3.4H0",
  "M2 0C-.7 0-.7 6 2 6S4.7 0 2 0M2.4 4.2 4.2 6.3",
  "M0 6V0H2.3C4.5 0 4.5 3.2 2.3 3.2H0M2 3.2 4 6",
  "M3.8.8C2.5-.8-2 .8 2 3S1.5 6.8.2 5.2",
  "M0 0H4M2 0V6",
  "M0 0V4C0 6.7 4 6.7 4 4V0",
  "M0 0 2 6 4 0",
  "M-.3 0 .8 6 2 2 3.2 6 4.3 0",
  "M0 0 4 6M4 0 0 6",
  "M0 0 2 3 4 0M2 3V6",
  "M0 0H4L0 6H4",
];

export const MAX_MARKS = LETTERS.length;

/** Small frames are enlarged, so that a tag can be read and yet hides little. */
const SIDE_PIXELS = { least: 512, most: 1024 };
const TAG_SHARE = 1 / 24;
/** The tag is this many of the letters' units a side. */
const TAG_UNITS = 9;

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

const overlap = (a: Rectangle, b: Rectangle): number =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));

/** Against its outline, inside the picture, and where it hides least of what is `taken`. */
function tagOf(outline: Rectangle, side: number, picture: Rectangle, taken: readonly Rectangle[]): Rectangle {
  const { x, y, width, height } = outline;
  const spots = [
    [x, y - side],
    [x, y + height],
    [x - side, y],
    [x + width, y],
    [x + width - side, y - side],
    [x + width - side, y + height],
  ] as const;
  const tags = spots.map(([left, top]) => ({
    x: Math.max(0, Math.min(picture.width - side, left)),
    y: Math.max(0, Math.min(picture.height - side, top)),
    width: side,
    height: side,
  }));
  const hidden = (tag: Rectangle): number => taken.reduce((total, other) => total + overlap(tag, other), 0);
  return tags.reduce((best, tag) => (hidden(tag) < hidden(best) ? tag : best));
}

function drawing(lettered: readonly (Rectangle | undefined)[], picture: Rectangle): string {
  const outlines = lettered.filter((outline) => outline !== undefined);
  const side = Math.round(TAG_SHARE * Math.max(picture.width, picture.height));
  const unit = side / TAG_UNITS;
  const rect = ({ x, y, width, height }: Rectangle, style: string): string =>
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" ${style}/>`;
  // Black and white only: a coloured mark could be taken for the colour in a name.
  const lines = outlines.flatMap((outline) => [
    rect(outline, `stroke="#000" stroke-width="${1.3 * unit}"`),
    rect(outline, `stroke="#fff" stroke-width="${0.6 * unit}"`),
  ]);
  const taken = [...outlines];
  const tags = lettered.flatMap((outline, index) => {
    if (outline === undefined) return [];
    const tag = tagOf(outline, side, picture, taken);
    taken.push(tag);
    const placed = `translate(${tag.x} ${tag.y}) scale(${unit}) translate(2.5 1.5)`;
    return [
      rect(tag, 'fill="#fff" stroke="#000"'),
      `<path d="${LETTERS[index]}" transform="${placed}" stroke="#000"/>`,
    ];
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${picture.width}" height="${picture.height}" fill="none" \
stroke-linecap="round" stroke-linejoin="round">${[...lines, ...tags].join("")}</svg>`;
}

/** A copy of the picture, 512 to 1024 pixels on its longer side, with each box outlined and tagged by `letterOf`. */
export async function marked(
  image: Image,
  boxes: readonly (PixelBox | undefined)[],
  pixels: Pick<Pixels, "policyImage">,
  clock: Pick<Clock, "job">,
): Promise<PlainImage> {
  if (boxes.length > MAX_MARKS) throw new RangeError(`A picture takes ${MAX_MARKS} marks, not ${boxes.length}.`);
  const longer = Math.max(image.width, image.height);
  const scale = Math.min(SIDE_PIXELS.most, Math.max(SIDE_PIXELS.least, longer)) / longer;
  const [width, height] = [Math.ceil(scale * image.width), Math.ceil(scale * image.height)];
  const plain = await stretched(image, { width, height }, pixels);
  const outlines = boxes.map(
    (box) =>
      box && {
        x: scale * box.left - 2,
        y: scale * box.top - 2,
        width: scale * (box.right - box.left + 1) + 4,
        height: scale * (box.bottom - box.top + 1) + 4,
      },
  );
  const input = Buffer.from(drawing(outlines, { x: 0, y: 0, width, height }));
  const composed = import("sharp").then(({ default: sharp }) =>
    sharp(plain.data, { raw: { width, height, channels: 3 } })
      .composite([{ input }])
      .removeAlpha()
      .raw()
      .toBuffer(),
  );
  return { ...plain, data: await clock.job("pixels", composed) };
}
