import type { Verdict } from "../../core/claims.js";
import { type Effect, formatEffect, type Subgoal } from "../../core/effects.js";
import { MAX_SUBGOALS } from "../../core/reflex.js";
import type { Hand } from "../hand.js";
import type { Judge } from "../judge.js";
import type { Tally } from "../ledger.js";
import { Ending } from "../run.js";
import { excludes, stillNeeded } from "../steps.js";
import { subgoalOf } from "./specs.js";

export const same = (a: Effect | undefined, b: Effect): boolean =>
  a !== undefined && formatEffect(a) === formatEffect(b);

/**
 * A workflow's subgoals. The gate judges only what follows the earned ones, so a new effect takes the place of any
 * that are not earned. Those are owed until they are.
 */
export class Accounts {
  #owed: Effect[];
  /** Of the subgoals that have left the gate's plan. */
  readonly #verdicts = new Map<string, Verdict[]>();

  /** @param changed told after the plan, or what is owed, has changed. */
  constructor(
    private readonly hand: Hand,
    private readonly judge: Judge,
    owed: readonly Effect[],
    private readonly changed: () => void,
  ) {
    this.#owed = [...owed];
  }

  get owed(): readonly Effect[] {
    return this.#owed;
  }

  /** The gate's plan, and then what else is owed. */
  get subgoals(): Subgoal[] {
    return [...this.judge.subgoals, ...this.#offTheGate().map(subgoalOf)];
  }

  tallies(): Tally[] {
    const rest = this.#offTheGate().map((owed) => {
      const effect = formatEffect(owed);
      return { text: subgoalOf(owed).text, effect, verdicts: [...(this.#verdicts.get(effect) ?? [])] };
    });
    return [...this.judge.tallies(), ...rest];
  }

  /** The earned subgoals that nothing has consumed, by index. */
  standing(): [number, Effect][] {
    const { subgoals, pointer, placed } = this.judge;
    const earned = (index: number): boolean => index < pointer || placed.has(index);
    return subgoals.flatMap(({ effect }, index): [number, Effect][] => {
      const consumed = subgoals.some((later, i) => i > index && earned(i) && excludes(later.effect, effect));
      return earned(index) && !consumed ? [[index, effect]] : [];
    });
  }

  indexOf(effect: Effect): number | undefined {
    return this.standing().find(([, other]) => same(other, effect))?.[0];
  }

  get count(): number {
    return this.standing().filter(([, { target }]) => target !== undefined).length;
  }

  owe(effect: Effect): void {
    // A grasp is only a step towards a placement that is owed.
    const step = effect.kind === "held" && this.#owed.some((other) => excludes(other, effect));
    if (step || this.#owed.some((other) => same(other, effect))) return;
    this.#owed = [...this.#owed.filter((other) => !(other.kind === "held" && excludes(other, effect))), effect];
    this.changed();
  }

  /** The effect is earned. To hold a thing settles nothing about where it was to go. */
  settle(effect: Effect): void {
    this.#owed = this.#owed.filter(
      (other) => !same(other, effect) && (effect.kind === "held" || !excludes(other, effect)),
    );
  }

  /** What was owed of one thing is owed of another. */
  transfer(from: string, to: string): void {
    this.#owed = this.#owed.map((effect) => (effect.subject === from ? { ...effect, subject: to } : effect));
  }

  /** Makes the effect one that the gate will judge, and gives its index. A `carried` one follows its grasp. */
  async stage(effect: Effect, carried: boolean): Promise<number> {
    const { subgoals, pointer } = this.judge;
    const grasp: Effect = { kind: "held", subject: effect.subject };
    const steps = carried && !same(subgoals[pointer - 1]?.effect, grasp) ? [grasp, effect] : [effect];
    if (!steps.every((step, i) => same(subgoals[pointer + i]?.effect, step))) await this.#replace(steps);
    return pointer + steps.length - 1;
  }

  /** Takes off the gate what is neither earned nor owed. */
  async tidy(): Promise<void> {
    const last = this.judge.subgoals.at(-1)?.effect;
    if (!this.judge.done && !this.#owed.some((owed) => same(last, owed))) await this.#replace([]);
  }

  async #replace(steps: readonly Effect[]): Promise<void> {
    const { judge, hand } = this;
    const { pointer, subgoals } = judge;
    if (pointer + steps.length + this.#owed.length > MAX_SUBGOALS) {
      const why = `The gate holds ${MAX_SUBGOALS} subgoals, two for each thing that is placed. Split the work into several runs.`;
      throw new Ending("stopped", "tooManySubgoals", why);
    }
    // What was earned beyond a rollback has to be seen again.
    for (const [index, effect] of this.standing()) if (index >= pointer) this.owe(effect);
    for (const [index, { effect }] of subgoals.entries())
      if (index >= pointer) this.#verdicts.set(formatEffect(effect), judge.verdicts[index] ?? []);

    const { letGos } = hand;
    await judge.replan(pointer, steps.map(subgoalOf));
    hand.letGos = letGos;
    for (const [i, step] of steps.entries()) {
      judge.verdicts[pointer + i] = this.#verdicts.get(formatEffect(step)) ?? [];
      this.#verdicts.delete(formatEffect(step));
    }
    this.changed();
  }

  #offTheGate(): Effect[] {
    const open = this.judge.subgoals.slice(this.judge.pointer);
    return this.#owed.filter((owed) => !open.some(({ effect }) => same(effect, owed)));
  }
}

/** Of a plan, the effects that are left when it is done. */
export const lasting = (subgoals: readonly Subgoal[]): Subgoal[] =>
  subgoals.filter((_, index) => stillNeeded(subgoals, index, subgoals.length));
