import type { Subgoal } from "../../core/effects.js";
import { MAX_SUBGOALS } from "../../core/reflex.js";
import type { Impasse, Replanner } from "../../core/replanner.js";
import { BUILT_IN, fill } from "./library.js";
import type { Brief, ModelPlanner } from "./model-planner.js";
import { same } from "./names.js";
import { holds, sourceOf } from "./state.js";

/** The one mend that needs no model: open again what the failed step reaches into. */
function reopened({ earned, remaining, why, seen }: Impasse): Subgoal[] | undefined {
  const [grasp, placement] = remaining;
  if (grasp?.effect.kind !== "held") return undefined;
  const whole = [...earned, ...remaining];
  const shuts = (name: string): boolean =>
    whole.some(({ effect }) => (effect.kind === "open" || effect.kind === "closed") && same(effect.subject, name)) ||
    [why, ...seen].some((said) => said.includes(name) && /\b(?:closed|shut)\b/.test(said));
  const container = [sourceOf(earned, grasp), placement?.effect.kind === "in" ? placement.effect.target : undefined]
    .filter((name) => name !== undefined)
    .find(shuts);
  if (container === undefined) return undefined;
  const rest = [fill(BUILT_IN.open, container), ...remaining];
  const close = fill(BUILT_IN.close, container);
  if (!holds(whole, close.effect) || holds(rest, close.effect)) return rest;
  // It cannot be closed again with something still in the hand.
  return rest.at(-1)?.effect.kind === "held" ? undefined : [...rest, close];
}

/** Asks the model, if there is one, and mends by rule if that gives nothing. */
export function replannerOf(model: ModelPlanner | undefined, judgeable: Brief["judgeable"]): Replanner {
  return {
    async replan(impasse, signal) {
      const { instruction, earned, remaining } = impasse;
      // `--until`: no skill in the library has that effect.
      if (remaining.some(({ text, effect }) => effect.kind === "until" && text === instruction)) return "";
      const asked = await model?.plan({ instruction, impasse, judgeable }, signal);
      if (Array.isArray(asked)) return asked;
      const mended = asked?.noPlan === "must_not" ? undefined : reopened(impasse);
      if (mended === undefined) return asked?.why ?? "";
      if (earned.length + mended.length > MAX_SUBGOALS) return `It would have more than ${MAX_SUBGOALS} subgoals.`;
      const blind = mended.find((subgoal) => !remaining.includes(subgoal) && !judgeable(subgoal));
      return blind ? `It would ${blind.text}, which no witness can judge.` : mended;
    },
  };
}
