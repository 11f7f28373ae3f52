import type { Chooser, Finder } from "../core/grounding.js";
import type { Seeing } from "./seeing.js";

export function openFinder(_seeing: Seeing, _chooser: Chooser): Finder {
  const error = { answer: "error", code: "unknownName", why: "The cell has no finder." } as const;
  return { lacks: () => error.why, find: async () => error, target: async () => error };
}
