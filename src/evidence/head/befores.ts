import { type Effect, formatEffect } from "../../core/effects.js";
import type { LookRequest } from "../../core/evidence.js";
import type { Trigger } from "../../core/reflex.js";

const ACTS: readonly Trigger[] = ["closed", "release", "slip"];
/** A task looks back at no more than its subgoals, and mostly at the last few. */
const KEPT = 32;
/** Between a trigger and the body that the task took for it. */
const SAME_ACT_SECONDS = 0.25;

export const isAct = (trigger: Trigger): boolean => ACTS.includes(trigger);

/** An `at` may be a push or a placement; only its look says which. */
export const mayBeDeed = ({ kind }: Effect): boolean => kind !== "held" && kind !== "in" && kind !== "on";

export const isDeedLook = ({ effect, graspedAt }: Pick<LookRequest, "effect" | "graspedAt">): boolean =>
  mayBeDeed(effect) && graspedAt === undefined;

/**
 * What a look is compared with: the moment at which the fingers moved, or a deed began. The head and `pawl collect`
 * both keep one, so that a head is trained on what it will be shown.
 */
export class Befores<T> {
  readonly #acts: { readonly at: number; readonly moment: T }[] = [];
  readonly #deeds = new Map<string, T>();

  acted(at: number, moment: T): void {
    if (this.#acts.push({ at, moment }) > KEPT) this.#acts.shift();
  }

  began(effect: Effect, moment: T): void {
    this.#deeds.delete(formatEffect(effect));
    this.#deeds.set(formatEffect(effect), moment);
    if (this.#deeds.size > KEPT) this.#deeds.delete(this.#deeds.keys().next().value as string);
  }

  ofDeed(effect: Effect): T | undefined {
    return this.#deeds.get(formatEffect(effect));
  }

  /** Without a time, the newest. */
  ofAct(at?: number): T | undefined {
    return this.#acts.findLast((act) => at === undefined || Math.abs(act.at - at) <= SAME_ACT_SECONDS)?.moment;
  }
}
