import { join } from "node:path";
import { rgbOf } from "../vision/picture.js";
import type { Calls, Hardware } from "../vision/protocol.js";
import { openGraph, pixelsOf } from "./graph.js";
import type { Settings } from "./manifest.js";
import { rowsOf, unit } from "./outputs.js";
import { scalePicture } from "./resample.js";

export async function dinov2(folder: string, settings: Settings<"dinov2">, on: Hardware): Promise<Calls["embedder"]> {
  const graph = await openGraph(join(folder, "image.onnx"), on, ["pixels"], ["tokens"]);
  const square = { width: settings.sidePixels, height: settings.sidePixels };
  return async (image) => {
    const { tokens } = await graph({ pixels: pixelsOf(scalePicture(rgbOf(image), square, "bicubic"), settings) });
    const [whole, ...rows] = rowsOf(tokens).map(unit);
    const side = Math.sqrt(rows.length);
    if (!whole || !Number.isInteger(side)) throw new Error("its tokens are not one for the whole and then a square.");
    const patches = new Float32Array(rows.length * whole.length);
    for (const [index, row] of rows.entries()) patches.set(row, index * whole.length);
    return { whole, patches, side };
  };
}
