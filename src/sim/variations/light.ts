import { scale, type Vec3 } from "../../core/geometry.js";
import type { Random } from "../../core/random.js";

/** By channel, what multiplies the usual light at this time. No camera adapts its exposure or white balance. */
export type Light = (now: number) => Vec3;

const WHITE: Vec3 = [1, 1, 1];
/** What a filament, the sky and a cheap tube take from each channel. */
const TINTS: readonly Vec3[] = [
  [0, 0.5, 1],
  [1, 0.5, 0],
  [1, 0, 0.8],
];

export const dim = (random: Random): Vec3 => scale(WHITE, random.between(0.12, 0.3));
export const bright = (random: Random): Vec3 => scale(WHITE, random.between(1.5, 2.5));

export function colourCast(random: Random): Vec3 {
  const [red, green, blue] = scale(random.pick(TINTS), random.between(0.25, 0.5));
  return [1 - red, 1 - green, 1 - blue];
}

/** It changes about once a second, so that many looks span a change. */
export function changingLight(random: Random): Light {
  let [gains, until] = [WHITE, 0];
  return (now) => {
    while (now >= until) {
      gains = random.pick([() => WHITE, dim, bright, colourCast])(random);
      until += random.between(0.3, 1.5);
    }
    return gains;
  };
}
