import { join } from "node:path";
import { edgesOf, rgbOf, type Size } from "../vision/picture.js";
import type { Calls, Hardware } from "../vision/protocol.js";
import { floats, type Output, openGraph, pixelsOf } from "./graph.js";
import type { Settings } from "./manifest.js";
import { keyOf, recent } from "./recent.js";
import { scaleField, scalePicture } from "./resample.js";

/** One for each camera of a usual cell. */
const KEPT_ENCODINGS = 4;

function topLeft(field: Float32Array, fieldWidth: number, { width, height }: Size): Float32Array {
  const part = new Float32Array(width * height);
  for (let y = 0; y < height; y++) part.set(field.subarray(y * fieldWidth, y * fieldWidth + width), y * width);
  return part;
}

export async function sam(folder: string, settings: Settings<"sam">, on: Hardware): Promise<Calls["segmenter"]> {
  const encoder = await openGraph(join(folder, "encoder.onnx"), on, ["pixels"], ["encoding"]);
  const decoder = await openGraph(join(folder, "decoder.onnx"), on, ["encoding", "box"], ["masks", "scores"]);
  const canvas = { width: settings.sidePixels, height: settings.sidePixels };
  const encodings = recent<Output>(KEPT_ENCODINGS);
  return async (image, box) => {
    const picture = rgbOf(image);
    const fit = (side: number) => Math.max(1, Math.round((side * canvas.width) / Math.max(image.width, image.height)));
    const fitted = { width: fit(image.width), height: fit(image.height) };
    // The encoder costs two hundred times as much as the decoder.
    const { data, dims } = await encodings(keyOf(picture), async () => {
      const pixels = pixelsOf(scalePicture(picture, fitted, "bilinear"), settings, canvas);
      return (await encoder({ pixels })).encoding;
    });
    const scales = [fitted.width / image.width, fitted.height / image.height];
    const edges = Float32Array.from(edgesOf(box), (edge, index) => edge * (scales[index % 2] as number));
    const { masks, scores } = await decoder({ encoding: floats(data, dims), box: floats(edges, [1, 1, 4]) });
    const [height = 0, width = 0] = masks.dims.slice(-2);
    if (masks.data.length !== scores.data.length * width * height) throw new Error("its masks and scores do not pair.");
    const segments = Array.from(scores.data, (score, index) => {
      const coarse = masks.data.subarray(index * width * height, (index + 1) * width * height);
      const fine = topLeft(scaleField(coarse, { width, height }, canvas), canvas.width, fitted);
      return { mask: Uint8Array.from(scaleField(fine, fitted, image), (logit) => (logit > 0 ? 1 : 0)), score };
    });
    // A score is a guess at the overlap, and can stray past 1.
    return segments
      .sort((a, b) => b.score - a.score)
      .map(({ mask, score }) => ({ mask, score: Math.min(1, Math.max(0, score)) }));
  };
}
