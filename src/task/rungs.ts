import type { Rung } from "../core/progress.js";
import { RUNG_WORDS } from "../core/words.js";
import type { Ledger } from "./ledger.js";
import { Doubt, type SupervisorParts, type Topic } from "./run.js";

export function tellRung(
  parts: SupervisorParts,
  ledger: Ledger,
  rung: Rung,
  why: string,
  index = ledger.pointer,
): void {
  const at = parts.clock.now();
  const subgoal = ledger.subgoals[index];
  // A workflow may have no subgoal open.
  if (subgoal === undefined) parts.report({ type: "note", at, text: `${RUNG_WORDS[rung]}: ${why}` });
  else parts.report({ type: "recovery", at, rung, subgoal, why });
}

/** The last rung. Without a topic, the question is about the pointer's subgoal. */
export function askPerson(parts: SupervisorParts, ledger: Ledger, code: string, why: string, topic?: Topic): never {
  const index = typeof topic === "number" ? topic : ledger.pointer;
  const subgoal = ledger.subgoals[index];
  if (subgoal) tellRung(parts, ledger, "askPerson", why, index);
  const who = subgoal ? `"${subgoal.text}"` : "The task";
  throw new Doubt(code, `${who} needs a person: ${why}.`, "Check the cell before it goes on.", topic);
}
