import type { Chooser } from "../core/grounding.js";
import type { Seeing } from "./seeing.js";

export function openChooser(_seeing: Omit<Seeing, "senses">): Chooser {
  return { label: "none", knows: () => false, choose: () => Promise.reject(new Error("The cell has no chooser.")) };
}
