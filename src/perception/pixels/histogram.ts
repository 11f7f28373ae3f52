import { type Appearance, HUE_BINS, SATURATION_BINS } from "../../core/pixels.js";
import { type Hsv, hueDistance, NEUTRAL_SATURATION } from "./hsv.js";

/** A colour belongs to a histogram from this weight up. */
const LEAST_WEIGHT = 0.1;

// How far another light and another camera move a colour, as standard deviations.
const HUE_SPREAD_DEGREES = 5;
const SATURATION_SPREAD = 0.08;

function binOf({ hue, saturation }: Hsv): number {
  const column = Math.min(SATURATION_BINS - 1, Math.floor(saturation * SATURATION_BINS));
  return Math.floor((hue / 360) * HUE_BINS) * SATURATION_BINS + column;
}

const hueOfBin = (bin: number): number => ((Math.floor(bin / SATURATION_BINS) + 0.5) * 360) / HUE_BINS;
const saturationOfBin = (bin: number): number => ((bin % SATURATION_BINS) + 0.5) / SATURATION_BINS;

/** Smoothed weights of these pixels, of which there is at least one. */
export function weightsOf(pixels: readonly Hsv[]): number[] {
  const counts = new Map<number, number>();
  for (const bin of pixels.map(binOf)) counts.set(bin, (counts.get(bin) ?? 0) + 1);
  const weights = Array.from({ length: HUE_BINS * SATURATION_BINS }, (_, bin) => {
    let weight = 0;
    for (const [source, count] of counts) {
      const hasHue = saturationOfBin(source) >= NEUTRAL_SATURATION;
      const hues = hasHue ? hueDistance(hueOfBin(bin), hueOfBin(source)) / HUE_SPREAD_DEGREES : 0;
      const saturations = (saturationOfBin(bin) - saturationOfBin(source)) / SATURATION_SPREAD;
      weight += count * Math.exp(-(hues * hues + saturations * saturations) / 2);
    }
    return weight;
  });
  const most = Math.max(...weights);
  return weights.map((weight) => Math.round((1000 * weight) / most) / 1000);
}

export const isAmong = (weights: readonly number[], pixel: Hsv): boolean =>
  (weights[binOf(pixel)] ?? 0) >= LEAST_WEIGHT;

export function matches(appearance: Appearance, pixel: Hsv): boolean {
  if (pixel.value < appearance.value[0] || pixel.value > appearance.value[1]) return false;
  if (appearance.kind === "histogram") return isAmong(appearance.weights, pixel);
  return (
    pixel.saturation >= appearance.saturation[0] &&
    pixel.saturation <= appearance.saturation[1] &&
    hueDistance(pixel.hue, appearance.hueDegrees) <= appearance.hueToleranceDegrees
  );
}

/** Of a thing's own pixels. */
export function appearanceOf(thing: readonly Hsv[]): Appearance {
  // White print would match every white thing in the cell; segmenting joins it to the colour round it anyway.
  const coloured = thing.filter(({ saturation }) => saturation >= NEUTRAL_SATURATION);
  const hasColour = coloured.length >= 0.2 * thing.length;
  const kept = hasColour ? coloured : thing;
  const median = kept.map(({ value }) => value).sort((a, b) => a - b)[kept.length >> 1] ?? 0;
  return {
    kind: "histogram",
    weights: weightsOf(kept),
    value: hasColour ? [0.25 * median, 1] : [Math.max(0, 0.7 * median - 0.05), Math.min(1, median + 0.2)],
  };
}
