import type { Finding } from "../../core/claims.js";
import type { EffectKind } from "../../core/effects.js";
import type { Calibration, Reading } from "../../core/head.js";

export const chanceOf = (score: number): number => 1 / (1 + Math.exp(-score));

/** Why a head cannot speak of this, whatever its score. */
export function strangeness(
  { sceneLikeness, nameLikeness }: Reading,
  { leastSceneLikeness, leastNameLikeness }: Omit<Calibration, "effects">,
): string | undefined {
  if (!leastSceneLikeness.every((least, view) => (sceneLikeness[view] ?? -1) >= least))
    return "the scene is unlike those that it was trained on";
  return nameLikeness >= leastNameLikeness ? undefined : "it was not trained on things of these names";
}

export function stanceOf(reading: Reading, kind: EffectKind, head: Calibration): Omit<Finding, "observedAt"> {
  const { confirmAbove = Number.POSITIVE_INFINITY, refuteBelow = Number.NEGATIVE_INFINITY } = head.effects[kind] ?? {};
  const strange = strangeness(reading, head);
  if (strange) return { stance: "cannotTell", reason: strange };
  const { score } = reading;
  const stance = score > confirmAbove ? "supports" : score < refuteBelow ? "refutes" : "cannotTell";
  return { stance, reason: `it puts the chance at ${(100 * chanceOf(score)).toFixed(1)}%` };
}
