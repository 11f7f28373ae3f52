import type { PlainImage } from "../../core/frames.js";
import type { Calls, Role } from "./protocol.js";

const [width, height] = [64, 48];
const data = new Uint8Array(width * height).fill(128);
const GREY: PlainImage = { width, height, encoding: "mono8", stride: width, data };

/** A call for each role that shows whether it answers at all. */
export const TRIAL: { readonly [R in Role]: Parameters<Calls[R]> } = {
  embedder: [GREY],
  textMatcher: [GREY, ["a photo of a table"]],
  detector: [GREY, { query: "object.", boxThreshold: 0.3, textThreshold: 0.25 }],
  segmenter: [GREY, { left: 16, top: 12, right: 47, bottom: 35 }],
};
