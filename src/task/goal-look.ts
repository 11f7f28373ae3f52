// Looks at a task's goal while nothing runs: before a trial, and after one that earned less than all of it.
import type { Verdict } from "../core/claims.js";
import { formatEffect, isPlacement, ORIGIN, type Subgoal } from "../core/effects.js";
import { Hand, unjudged } from "./hand.js";
import { Judge } from "./judge.js";
import { Pace, type SupervisorParts } from "./run.js";
import { stillNeeded } from "./steps.js";

export interface Seen {
  readonly verdict: Verdict;
  /** The effect, the verdict and the witnesses' reasons. */
  readonly text: string;
  /** It is unknown only because some step leaves nothing to be seen. */
  readonly traceless?: true;
}

/** A grasp, or a putting back, leaves nothing to be seen. */
const leavesTrace = ({ effect }: Subgoal): boolean => effect.kind !== "held" && effect.target !== ORIGIN;

async function lookAt(given: SupervisorParts, plan: readonly Subgoal[], at: number, settle: boolean): Promise<Seen> {
  const parts = { ...given, report: () => {} };
  const subgoals = plan.slice(isPlacement(plan, at) ? at - 1 : at, at + 1);
  const index = subgoals.length - 1;
  const pace = new Pace(parts);
  const judge = new Judge(parts, pace, new Hand(pace.body()), subgoals);
  const subgoal = judge.subgoal(index);
  const unsettled = settle ? await parts.evidence.settle?.(subgoals, 0) : undefined;
  judge.enter(await parts.reflex.plan(subgoals.map(({ effect }) => effect)));
  const act = unjudged(pace.body());
  const question = { index, act, earned: true };
  if (judge.consultant.confirmsAlone(subgoal.effect)) {
    const { answer, claim } = (await judge.consultant.ask(subgoal, index, judge.epoch)) ?? {};
    // With the arm at rest, "not complete" no longer means "not yet".
    if (claim)
      await judge.answer({ ...question, heard: answer === "complete" ? claim : { ...claim, stance: "refutes" } });
  } else if (unsettled === undefined) {
    await judge.lookUntilSure(question);
  }
  const reasons = act.testimony?.claims.filter(({ witness }) => witness !== "grip").map(({ reason }) => reason) ?? [];
  const why = reasons.join("; ") || unsettled || "no witness answers";
  return { verdict: act.verdict, text: `${formatEffect(subgoal.effect)}: ${act.verdict} (${why})` };
}

async function lookAtEach(parts: SupervisorParts, plan: readonly Subgoal[], which: readonly number[], settle: boolean) {
  const seen: Seen[] = [];
  for (const index of which) seen.push(await lookAt(parts, plan, index, settle));
  return seen;
}

/**
 * The first effect that the plan has on each thing, all of which are `failed` in a cell that is ready for it. Moves
 * nothing, and throws an `Ending` under a stop.
 */
export function lookAtStart(parts: SupervisorParts, plan: readonly Subgoal[]): Promise<Seen[]> {
  const firstOn = (subject: string): number => plan.findIndex((it) => it.effect.subject === subject && leavesTrace(it));
  const firsts = plan.flatMap(({ effect }, index) => (firstOn(effect.subject) === index ? [index] : []));
  parts.evidence.forget?.();
  return lookAtEach(parts, plan, firsts, true);
}

/**
 * Whether all that the plan leaves behind is so. A plan that must do more than that is never `achieved` by a look.
 * @param ran the plan has just run, and its names must keep the things that they meant then.
 */
export async function lookAtGoal(parts: SupervisorParts, plan: readonly Subgoal[], ran: boolean): Promise<Seen> {
  const lasting = plan.flatMap((it, index) =>
    leavesTrace(it) && stillNeeded(plan, index, plan.length) ? [index] : [],
  );
  if (!ran) parts.evidence.forget?.();
  const seen = await lookAtEach(parts, plan, lasting, !ran);
  const doubt = seen.find(({ verdict }) => verdict === "failed") ?? seen.find(({ verdict }) => verdict === "unknown");
  if (doubt) return doubt;
  const shown = (index: number): boolean =>
    lasting.includes(index) || (isPlacement(plan, index + 1) && lasting.includes(index + 1));
  if (plan.length > 0 && plan.every((_, index) => shown(index)))
    return { verdict: "achieved", text: seen.map(({ text }) => text).join("; ") };
  return { verdict: "unknown", text: "a look cannot show that every step was taken", traceless: true };
}
