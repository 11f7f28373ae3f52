// The order of `pawl eval`'s trials, and when it gives up.
import type { Outcome } from "../core/progress.js";
import { Random } from "../core/random.js";
import type { Grade } from "./grades.js";

export interface TrialResult {
  /** By the gate. */
  readonly grade: Grade;
  readonly outcome: Outcome;
  readonly seconds: number;
  readonly startedAt: string;
  readonly why?: string | undefined;
  /** Whether the goal was really so, where a simulator can say. It has no bearing on the grade. */
  readonly truth?: boolean | null | undefined;
  /** These two are names in its row's folder. */
  readonly recording?: string | undefined;
  readonly report?: string | undefined;
}

export interface Turn {
  /** Its place in the list of policies. */
  readonly policy: number;
  /** From 1. Each policy has one trial in each. */
  readonly round: number;
}

/** Nothing may move again until a person has been to the cell. */
export class Halt extends Error {
  constructor(
    readonly reason: "stopped" | "interrupted" | "needsPerson" | "faults",
    message: string,
  ) {
    super(message);
  }
}

/** A cell on which trials are run. */
export interface Station {
  /**
   * Resets the cell, and runs the trial if that is confirmed; otherwise gives why it is not. Throws a `Halt`, after
   * `keep` if the trial had ended by then.
   */
  play(turn: Turn, keep: (result: TrialResult) => void): Promise<string | undefined>;
}

/** Shuffled anew in each round, so that drift and what the last trial left fall on every policy alike. */
export function turnsOf(policies: number, rounds: number): Turn[] {
  return Array.from({ length: rounds }, (_, index) => {
    const random = new Random(index + 1, "order of policies");
    return Array.from({ length: policies }, (_, policy) => ({ policy, key: random.next() }))
      .sort((a, b) => a.key - b.key)
      .map(({ policy }) => ({ policy, round: index + 1 }));
  }).flat();
}

export interface Night {
  readonly station: Station;
  readonly maxFaults: number;
  readonly onResult: (turn: Turn, result: TrialResult) => void;
  readonly onFailedReset: (turn: Turn, why: string) => void;
}

/** Resolves once every turn has its result. Throws a `Halt`. */
export async function playTurns(turns: readonly Turn[], night: Night): Promise<void> {
  const { station, maxFaults, onResult, onFailedReset } = night;
  let inARow = 0;
  // One dead server among several would otherwise never make a row.
  const byPolicy = new Map<number, number>();
  const check = (count: number, why: string | undefined): void => {
    if (count >= maxFaults) throw new Halt("faults", `${count} faults came in a row. The last: ${why}`);
  };
  for (const turn of turns) {
    const results: TrialResult[] = [];
    const keep = (result: TrialResult): void => {
      results.push(result);
      onResult(turn, result);
    };
    for (let why = await station.play(turn, keep); why !== undefined; why = await station.play(turn, keep)) {
      onFailedReset(turn, why);
      check(++inARow, why);
    }
    const fault = results.find(({ grade }) => grade === "error");
    const own = fault ? (byPolicy.get(turn.policy) ?? 0) + 1 : 0;
    byPolicy.set(turn.policy, own);
    inARow = fault ? inARow + 1 : 0;
    if (fault) check(Math.max(own, inARow), fault.why);
  }
}
