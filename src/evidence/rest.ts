import type { View } from "../perception/view.js";
import { blindness, type EvidenceSettings, type Look } from "./look.js";

/** By camera, scene cameras first: two views that are far enough apart in time to show that a thing rests. */
export interface Rest {
  readonly before: readonly View[];
  readonly after: readonly View[];
  readonly observedAt: number;
}

/** Or why there are none. */
export function restOf(look: Look, { restSeconds }: EvidenceSettings): Rest | string {
  const strips = look.strips
    .filter(({ before, after }) => after.frame.observedAt - before.frame.observedAt >= restSeconds)
    .sort((a, b) => Number(a.camera.mount === "wrist") - Number(b.camera.mount === "wrist"));
  if (look.strips.length === 0) return blindness(look);
  if (strips.length === 0) return "too little time has passed to see it rest";
  const after = strips.map((strip) => strip.after);
  const observedAt = Math.min(...after.map(({ frame }) => frame.observedAt));
  return { before: strips.map((strip) => strip.before), after, observedAt };
}
