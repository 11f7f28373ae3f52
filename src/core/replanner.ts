import type { Subgoal } from "./effects.js";

/** Where a task stands when its plan no longer serves. */
export interface Impasse {
  readonly instruction: string;
  /** These stay, and the hand is empty after them. */
  readonly earned: readonly Subgoal[];
  /** The rest of the plan, from the one that cannot be done. */
  readonly remaining: readonly Subgoal[];
  readonly why: string;
  /** What the witnesses said last, a sentence each. */
  readonly seen: readonly string[];
}

export interface Replanner {
  /**
   * Checked subgoals to take the place of `remaining`, or why there are none: nothing, if it had no means to try. They differ from it, and end with every
   * effect that it would have left. Never rejects, and passes its waits through the cell's clock.
   */
  replan(impasse: Impasse, signal: AbortSignal): Promise<readonly Subgoal[] | string>;
}
