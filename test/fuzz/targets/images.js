// Camera messages as their ROS types allow them, from the topic's check through decoding to the vision addon.
import assert from "node:assert/strict";
import sharp from "sharp";
import { BYTES_PER_PIXEL } from "#pawl/core/encodings.js";
import { checked } from "#pawl/perception/pixels/checks.js";
import { decodeDepth, decodeImage } from "#pawl/perception/pixels/decode.js";
import { native } from "#pawl/perception/pixels/native.js";
import { intrinsicsOf } from "#pawl/robot/ros/camera-info.js";
import { BadImage, colourOf, depthOf } from "#pawl/robot/ros/images.js";
import { answerOf, assertFinite } from "../answers.js";
import { Dice, damagedBytes, damagedText, NUMBERS } from "../mutators.js";

const SIZE = { width: 8, height: 6 };
const RAW = Object.entries({ ...BYTES_PER_PIXEL, yuv422: 2, "8UC1": 1 }).filter(([, bytes]) => bytes > 0);
const DEPTHS = Object.entries({ "16UC1": 2, "32FC1": 4 });
const FRAMING = { width: 5, height: 4, fit: "pad", filter: "lanczos", keptArea: 1 };

const picture = () => sharp(new Dice(1, "picture").bytes(3 * 48), { raw: { ...SIZE, channels: 3 } });
const [jpeg, png] = [await picture().jpeg().toBuffer(), await picture().png().toBuffer()];
const png16 = await picture().toColourspace("grey16").png().toBuffer();
const inverse = Buffer.from(Float32Array.of(0, 100, -10).buffer);
// Its size; then 40 zeros, and 8 depths that each rise by one.
const rvl = Buffer.from(Uint32Array.of(8, 6, 0x85812222, 0x22220000).buffer);
const FILES = [
  { format: "rgb8; jpeg compressed bgr8", data: jpeg },
  { format: "rgb8; png compressed rgb8", data: png },
];
const DEPTH_FILES = [
  { format: "16UC1; png compressed", data: png16 },
  { format: "32FC1; compressedDepth png", data: Buffer.concat([inverse, png16]) },
  { format: "16UC1; compressedDepth rvl", data: Buffer.concat([inverse, rvl]) },
  { format: "32FC1; compressedDepth rvl", data: Buffer.concat([inverse, rvl]) },
];

const whole = (dice, usual) => (dice.oneIn(10) ? dice.pick([...NUMBERS, usual + 1, usual - 1]) >>> 0 : usual);

function raw(dice, encodings, { width, height }) {
  const [encoding, bytes] = dice.pick(encodings);
  const step = width * bytes + dice.pick([0, 0, 1, 3]);
  const data = dice.bytes(step * height);
  return {
    width: whole(dice, width),
    height: whole(dice, height),
    step: whole(dice, step),
    encoding: dice.oneIn(10) ? damagedText(dice, encoding, ["16", "8", "be"], 100) : encoding,
    is_bigendian: dice.below(2),
    // At any offset in its buffer, as in a message that was not copied.
    data: dice.oneIn(10) ? damagedBytes(dice, data) : Buffer.concat([Buffer.of(0), data]).subarray(1),
  };
}

function compressed(dice, files) {
  const { format, data } = dice.pick(files);
  return {
    format: dice.oneIn(5) ? dice.pick([...FILES, ...DEPTH_FILES]).format : format,
    data: dice.oneIn(5) ? data : damagedBytes(dice, data, ["IDAT", "IEND", [0xff, 0xda], [0xff, 0xc0], [0xff, 0xd9]]),
  };
}

function infoOf(dice, { width, height }) {
  const reals = (values) => values.map((value) => (dice.oneIn(12) ? dice.pick(NUMBERS) : value));
  const binning = dice.pick([1, 1, 2, 0.5]);
  const size = { width: whole(dice, Math.ceil(binning * width)), height: whole(dice, Math.ceil(binning * height)) };
  return {
    ...size,
    k: reals([9, 0, 4, 0, 9, 3, 0, 0, 1]),
    p: reals([9, 0, 4, 0, 0, 9, 3, 0, 0, 0, 1, 0]),
    d: reals(Array(dice.pick([0, 4, 5, 8, 14])).fill(0.1)),
    distortion_model: dice.pick(["plumb_bob", "rational_polynomial", "equidistant", "", "constructor"]),
    roi: { x_offset: whole(dice, 0), y_offset: whole(dice, 0), ...dice.pick([size, SIZE, { width: 0, height: 0 }]) },
  };
}

export function draw(dice) {
  const size = dice.oneIn(2) ? SIZE : { width: 1 + dice.below(20), height: 1 + dice.below(20) };
  return {
    colour: dice.oneIn(3) ? compressed(dice, FILES) : raw(dice, RAW, size),
    depth: dice.oneIn(2) ? compressed(dice, DEPTH_FILES) : raw(dice, DEPTHS, size),
    info: infoOf(dice, size),
    rectified: dice.oneIn(2),
  };
}

export async function check({ colour, depth, info, rectified }) {
  const image = await answerOf(BadImage, () => colourOf(colour));
  if (image === undefined) return false;
  const pixels = image.width * image.height;
  const intrinsics = await answerOf(BadImage, () => intrinsicsOf(info, image, rectified));
  assertFinite(intrinsics, "intrinsics");
  assert.ok(intrinsics === undefined || (intrinsics.fx > 0 && intrinsics.fy > 0), "a focal length is above zero");

  // Only a file's inside may still turn out to be damaged.
  const decoded = (message, decode) => ("format" in message ? answerOf(Error, decode) : decode());
  const packed = await answerOf(BadImage, () => depthOf(depth, image));
  const distances = packed && (await decoded(depth, () => decodeDepth(packed, image)));
  if (distances) assert.equal(distances.data.length, pixels);
  const plain = await decoded(colour, () => decodeImage(checked(image)));
  if (plain === undefined) return false;
  // In memory of its own, so that the sanitizer sees a read past the end.
  const exact = { ...plain, data: new Uint8Array(checked(plain).data) };
  assert.equal(native.rgb(exact).length, 3 * pixels);
  assert.equal(native.resize(exact, FRAMING).length, 3 * FRAMING.width * FRAMING.height);
  assertFinite(native.quality(exact), "quality");
  assertFinite(native.track([exact, exact], native.corners(exact, undefined, 4, 2), 9).points, "points");
  return true;
}
