import { clamp } from "../../core/geometry.js";
import { Random } from "../../core/random.js";

export const TEXTURE_BITS = 9;
export const TEXELS_PER_METRE = 1500;
const SIZE = 1 << TEXTURE_BITS;

/** Blotch sizes in texels, and their weights. The finest is two scene pixels wide, so nothing shimmers. */
const OCTAVES = [
  [8, 0.55],
  [16, 0.75],
  [64, 0.3],
] as const;

let texels: Uint8Array | undefined;

/** Smooth grey blotches that tile, like stone. Every surface takes its own patch. */
export function texture(): Uint8Array {
  texels ??= paint();
  return texels;
}

function paint(): Uint8Array {
  const random = new Random(0, "texture");
  const sum = new Float32Array(SIZE * SIZE);
  for (const [cell, weight] of OCTAVES) {
    const knots = SIZE / cell;
    const grid = Float32Array.from({ length: knots * knots }, () => random.between(-weight, weight));
    const knot = (x: number, y: number) => grid[(y % knots) * knots + (x % knots)] as number;
    const ease = (texel: number) => ((texel % cell) / cell) ** 2 * (3 - (2 * (texel % cell)) / cell);
    for (let y = 0; y < SIZE; y++) {
      const row = Math.floor(y / cell);
      const down = ease(y);
      for (let x = 0; x < SIZE; x++) {
        const column = Math.floor(x / cell);
        const left = knot(column, row) * (1 - down) + knot(column, row + 1) * down;
        const right = knot(column + 1, row) * (1 - down) + knot(column + 1, row + 1) * down;
        sum[y * SIZE + x] = (sum[y * SIZE + x] as number) + left + (right - left) * ease(x);
      }
    }
  }
  return new Uint8Array(sum.map((value) => clamp(128 + 150 * value, 0, 255)));
}
