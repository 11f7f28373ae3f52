// How much of each colour a thing has. DINOv2 hardly sees colour, so it takes one can for another.

import type { Cutout } from "./cutout.js";
import { dotOf } from "./vectors.js";

/** Of red, of green and of blue. */
const LEVELS = 6;
/** This runs beside the reflex, so it reads a bounded number of pixels however large the frame is. */
const SAMPLES_ACROSS = 28;
/** The corners of a reference picture are the table. */
const MIDDLE_RADIUS = 0.4;

/** The square root of each colour's share, so that a dot product is the Bhattacharyya coefficient. */
export type Palette = Float32Array;

/** Red, green and blue in turn. */
function coloursOf(cutout: Cutout, radius: number): number[] {
  const colours: number[] = [];
  for (let down = 0.5 / SAMPLES_ACROSS; down < 1; down += 1 / SAMPLES_ACROSS) {
    for (let across = 0.5 / SAMPLES_ACROSS; across < 1; across += 1 / SAMPLES_ACROSS) {
      if (Math.hypot(across - 0.5, down - 0.5) < radius && cutout.has(across, down))
        colours.push(...cutout.colour(across, down));
    }
  }
  return colours;
}

function paletteOf(colours: readonly number[], gain: number): Palette {
  const places = Float32Array.from(
    { length: 256 },
    (_, value) => (LEVELS - 1) * Math.sqrt(Math.min(1, (gain * value) / 255)),
  );
  const shares = new Float32Array(LEVELS ** 3);
  for (let at = 0; at < colours.length; at += 3) {
    // Each colour is shared among the eight nearest, so that a small change of light is a small change here.
    for (let corner = 0; corner < 8; corner++) {
      let bin = 0;
      let weight = 3 / colours.length;
      for (let channel = 0; channel < 3; channel++) {
        const exact = places[colours[at + channel] as number] as number;
        const level = Math.min(LEVELS - 2, Math.floor(exact)) + ((corner >> channel) & 1);
        bin = bin * LEVELS + level;
        weight *= 1 - Math.abs(exact - level);
      }
      shares[bin] = (shares[bin] as number) + weight;
    }
  }
  return shares.map(Math.sqrt);
}

/** One for each gain, which is how much brighter the thing is taken to be. */
export function palettesOf(cutout: Cutout, gains: readonly number[]): Palette[] {
  const middle = coloursOf(cutout, MIDDLE_RADIUS);
  // A ring has no middle.
  const colours = middle.length >= 3 * SAMPLES_ACROSS ? middle : coloursOf(cutout, 1);
  return gains.map((gain) => paletteOf(colours, gain));
}

/** From 0 to 1, for the likest of the references. */
export const paletteLikeness = (seen: Palette, references: readonly Palette[]): number =>
  Math.min(1, Math.max(...references.map((reference) => dotOf(seen, reference))));
