import sharp from "sharp";
import { CHANNELS, type PlainImage } from "../../core/frames.js";
import { decodeImage } from "../../perception/pixels/decode.js";
import type { RawPicture } from "../link.js";
import type { PictureHeader } from "../protocol.js";
import { LIMITS } from "./limits.js";

/** Drops row padding and puts red first, in place. */
function packed({ width, height, encoding, stride, data }: PlainImage): Uint8Array {
  const channels = CHANNELS[encoding];
  const rowBytes = width * channels;
  if (stride !== rowBytes)
    for (let row = 1; row < height; row++) data.copyWithin(row * rowBytes, row * stride, row * stride + rowBytes);
  const pixels = data.subarray(0, rowBytes * height);
  if (encoding.startsWith("bgr")) {
    for (let i = 0; i < pixels.length; i += channels) {
      const blue = pixels[i] as number;
      pixels[i] = pixels[i + 2] as number;
      pixels[i + 2] = blue;
    }
  }
  // A camera's fourth channel is filler, often zero, and sharp would weigh the colours by it.
  if (channels === 4) for (let i = 3; i < pixels.length; i += 4) pixels[i] = 255;
  return pixels;
}

/** Gives a whole binary message, and spoils the pixels. The policy's pictures keep their size and every value. */
export async function encode({ label, image: received }: RawPicture): Promise<Buffer> {
  const image = await decodeImage(received);
  const { width, height } = image;
  const source = sharp(packed(image), { raw: { width, height, channels: CHANNELS[image.encoding] } }).removeAlpha();
  const exact = label.role === "policy";
  const side = LIMITS.picturePixels;
  const file = exact
    ? source.png({ compressionLevel: 1 })
    : source
        .resize(side, side, { fit: "inside", withoutEnlargement: true })
        .jpeg({ quality: 80, optimiseCoding: false });
  const header: PictureHeader = { ...label, mime: exact ? "image/png" : "image/jpeg", width, height };
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json, await file.toBuffer()]);
}
