import { join } from "node:path";
import { rgbOf } from "../vision/picture.js";
import type { Calls, Hardware } from "../vision/protocol.js";
import { integers, openGraph, pixelsOf } from "./graph.js";
import type { Settings } from "./manifest.js";
import { dot, sigmoid, unit } from "./outputs.js";
import { keyOf, recent } from "./recent.js";
import { scalePicture } from "./resample.js";
import { openTokenizer, padded } from "./tokenizer.js";

const KEPT_TEXTS = 1024;
const KEPT_PICTURES = 64;

/** Its text half alone, which gives vectors of unit length. */
export async function siglipWords(
  folder: string,
  { tokens, padId }: Settings<"siglip">,
  on: Hardware,
): Promise<(text: string) => Promise<Float32Array>> {
  const words = await openGraph(join(folder, "text.onnx"), on, ["ids"], ["vector"]);
  const tokenizer = openTokenizer(folder);
  const texts = recent<Float32Array>(KEPT_TEXTS);
  return (text) =>
    texts(text, async () => {
      const { ids } = tokenizer.encode(text);
      if (ids.length > tokens) throw new Error(`a text has ${ids.length} tokens, and it reads ${tokens}. Shorten it.`);
      // It pools the last position, so the padding is part of the meaning.
      return unit((await words({ ids: integers(padded(ids, tokens, padId), [1, tokens]) })).vector.data);
    });
}

export async function siglip(
  folder: string,
  settings: Settings<"siglip">,
  on: Hardware,
): Promise<Calls["textMatcher"]> {
  const { sidePixels, logitScale, logitBias } = settings;
  const sight = await openGraph(join(folder, "image.onnx"), on, ["pixels"], ["vector"]);
  const read = await siglipWords(folder, settings, on);
  const pictures = recent<Float32Array>(KEPT_PICTURES);

  return async (image, phrases) => {
    const picture = scalePicture(rgbOf(image), { width: sidePixels, height: sidePixels }, "bicubic");
    const look = async () => unit((await sight({ pixels: pixelsOf(picture, settings) })).vector.data);
    const seen = await pictures(keyOf(picture), look);
    const scores = [];
    for (const text of phrases) scores.push(sigmoid(logitScale * dot(seen, await read(text)) + logitBias));
    return scores;
  };
}
