import type { Depth, Encoding, Image, Intrinsics } from "../../core/frames.js";
import type { CameraInfoMessage, ImageMessage } from "./node.js";

const MAX_SIDE = 8192;
const COLOUR_BYTES: Readonly<Record<Encoding, number>> = { rgb8: 3, bgr8: 3, rgba8: 4, bgra8: 4, mono8: 1 };
const DEPTH_BYTES = { "16UC1": 2, mono16: 2, "32FC1": 4 } as const;

/** Its message completes "the topic …". */
export class BadImage extends Error {}

function checked<E extends string>(message: ImageMessage, bytesPerPixel: Readonly<Record<E, number>>): E {
  const { width, height, step, data } = message;
  if (!Object.hasOwn(bytesPerPixel, message.encoding)) {
    const known = Object.keys(bytesPerPixel).join(", ");
    throw new BadImage(`is encoded as ${JSON.stringify(message.encoding.slice(0, 40))}. Publish one of ${known}.`);
  }
  const encoding = message.encoding as E;
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SIDE) {
    throw new BadImage(`is ${width}×${height}; each side must be from 1 to ${MAX_SIDE}.`);
  }
  if (step < width * bytesPerPixel[encoding] || data.length !== step * height) {
    throw new BadImage(
      `has ${data.length} bytes in rows of ${step}, which is no ${width}×${height} ${encoding} image.`,
    );
  }
  return encoding;
}

/** Shares the message's pixels. */
export function colourOf(message: ImageMessage): Image {
  const { width, height, step, data } = message;
  return { width, height, encoding: checked(message, COLOUR_BYTES), stride: step, data };
}

/** 16-bit depth is in millimetres and float depth in metres (REP 118). */
export function depthOf(message: ImageMessage, colour: Image): Depth {
  const bytes = DEPTH_BYTES[checked(message, DEPTH_BYTES)];
  const { width, height, step } = message;
  if (width !== colour.width || height !== colour.height) {
    throw new BadImage(`is ${width}×${height} beside ${colour.width}×${colour.height} colour. Use aligned depth.`);
  }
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

/** The rectified projection where there is one, scaled to a binned image. Undefined for an uncalibrated camera. */
export function intrinsicsOf(info: CameraInfoMessage, image: Image): Intrinsics | undefined {
  const { k, p } = info;
  const [fx = 0, fy = 0, cx = 0, cy = 0] = p[0] ? [p[0], p[5], p[2], p[6]] : [k[0], k[4], k[2], k[5]];
  if (!(fx > 0 && fy > 0 && Number.isFinite(fx + fy + cx + cy))) return undefined;
  const scale = image.width / info.width;
  if (!(Math.abs(info.height * scale - image.height) < 1)) {
    throw new BadImage(`describes a ${info.width}×${info.height} image, not ${image.width}×${image.height}.`);
  }
  return { fx: fx * scale, fy: fy * scale, cx: (cx + 0.5) * scale - 0.5, cy: (cy + 0.5) * scale - 0.5 };
}
