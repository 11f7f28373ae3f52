import { join } from "node:path";
import { detectionsOf, rgbOf } from "../vision/picture.js";
import type { Calls, Hardware } from "../vision/protocol.js";
import { integers, openGraph, pixelsOf } from "./graph.js";
import type { Settings } from "./manifest.js";
import { edgesIn, rowsOf, sigmoid } from "./outputs.js";
import { scalePicture } from "./resample.js";
import { openTokenizer, padded } from "./tokenizer.js";

/** A box's score is that of its likeliest token, and its label the tokens that pass the text's threshold. */
export async function groundingDino(
  folder: string,
  settings: Settings<"grounding-dino">,
  on: Hardware,
): Promise<Calls["detector"]> {
  const { widthPixels: width, heightPixels: height, tokens, padId } = settings;
  const graph = await openGraph(join(folder, "detector.onnx"), on, ["pixels", "inside", "ids"], ["logits", "boxes"]);
  const tokenizer = openTokenizer(folder);
  return async (image, { query, boxThreshold, textThreshold }) => {
    // It was trained on phrases in lower case, each with its full stop.
    const { ids } = tokenizer.encode(`${query.toLowerCase().trim().replace(/\.$/, "")}.`);
    if (ids.length > tokens) throw new Error(`the query has ${ids.length} tokens, and it reads ${tokens}. Shorten it.`);
    const scale = Math.min(width / image.width, height / image.height);
    const fit = (side: number): number => Math.max(1, Math.round(side * scale));
    const picture = scalePicture(rgbOf(image), { width: fit(image.width), height: fit(image.height) }, "bilinear");
    const inside = new Uint8Array(width * height);
    for (let y = 0; y < picture.height; y++) inside.fill(1, y * width, y * width + picture.width);
    const found = await graph({
      pixels: pixelsOf(picture, settings, { width, height }),
      inside: integers(inside, [1, height, width]),
      ids: integers(padded(ids, tokens, padId), [1, tokens]),
    });
    const boxes = rowsOf(found.boxes);
    const candidates = rowsOf(found.logits).map((logits, index) => {
      const scores = Array.from(logits.subarray(0, ids.length), sigmoid);
      const said = ids.filter((_, at) => (scores[at] as number) > textThreshold);
      const label = said.length === 0 ? "" : tokenizer.decode(said, { skip_special_tokens: true });
      return { edges: edgesIn(image, boxes[index]), score: Math.max(...scores), label };
    });
    return detectionsOf(candidates, image, boxThreshold);
  };
}
