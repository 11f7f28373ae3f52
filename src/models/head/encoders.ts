// The frozen half of a head. Only a worker imports it.
import { Refusal } from "../../core/errors.js";
import type { Features } from "../../core/vision.js";
import { dinov2 } from "../onnx/dinov2.js";
import { soundManifest } from "../onnx/load.js";
import { keyOf, recent } from "../onnx/recent.js";
import { scalePicture } from "../onnx/resample.js";
import { siglipWords } from "../onnx/siglip.js";
import { type Rgb, rgbOf } from "../vision/picture.js";
import type { Calls, EncoderFolders, Hardware } from "../vision/protocol.js";

/** The befores of a long task: about 40 MB with a small DINOv2. */
const KEPT_PICTURES = 96;

/** The grid's side, and then a row for the whole picture and for each patch: its features and its colour. */
function packed({ whole, patches, side }: Features, rgb: Rgb): Float32Array {
  const colours = Float32Array.from(scalePicture(rgb, { width: side, height: side }, "bilinear").data, (v) => v / 255);
  const { length } = whole;
  const rows = new Float32Array(1 + (1 + side * side) * (length + 3));
  rows.set([side, ...whole]);
  for (let patch = 0; patch < side * side; patch++) {
    const at = 1 + (1 + patch) * (length + 3);
    rows.set(patches.subarray(patch * length, (patch + 1) * length), at);
    rows.set(colours.subarray(3 * patch, 3 * patch + 3), at + length);
  }
  return rows;
}

export async function openEncoders(folders: EncoderFolders, on: Hardware): Promise<Calls["encoders"]> {
  const [image, text] = [await soundManifest(folders.image), await soundManifest(folders.text)];
  if (image.family !== "dinov2" || text.family !== "siglip")
    throw new Refusal("wrongEncoder", "A head needs a DINOv2 for its pictures and a SigLIP for its words.");
  const embed = await dinov2(folders.image, image.settings, on);
  const read = await siglipWords(folders.text, text.settings, on);
  const kept = recent<Float32Array>(KEPT_PICTURES);

  const tokensOf = async (rgb: Rgb) => packed(await embed({ ...rgb, encoding: "rgb8", stride: 3 * rgb.width }), rgb);

  return async (pictures, names) => {
    const features = { pictures: [] as Float32Array[], names: [] as Float32Array[] };
    for (const rgb of pictures.map(rgbOf)) features.pictures.push(await kept(keyOf(rgb), () => tokensOf(rgb)));
    for (const name of names) features.names.push(await read(name));
    return features;
  };
}
