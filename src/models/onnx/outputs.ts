// Arithmetic on what graphs give.
import type { Edges, Size } from "../vision/picture.js";
import type { Output } from "./graph.js";

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

export const dot = (a: Float32Array, b: Float32Array): number =>
  a.reduce((sum, value, i) => sum + value * (b[i] as number), 0);

export function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector));
  if (length === 0) throw new Error("the model gave a vector of zeros.");
  return vector.map((value) => value / length);
}

/** Along the last axis. */
export function rowsOf({ data, dims }: Output): Float32Array[] {
  const length = dims.at(-1) ?? 1;
  return Array.from({ length: data.length / length }, (_, row) => data.subarray(row * length, (row + 1) * length));
}

/** From a centre and a size, in shares of the picture. */
export function edgesIn({ width, height }: Size, box: Float32Array | undefined): Edges {
  if (box?.length !== 4) throw new Error("the model gave a score without a box of four numbers.");
  const [x = 0, y = 0, w = 0, h = 0] = box;
  return [(x - w / 2) * width, (y - h / 2) * height, (x + w / 2) * width, (y + h / 2) * height];
}
