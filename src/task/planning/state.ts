// What a run of subgoals leaves behind, if each is earned.
import { type Effect, type EffectKind, ORIGIN, type Subgoal } from "../../core/effects.js";
import { plain } from "../../core/names.js";
import { same } from "./names.js";

/** A thing has one state in each respect. */
const RESPECT: Record<EffectKind, string> = {
  held: "place",
  in: "place",
  on: "place",
  at: "place",
  open: "door",
  closed: "door",
  turned_on: "switch",
  turned_off: "switch",
  until: "question",
};

export const sameEffect = (a: Effect, b: Effect): boolean =>
  a.kind === b.kind && same(a.subject, b.subject) && same(a.target ?? "", b.target ?? "");

export function heldAfter(subgoals: readonly Subgoal[]): string | undefined {
  const last = subgoals.at(-1)?.effect;
  return last?.kind === "held" ? last.subject : undefined;
}

/** The effects that no later subgoal undoes, oldest first. A thing that is put back is where it was before. */
export function standing(subgoals: readonly Subgoal[]): Effect[] {
  const moves = subgoals
    .map(({ effect }) => effect)
    .filter(({ kind, target }, i) => (kind === "held" ? i === subgoals.length - 1 : target !== ORIGIN));
  const states = moves.map(({ kind, subject }) => `${RESPECT[kind]} ${plain(subject)}`);
  const latest = new Map(states.map((state, i) => [state, i]));
  return moves.filter((_, i) => latest.get(states[i] as string) === i);
}

export const holds = (subgoals: readonly Subgoal[], effect: Effect): boolean =>
  standing(subgoals).some((each) => sameEffect(each, effect));

/** What a grasp takes its thing out of: where the plan has put it, or else where its words say that it is. */
export function sourceOf(before: readonly Subgoal[], { text, effect }: Subgoal): string | undefined {
  const last = standing(before).findLast(({ subject, target }) => target && same(subject, effect.subject));
  if (last) return last.kind === "in" ? last.target : undefined;
  return / (?:from|in|inside) the (.+)$/i.exec(text)?.[1];
}
