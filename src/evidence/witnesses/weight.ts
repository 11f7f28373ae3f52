import { cannotTell, type EvidenceSettings, type Finding, found, type Look, type Witness } from "../look.js";

const GRAVITY = 9.81;

function weigh(look: Look, settings: EvidenceSettings): Finding {
  const { tool, forceNewtons, observedAt } = look.body();
  const baseline = look.emptyHanded?.forceNewtons;
  if (forceNewtons === undefined || baseline === undefined) return cannotTell(look, "there is no force to compare");
  // While the thing stands on the table, the table carries it.
  if (tool.position[2] - look.since.tool.position[2] < settings.liftMetres) {
    return cannotTell(look, "the hand has not lifted");
  }
  const expected = (look.thing.massKg ?? 0) * GRAVITY;
  const extra = baseline[2] - forceNewtons[2];
  const reason = `the load rose by ${extra.toFixed(1)} N, and the ${look.thing.name} weighs ${expected.toFixed(1)} N`;
  if (Math.abs(extra) < 0.25 * expected) return found("refutes", observedAt, reason);
  return Math.abs(extra - expected) < 0.4 * expected ? found("supports", observedAt, reason) : cannotTell(look, reason);
}

/** Whether the arm carries the thing's weight. Light things are lost in the sensor's noise. */
export function weightWitness(settings: EvidenceSettings, sensesForce: () => boolean): Witness {
  return {
    name: "weight",
    able: ({ effect, thing }) =>
      effect.kind === "held" && (thing.massKg ?? 0) * GRAVITY >= settings.minWeightNewtons && sensesForce(),
    testify: async (look) => weigh(look, settings),
  };
}
