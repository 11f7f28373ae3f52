// What can be told of a picture without decoding it. All of it is cheap enough for the reflex's thread.
import { CHANNELS, type Image } from "./frames.js";

const MOSAICS = ["bayer_rggb", "bayer_bggr", "bayer_gbrg", "bayer_grbg"];

/** Zero for a file. */
export const BYTES_PER_PIXEL = {
  ...CHANNELS,
  yuyv: 2,
  uyvy: 2,
  ...Object.fromEntries(MOSAICS.map((name) => [`${name}8`, 1])),
  ...Object.fromEntries(
    ["mono", "rgb", "bgr", ...MOSAICS].flatMap((name) =>
      ["16", "16be"].map((bits) => [name + bits, name === "rgb" || name === "bgr" ? 6 : 2]),
    ),
  ),
  jpeg: 0,
  jpegBgr: 0,
  png: 0,
  pngBgr: 0,
} as Readonly<Record<Image["encoding"], number>>;

export const isFile = (encoding: Image["encoding"]): boolean => BYTES_PER_PIXEL[encoding] === 0;

export interface FileFacts {
  readonly codec: "jpeg" | "png";
  readonly width: number;
  readonly height: number;
  /** Where the pixels begin, after any metadata. */
  readonly pixelsAt: number;
  /** Whether its closing mark is there. */
  readonly whole: boolean;
}

const MAX_SEGMENTS = 256;
/** The start-of-frame markers are c0 to cf, less these tables. */
const JPEG_TABLES = [0xc4, 0xc8, 0xcc];
const JPEG_SCAN = 0xda;
const JPEG_END = Buffer.of(0xff, 0xd9);

function jpegFacts(bytes: Buffer): FileFacts | undefined {
  let size: { width: number; height: number } | undefined;
  for (let at = 2, count = 0; at + 9 <= bytes.length && bytes[at] === 0xff && count < MAX_SEGMENTS; count++) {
    const marker = bytes.readUInt8(at + 1);
    // Webcams pad their buffers, so the end need not be the last two bytes.
    if (marker === JPEG_SCAN)
      return size && { codec: "jpeg", ...size, pixelsAt: at, whole: bytes.lastIndexOf(JPEG_END) > at };
    if (marker >> 4 === 0xc && !JPEG_TABLES.includes(marker))
      size = { height: bytes.readUInt16BE(at + 5), width: bytes.readUInt16BE(at + 7) };
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function pngFacts(bytes: Buffer): FileFacts | undefined {
  for (let at = 8, count = 0; at + 24 <= bytes.length && count < MAX_SEGMENTS; count++) {
    if (bytes.toString("latin1", at + 4, at + 8) === "IDAT") {
      const [width, height] = [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
      return { codec: "png", width, height, pixelsAt: at, whole: bytes.lastIndexOf("IEND") > at };
    }
    at += 12 + bytes.readUInt32BE(at);
  }
  return undefined;
}

/** Undefined for anything but a JPEG or a PNG with a sound header. */
export function fileFacts(data: Uint8Array): FileFacts | undefined {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  const magic = bytes.toString("hex", 0, 4);
  if (magic.startsWith("ffd8ff")) return jpegFacts(bytes);
  return magic === "89504e47" ? pngFacts(bytes) : undefined;
}

/** Row padding and a file's metadata do not count: a frozen driver may go on changing those. */
export function samePicture(a: Image, b: Image): boolean {
  if (a.encoding !== b.encoding || a.width !== b.width || a.height !== b.height || a.stride !== b.stride) return false;
  if (isFile(a.encoding)) {
    const pixels = ({ data }: Image): Uint8Array => data.subarray(fileFacts(data)?.pixelsAt);
    return Buffer.compare(pixels(a), pixels(b)) === 0;
  }
  const rowBytes = a.width * BYTES_PER_PIXEL[a.encoding];
  if (!(a.stride > rowBytes)) return Buffer.compare(a.data, b.data) === 0;
  for (let at = 0; at < a.height * a.stride; at += a.stride) {
    if (Buffer.compare(a.data.subarray(at, at + rowBytes), b.data.subarray(at, at + rowBytes)) !== 0) return false;
  }
  return true;
}
