// Pictures, masks and clouds as graphs pass them: sizes beside a typed array.
import * as v from "valibot";
import { CHANNELS, type Encoding, type Intrinsics, type PlainImage } from "../../../core/frames.js";
import { clamp } from "../../../core/geometry.js";
import type { PixelBox } from "../../../core/vision.js";
import { badInput, ToolError } from "./define.js";
import { number, whole } from "./values.js";

const MAX_SIDE_PIXELS = 8192;
const MAX_CLOUD_POINTS = 4_000_000;

const size = { width: whole(1, MAX_SIDE_PIXELS), height: whole(1, MAX_SIDE_PIXELS) };
const bytes = v.custom<Uint8Array>((x) => x instanceof Uint8Array, "a Uint8Array");
const ONE_EACH = "one value for each pixel";

export const picture = v.pipe(
  v.object(
    {
      ...size,
      encoding: v.optional(v.picklist(Object.keys(CHANNELS) as Encoding[], Object.keys(CHANNELS).join(", ")), "rgb8"),
      data: bytes,
    },
    "a picture, such as a camera's rgb",
  ),
  v.transform((image): PlainImage => ({ ...image, stride: image.width * CHANNELS[image.encoding] })),
  v.check(({ stride, height, data }) => data.length === stride * height, "as many bytes as its size and encoding say"),
);

export const blankPicture = (): ToolError =>
  new ToolError("blind", "The picture is too dark or too bare to show anything. Check the camera.");

export const mask = v.pipe(
  v.object({ ...size, data: bytes }, "a mask: {width, height, data}"),
  v.check(({ width, height, data }) => data.length === width * height, ONE_EACH),
);

const distortion = v.object({
  model: v.picklist(["plumb_bob", "rational_polynomial", "equidistant"], "a lens model"),
  coefficients: v.pipe(v.array(number(-1e6, 1e6), "a list"), v.maxLength(14, "at most 14 numbers")),
});

/** The lens's distortion goes with it, since a 3 by 3 matrix has no room for that. */
export const depth = v.pipe(
  v.object(
    {
      ...size,
      data: v.custom<Float32Array | Uint16Array>(
        (x) => x instanceof Float32Array || x instanceof Uint16Array,
        "a Float32Array or a Uint16Array",
      ),
      metresPerUnit: v.optional(number(1e-6, 1), 1),
      distortion: v.optional(distortion),
    },
    "a camera's depth",
  ),
  v.check(({ width, height, data }) => data.length === width * height, ONE_EACH),
);

const MATRIX = "a 3 by 3 pinhole matrix";
const any = number(-1e6, 1e6);
const focal = number(1e-3, 1e6);
const zero = v.literal(0, "0");

export const intrinsics = v.pipe(
  v.tuple(
    [
      v.tuple([focal, zero, any], MATRIX),
      v.tuple([zero, focal, any], MATRIX),
      v.tuple([zero, zero, v.literal(1, "1")], MATRIX),
    ],
    MATRIX,
  ),
  v.transform(([[fx, , cx], [, fy, cy]]): Intrinsics => ({ fx, fy, cx, cy })),
);

export const writeIntrinsics = ({ fx, fy, cx, cy }: Intrinsics) => [
  [fx, 0, cx],
  [0, fy, cy],
  [0, 0, 1],
];

export const cloud = v.pipe(
  v.object(
    {
      points: v.custom<Float32Array>(
        (x) => x instanceof Float32Array && x.length % 3 === 0 && x.length <= 3 * MAX_CLOUD_POINTS,
        `a Float32Array of x, y and z for at most ${MAX_CLOUD_POINTS} points`,
      ),
    },
    "a cloud: {points}",
  ),
  v.transform(({ points }) => points),
);

/** GaP's corners lie on the pixels' edges, so `x2` and `y2` are one past the last column and row. */
export const corners = v.pipe(
  v.object({ x1: any, y1: any, x2: any, y2: any }, "{x1, y1, x2, y2}"),
  v.check(({ x1, y1, x2, y2 }) => x1 < x2 && y1 < y2, "a box with x1 below x2, and y1 below y2"),
);

export const writeCorners = ({ left, top, right, bottom }: PixelBox) => ({
  x1: left,
  y1: top,
  x2: right + 1,
  y2: bottom + 1,
});

export function boxIn({ width, height }: PlainImage, box: v.InferOutput<typeof corners>, input: string): PixelBox {
  if (box.x2 <= 0 || box.y2 <= 0 || box.x1 >= width || box.y1 >= height)
    throw badInput(`The input ${input} lies outside the picture, which is ${width} by ${height} pixels.`);
  return {
    left: clamp(Math.floor(box.x1), 0, width - 1),
    top: clamp(Math.floor(box.y1), 0, height - 1),
    right: clamp(Math.ceil(box.x2) - 1, 0, width - 1),
    bottom: clamp(Math.ceil(box.y2) - 1, 0, height - 1),
  };
}
