// The replies of a remote detector or segmenter, version 1, as docs/vision-models.md gives them.
import * as v from "valibot";
import type { Size } from "../vision/picture.js";

export const WIRE_VERSION = 1;
const MAX_DETECTIONS = 1000;
const MAX_MASKS = 16;
const MAX_LABEL_CHARACTERS = 2000;

const score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const edge = v.pipe(v.number(), v.finite());
const box = v.pipe(
  v.strictTuple([edge, edge, edge, edge]),
  v.check(([x0, y0, x1, y1]) => x1 >= x0 && y1 >= y0, "a box is x0, y0, x1, y1, with the far corner last"),
);

/** Boxes in the wrong units would all be dropped as empty, and that would pass for "nothing there". */
export const detectionsIn = ({ width, height }: Size) =>
  v.object({
    detections: v.pipe(
      v.array(
        v.object({
          box: v.pipe(
            box,
            v.check(
              ([x0, y0, x1, y1]) => x0 <= width && y0 <= height && x1 >= 0 && y1 >= 0,
              "it is outside the picture",
            ),
          ),
          score,
          label: v.pipe(v.string(), v.maxLength(MAX_LABEL_CHARACTERS)),
        }),
      ),
      v.maxLength(MAX_DETECTIONS),
      v.check(
        (all) => all.length === 0 || all.some(({ box }) => Math.max(...box) > 1.5),
        "boxes are in pixels, not in shares of the picture",
      ),
    ),
  });

export const masksIn = ({ width, height }: Size) =>
  v.object({
    masks: v.pipe(
      v.array(
        v.object({
          size: v.strictTuple([v.literal(height), v.literal(width)]),
          counts: v.pipe(
            v.array(v.pipe(v.number(), v.integer(), v.minValue(0))),
            v.check(
              (counts) => counts.reduce((sum, count) => sum + count, 0) === width * height,
              `the counts must add up to the picture's ${width * height} pixels`,
            ),
          ),
          score,
        }),
      ),
      v.maxLength(MAX_MASKS),
    ),
  });

/** COCO's run lengths: down each column from the left, starting with pixels outside. */
export function maskOf(counts: readonly number[], { width, height }: Size): Uint8Array {
  const mask = new Uint8Array(width * height);
  let start = 0;
  for (const [index, count] of counts.entries()) {
    if (index % 2 === 1)
      for (let at = start; at < start + count; at++) mask[(at % height) * width + Math.floor(at / height)] = 1;
    start += count;
  }
  return mask;
}
