import { BYTES_PER_PIXEL, type FileFacts, fileFacts, isFile } from "../../core/encodings.js";
import type { Depth, Image } from "../../core/frames.js";
import type { Header, ImageMessage } from "./node.js";

export interface CompressedMessage {
  readonly header: Header;
  readonly format: string;
  readonly data: Uint8Array;
}

declare module "./node.js" {
  interface Messages {
    "sensor_msgs/msg/CompressedImage": CompressedMessage;
  }
}

export type PictureMessage = ImageMessage | CompressedMessage;
type Size = Pick<Image, "width" | "height">;

const MAX_SIDE = 8192;
const ALIASES: Readonly<Record<string, Image["encoding"]>> = {
  yuv422: "uyvy",
  yuv422_yuy2: "yuyv",
  "8UC1": "mono8",
  "16UC1": "mono16",
};
const COLOUR_BYTES: Readonly<Record<string, number>> = Object.fromEntries([
  ...Object.entries(BYTES_PER_PIXEL).filter(([name]) => !isFile(name as Image["encoding"]) && !name.endsWith("be")),
  ...Object.entries(ALIASES).map(([alias, name]) => [alias, BYTES_PER_PIXEL[name]]),
]);
const DEPTH_BYTES: Readonly<Record<string, number>> = { "16UC1": 2, mono16: 2, "32FC1": 4 };
/** `compressedDepth` begins with an enum and the two floats of inverse depth, and RVL then with its size. */
const DEPTH_HEADER_BYTES = 12;
const RVL_HEADER_BYTES = 8;
/** Where a PNG has its bit depth and colour type, and those of 16-bit grey. */
const PNG_KIND = { at: 24, grey16: 0x1000 };

/** Its message completes "the topic …". */
export class BadImage extends Error {}

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 40));

function checkSides({ width, height }: Size): void {
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SIDE) {
    throw new BadImage(`is ${width}×${height}; each side must be from 1 to ${MAX_SIDE}.`);
  }
}

/** Gives the bytes of one pixel. */
function checkRows(message: ImageMessage, known: Readonly<Record<string, number>>): number {
  const { width, height, step, data, encoding } = message;
  const bytes = Object.hasOwn(known, encoding) ? known[encoding] : undefined;
  if (bytes === undefined)
    throw new BadImage(`is encoded as ${quoted(encoding)}. Publish one of ${Object.keys(known).join(", ")}.`);
  checkSides(message);
  if (step < width * bytes || step > 8 * MAX_SIDE || data.length !== step * height) {
    throw new BadImage(
      `has ${data.length} bytes in rows of ${step}, which is no ${width}×${height} ${encoding} image.`,
    );
  }
  return bytes;
}

function checkFile(data: Uint8Array, format: string): FileFacts {
  const facts = fileFacts(data);
  if (facts === undefined) throw new BadImage(`holds neither a JPEG nor a PNG (its format is ${quoted(format)}).`);
  if (!facts.whole) throw new BadImage("holds a picture that is cut short. Check the camera's cable and bandwidth.");
  checkSides(facts);
  return facts;
}

function compressedColour({ format, data }: CompressedMessage): Image {
  if (format.startsWith("bayer")) throw new BadImage("is a compressed Bayer mosaic. Use the raw topic, or debayer it.");
  const { codec, width, height } = checkFile(data, format);
  // OpenCV writes whatever it is given as if that were BGR.
  return { width, height, encoding: format.endsWith("compressed rgb8") ? `${codec}Bgr` : codec, stride: 0, data };
}

/** Shares the message's bytes, and reads no pixel. */
export function colourOf(message: PictureMessage): Image {
  if ("format" in message) return compressedColour(message);
  checkRows(message, COLOUR_BYTES);
  const { width, height, step, data } = message;
  const name = ALIASES[message.encoding] ?? message.encoding;
  if ((/yuyv|uyvy/.test(name) && width % 2 === 1) || (name.startsWith("bayer") && Math.min(width, height) < 2))
    throw new BadImage(`is ${width}×${height}, which no ${message.encoding} image can be.`);
  const encoding = (message.is_bigendian && name.endsWith("16") ? `${name}be` : name) as Image["encoding"];
  return { width, height, encoding, stride: step, data };
}

function checkAligned({ width, height }: Size, colour: Size): void {
  if (width !== colour.width || height !== colour.height) {
    throw new BadImage(`is ${width}×${height} beside ${colour.width}×${colour.height} colour. Use aligned depth.`);
  }
}

function compressedDepth({ format, data }: CompressedMessage, colour: Size): Depth {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  // The plain `compressed` transport gives 16-bit depth as a PNG with no header.
  const headed = fileFacts(data) === undefined;
  const float = format.startsWith("32FC1");
  const bad = new BadImage(`holds no 16-bit PNG or RVL depth (its format is ${quoted(format)}). Use compressedDepth.`);
  if (bytes.length < DEPTH_HEADER_BYTES + RVL_HEADER_BYTES || (float && !headed)) throw bad;
  const body = bytes.subarray(headed ? DEPTH_HEADER_BYTES : 0);
  const rvl = format.includes("compressedDepth rvl");
  const facts = rvl ? undefined : checkFile(body, format);
  if (facts && (facts.codec !== "png" || body.readUInt16BE(PNG_KIND.at) !== PNG_KIND.grey16)) throw bad;
  checkAligned(facts ?? { width: body.readUInt32LE(0), height: body.readUInt32LE(4) }, colour);
  const inverse = float ? { a: bytes.readFloatLE(4), b: bytes.readFloatLE(8) } : undefined;
  const packed = { codec: rvl ? "rvl" : "png", data: body.subarray(rvl ? RVL_HEADER_BYTES : 0), inverse } as const;
  return { data: new Uint16Array(), metresPerUnit: float ? 1 : 0.001, packed };
}

/** 16-bit depth is in millimetres and float depth in metres (REP 118). */
export function depthOf(message: PictureMessage, colour: Size): Depth {
  if ("format" in message) return compressedDepth(message, colour);
  const bytes = checkRows(message, DEPTH_BYTES);
  const { width, height, step } = message;
  checkAligned(message, colour);
  const rowBytes = width * bytes;
  let packed = message.data;
  if (step !== rowBytes || message.is_bigendian || packed.byteOffset % bytes !== 0) {
    const copy = Buffer.alloc(rowBytes * height);
    for (let row = 0; row < height; row++) copy.set(packed.subarray(row * step, row * step + rowBytes), row * rowBytes);
    if (message.is_bigendian) copy[bytes === 2 ? "swap16" : "swap32"]();
    packed = copy;
  }
  return bytes === 2
    ? { data: new Uint16Array(packed.buffer, packed.byteOffset, width * height), metresPerUnit: 0.001 }
    : { data: new Float32Array(packed.buffer, packed.byteOffset, width * height), metresPerUnit: 1 };
}
