// The frozen half of a head. Only a worker imports it.
import { cropped } from "../../core/crop.js";
import { Refusal } from "../../core/errors.js";
import type { PlainImage } from "../../core/frames.js";
import { dinov2 } from "../onnx/dinov2.js";
import { soundManifest } from "../onnx/load.js";
import { keyOf, recent } from "../onnx/recent.js";
import { siglipWords } from "../onnx/siglip.js";
import { type Rgb, rgbOf } from "../vision/picture.js";
import type { Calls, EncoderFolders, Hardware } from "../vision/protocol.js";
import type { Part } from "./parts.js";

/** The befores of a long task: about 40 MB with a small DINOv2. */
const KEPT_PICTURES = 96;

function partOf({ picture, crop }: Part<PlainImage>): Rgb {
  if (crop === undefined) return rgbOf(picture);
  const [x, y] = [picture.width >> 2, picture.height >> 2];
  const middle = { left: x, top: y, right: picture.width - x - 1, bottom: picture.height - y - 1 };
  const { left, top, right, bottom } = crop === "middle" ? middle : crop;
  if (!(left <= right && top <= bottom && right < picture.width && bottom < picture.height))
    throw new Error("a crop does not lie within its picture.");
  return rgbOf(cropped(picture, { left, top, right, bottom }));
}

export async function openEncoders(folders: EncoderFolders, on: Hardware): Promise<Calls["encoders"]> {
  const [image, text] = [await soundManifest(folders.image), await soundManifest(folders.text)];
  if (image.family !== "dinov2" || text.family !== "siglip")
    throw new Refusal("wrongEncoder", "A head needs a DINOv2 for its pictures and a SigLIP for its words.");
  const embed = await dinov2(folders.image, image.settings, on);
  const read = await siglipWords(folders.text, text.settings, on);
  const kept = recent<Float32Array>(KEPT_PICTURES);

  async function tokensOf(rgb: Rgb): Promise<Float32Array> {
    const { whole, patches } = await embed({ ...rgb, encoding: "rgb8", stride: 3 * rgb.width });
    const tokens = new Float32Array(whole.length + patches.length);
    tokens.set(whole);
    tokens.set(patches, whole.length);
    return tokens;
  }

  return async (parts, names) => {
    const features = { pictures: [] as Float32Array[], names: [] as Float32Array[] };
    for (const rgb of parts.map(partOf)) features.pictures.push(await kept(keyOf(rgb), () => tokensOf(rgb)));
    for (const name of names) features.names.push(await read(name));
    return features;
  };
}
