// How the subgoals of a plan bear on one another.
import { type Effect, type EffectKind, formatEffect, isPlacement, ORIGIN, type Subgoal } from "../core/effects.js";

/** Two effects on one thing in the same respect cannot both stand. */
const RESPECTS: Record<EffectKind, string | undefined> = {
  held: "place",
  in: "place",
  on: "place",
  at: "place",
  open: "gap",
  closed: "gap",
  turned_on: "switch",
  turned_off: "switch",
  until: undefined,
};

export const excludes = (a: Effect, b: Effect): boolean =>
  a.subject === b.subject && RESPECTS[a.kind] !== undefined && RESPECTS[a.kind] === RESPECTS[b.kind];

/** A subgoal that carries nothing: a push, a drawer, a switch or a question. */
export const isDeed = (subgoals: readonly Subgoal[], index: number): boolean =>
  index in subgoals && subgoals[index]?.effect.kind !== "held" && !isPlacement(subgoals, index);

/** False once the pointer has reached a subgoal whose work is to change this one's effect. */
export function stillNeeded(subgoals: readonly Subgoal[], index: number, pointer: number): boolean {
  const earlier = subgoals[index]?.effect;
  return !subgoals.slice(index + 1, pointer + 1).some(({ effect }) => earlier && excludes(effect, earlier));
}

/** The thing may lie there without having been lifted, so this placement proves nothing of its grasp. */
export function provesNoGrasp(subgoals: readonly Subgoal[], index: number): boolean {
  const effect = subgoals[index]?.effect;
  if (effect === undefined) return false;
  const last = subgoals.slice(0, index - 1).findLast((other) => other.effect.subject === effect.subject);
  return effect.target === ORIGIN || (last !== undefined && formatEffect(last.effect) === formatEffect(effect));
}

/** The later subgoal that shuts what this one puts something in, or -1. */
export function shutBy(subgoals: readonly Subgoal[], index: number): number {
  const { kind, target } = subgoals[index]?.effect ?? {};
  return subgoals.findIndex(
    ({ effect }, later) => kind === "in" && later > index && effect.kind === "closed" && effect.subject === target,
  );
}
