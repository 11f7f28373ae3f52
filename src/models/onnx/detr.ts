import { join } from "node:path";
import { detectionsOf, rgbOf, type Size } from "../vision/picture.js";
import type { Calls, Hardware } from "../vision/protocol.js";
import { openGraph, pixelsOf } from "./graph.js";
import type { Settings } from "./manifest.js";
import { edgesIn, rowsOf } from "./outputs.js";
import { scalePicture } from "./resample.js";

/** Rounds as the model's own processor does. */
function sizeFor({ width, height }: Size, { shortSidePixels, longSidePixels }: Settings<"detr">): Size {
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const exact = Math.min(shortSidePixels, (longSidePixels * short) / long);
  const [least, most] = [Math.max(1, Math.round(exact)), Math.floor((exact * long) / short)];
  return width < height ? { width: least, height: most } : { width: most, height: least };
}

/** Its classes are fixed and few, so a score is the chance that a box holds anything at all. */
export async function detr(folder: string, settings: Settings<"detr">, on: Hardware): Promise<Calls["detector"]> {
  const graph = await openGraph(join(folder, "detector.onnx"), on, ["pixels"], ["logits", "boxes"]);
  return async (image, { boxThreshold }) => {
    const picture = scalePicture(rgbOf(image), sizeFor(image, settings), "bilinear");
    const found = await graph({ pixels: pixelsOf(picture, settings) });
    const boxes = rowsOf(found.boxes);
    const candidates = rowsOf(found.logits).map((logits, index) => {
      // The last logit is for "no object".
      const [classes, nothing] = [logits.subarray(0, -1), logits.at(-1) as number];
      const score = 1 - 1 / logits.reduce((sum, logit) => sum + Math.exp(logit - nothing), 0);
      const label = settings.labels[classes.indexOf(Math.max(...classes))] ?? "object";
      return { edges: edgesIn(image, boxes[index]), score, label };
    });
    return detectionsOf(candidates, image, boxThreshold);
  };
}
