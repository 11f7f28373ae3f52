import type { Verdict } from "../core/claims.js";
import { formatEffect, isPlacement, type Subgoal } from "../core/effects.js";
import type { Body } from "../core/reflex.js";
import { shutBy } from "./steps.js";

export interface Advance {
  readonly subgoal: number;
  readonly lookedAt: number;
}

/** A subgoal as a result shows it. */
export interface Tally {
  readonly text: string;
  readonly effect: string;
  readonly verdicts: readonly Verdict[];
}

/** A plan, and what the gate has ruled of it. The pointer here only mirrors the gate's. */
export class Ledger {
  pointer = 0;
  readonly verdicts: Verdict[][];
  advances: Advance[] = [];
  /** By earned placement, the arm when it let go; by earned deed, when it was confirmed. */
  readonly placed = new Map<number, Body>();
  /** By subgoal, whether it was last earned by a person's word. */
  readonly byPerson = new Map<number, boolean>();

  /** The placement whose target was seen closed, until a deed, a new plan or a person may have opened it. */
  shutOut: number | undefined;

  constructor(public subgoals: readonly Subgoal[]) {
    this.verdicts = subgoals.map(() => []);
  }

  subgoal(index: number): Subgoal {
    const subgoal = this.subgoals[index];
    if (subgoal === undefined) throw new RangeError(`The plan has no subgoal ${index}.`);
    return subgoal;
  }

  tallies(): Tally[] {
    return this.subgoals.map(({ text, effect }, i) => ({
      text,
      effect: formatEffect(effect),
      verdicts: [...(this.verdicts[i] ?? [])],
    }));
  }

  get done(): boolean {
    return this.pointer >= this.subgoals.length;
  }

  /** The grasp that the pointer is at, or that its placement follows; at a deed, the pointer. */
  get grasp(): number {
    return isPlacement(this.subgoals, this.pointer) ? this.pointer - 1 : this.pointer;
  }

  /** Why the next placement cannot be made as the scene stands. */
  get blocked(): string | undefined {
    const next = this.grasp + 1;
    if (next !== this.shutOut && !this.placed.has(shutBy(this.subgoals, next))) return undefined;
    return `the ${this.subgoal(next).effect.target} is closed, and something has still to go in`;
  }

  /** How many other grasps are still to come. */
  get laterGrasps(): number {
    return this.subgoals.slice(this.grasp + 1).filter(({ effect }) => effect.kind === "held").length;
  }

  protected replace(kept: number, rest: readonly Subgoal[]): void {
    this.subgoals = [...this.subgoals.slice(0, kept), ...rest];
    this.pointer = kept;
    this.shutOut = undefined;
    this.verdicts.splice(kept, Number.POSITIVE_INFINITY, ...rest.map(() => []));
    this.advances = this.advances.filter(({ subgoal }) => subgoal < kept);
    for (const index of [...this.placed.keys()]) if (index >= kept) this.placed.delete(index);
  }
}
