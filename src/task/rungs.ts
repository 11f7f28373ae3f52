import type { Rung } from "../core/progress.js";
import type { Ledger } from "./ledger.js";
import { Doubt, type SupervisorParts, type Topic } from "./run.js";

export function tellRung(
  parts: SupervisorParts,
  ledger: Ledger,
  rung: Rung,
  why: string,
  index = ledger.pointer,
): void {
  parts.report({ type: "recovery", at: parts.clock.now(), rung, subgoal: ledger.subgoal(index), why });
}

/** The last rung. Without a topic, the question is about the pointer's subgoal. */
export function askPerson(parts: SupervisorParts, ledger: Ledger, code: string, why: string, topic?: Topic): never {
  const index = typeof topic === "number" ? topic : ledger.pointer;
  const subgoal = ledger.subgoals[index];
  if (subgoal) tellRung(parts, ledger, "askPerson", why, index);
  const who = subgoal ? `"${subgoal.text}"` : "The task";
  throw new Doubt(code, `${who} needs a person: ${why}.`, "Check the cell before it goes on.", topic);
}
