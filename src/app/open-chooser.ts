import type { Chooser } from "../core/grounding.js";
import { namesFitting } from "../core/names.js";
import { ColourChooser } from "../perception/choosing/by-colour.js";
import { FirstThatKnows } from "../perception/choosing/first-that-knows.js";
import { ColourRecogniser } from "../perception/colour-recogniser.js";
import type { Seeing } from "./seeing.js";

export function openChooser({ pixels, things }: Omit<Seeing, "senses">): Chooser {
  const colour = new ColourChooser(new ColourRecogniser(pixels, things.appearances));
  return new FirstThatKnows([colour], (word) => namesFitting(Object.keys(things.objects), word, things.objects));
}
