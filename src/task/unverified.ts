import { formatEffect } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import { speakersFor } from "./consultant.js";
import { Ending, type Pace, type SupervisorParts, type Task } from "./run.js";
import { Stillness } from "./stillness.js";

const UNTIL_ADVICE =
  "Give a VLM with --llm-url and --llm-model, and keep until in verifier.confirms; or add --console and judge it yourself. A trained head can judge it too.";

/** What no witness can judge. Throws a `Refusal` unless the user has agreed to run without. */
export function gapIn({ subgoals: planned, graph }: Task, parts: SupervisorParts): string | undefined {
  const { evidence, reflex, settings } = parts;
  const subgoals = graph ? [...graph.goal, ...graph.stated] : planned;
  const attended = parts.attended && !graph;
  const gaps = subgoals.flatMap(({ effect }) => {
    const question = effect.kind === "until";
    if (reflex.canConfirm(effect.kind, speakersFor(parts, effect))) return [];
    if (question && attended && !settings.task.shadow) return [];
    const advice = question ? UNTIL_ADVICE : evidence.witnessesFor(effect).advice;
    return [`No witness can judge ${formatEffect(effect)}. ${advice}`];
  });
  const gap = subgoals.length === 0 && !graph ? "The task has no subgoals that Pawl can judge." : gaps[0];
  if (gap !== undefined && settings.task.shadow) throw new Refusal("noWitness", `${gap} A shadow only judges.`);
  if (gap !== undefined && !settings.task.allowUnverified) {
    throw new Refusal("noWitness", `${gap} To run it under the guard alone, add --unverified.`);
  }
  return gap;
}

/** Lets the skill, which has been started, run until it stands still or the budget is spent. */
export async function onlyGuard(parts: SupervisorParts, pace: Pace, checkSkill: () => Promise<void>): Promise<void> {
  const stillness = new Stillness(parts);
  const unsubscribe = parts.reflex.onEvent((event) => stillness.hear(event));
  try {
    while (stillness.poll() < parts.settings.recovery.pauseSeconds) {
      await pace.tick();
      await checkSkill();
    }
  } catch (error) {
    if (!(error instanceof Ending && error.code === "budgetSpent")) throw error;
  } finally {
    unsubscribe();
  }
  const { skill, clock, report } = parts;
  if (skill.obstacle) report({ type: "note", at: clock.now(), text: `It has stopped: ${skill.obstacle.message}.` });
}
