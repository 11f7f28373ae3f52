import { Refusal } from "../../core/errors.js";
import { wordsOf } from "../disturbances/names.js";

/** What the witnesses were not tuned on. Unlike a disturbance, each lasts for the whole episode. */
export const VARIATIONS = [
  "dim",
  "bright",
  "colour-cast",
  "changing-light",
  "camera-error",
  "look-alikes",
  "twins",
  "untextured",
  "bare-table",
  "thin",
  "blur",
  "passing-hand",
] as const;
export type Variation = (typeof VARIATIONS)[number];

export const VARIATION_CHOICES = ["none", ...VARIATIONS] as const;

/** Reads a comma list. */
export function chooseVariations(list = "none"): Variation[] {
  const words = wordsOf(list);
  const unknown = words.find((word) => !VARIATION_CHOICES.some((choice) => choice === word));
  if (unknown !== undefined) {
    throw new Refusal(
      "badConfig",
      `There is no variation ${JSON.stringify(unknown)}. Set embedded.variation to a comma list from ${VARIATION_CHOICES.join(", ")}.`,
    );
  }
  return VARIATIONS.filter((name) => words.includes(name));
}
