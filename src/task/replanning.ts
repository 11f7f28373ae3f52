import { formatEffect, type Subgoal } from "../core/effects.js";
import type { Hand } from "./hand.js";
import type { Judge } from "./judge.js";
import type { Tally } from "./ledger.js";
import type { Pace, SupervisorParts } from "./run.js";

export interface Replan {
  readonly why: string;
  /** The subgoals that were given up. */
  readonly replaced: readonly Tally[];
}

/** Gets a new plan from what is earned and what the witnesses saw, a bounded number of times. It moves nothing. */
export class Replanning {
  readonly made: Replan[] = [];
  #asked = 0;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly instruction: string,
  ) {}

  /** What is to follow the earned subgoals, once the hand is empty. */
  async propose(why: string): Promise<readonly Subgoal[] | undefined> {
    const { replanner, settings, report, clock } = this.parts;
    const { judge, hand, instruction } = this;
    if (replanner === undefined || this.#asked >= (settings.planner?.replans ?? 0)) return undefined;
    const seen = [judge.deed()?.act, hand.letGos.at(-1), hand.phase]
      .flatMap((act) => act?.testimony?.claims ?? [])
      .filter(({ stance }) => stance !== "cannotTell")
      .map(({ witness, reason }) => `${witness}: ${reason}`);
    const [earned, remaining] = [judge.subgoals.slice(0, judge.grasp), judge.subgoals.slice(judge.grasp)];
    const impasse = { instruction, earned, remaining, why, seen };
    const rest = await this.pace.during(replanner.replan(impasse, this.pace.ended));
    this.#asked += 1;
    if (typeof rest !== "string") return rest;
    if (rest !== "") report({ type: "note", at: clock.now(), text: `There is no other plan. ${rest}` });
    return undefined;
  }

  /** @param retries by subgoal; what an effect has spent goes with it to its new place. */
  async adopt(rest: readonly Subgoal[], why: string, retries: Map<number, number>): Promise<void> {
    const { report, clock, onPlan } = this.parts;
    const { judge, instruction } = this;
    const kept = judge.grasp;
    const given = [...retries].filter(([index]) => index >= kept);
    const spent = new Map(given.map(([index, count]) => [formatEffect(judge.subgoal(index).effect), count]));
    this.made.push({ why, replaced: judge.tallies().slice(kept) });
    await judge.replan(kept, rest);
    for (const [index] of given) retries.delete(index);
    for (const [i, { effect }] of rest.entries()) {
      const count = spent.get(formatEffect(effect));
      if (count !== undefined) retries.set(kept + i, count);
    }
    onPlan?.({ instruction, subgoals: judge.subgoals });
    const text = `A new plan, since ${why}: ${rest.map((subgoal) => subgoal.text).join("; ")}.`;
    report({ type: "note", at: clock.now(), text });
  }
}
