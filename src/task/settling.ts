import { sleep } from "../core/clock.js";
import { isPlacement } from "../core/effects.js";
import { speakersFor } from "./consultant.js";
import type { Judge } from "./judge.js";
import { Doubt, type Pace, type SupervisorParts } from "./run.js";

const RETRY_SECONDS = 0.3;

/** Before a try: the skill is not sent for a thing that no witness could then tell from another. */
export async function settleNames(parts: SupervisorParts, pace: Pace, judge: Judge): Promise<void> {
  const { clock, evidence, settings } = parts;
  const { subgoals, pointer } = judge;
  const patience = clock.now() + settings.recovery.patienceSeconds;
  const goesOn =
    settings.recovery.intervene === "never" ||
    isPlacement(subgoals, pointer) ||
    speakersFor(parts, judge.subgoal(pointer).effect).some(({ grant }) => grant === "confirms");
  for (;;) {
    const settling = evidence.settle?.(subgoals, pointer);
    const why = settling && (await pace.during(settling));
    if (why === undefined || goesOn) return;
    if (clock.now() >= patience) throw new Doubt("cannotSee", why, "Check the cell and the task's words.", "cell");
    await pace.during(sleep(clock, RETRY_SECONDS));
  }
}
