import type { Outcome } from "../core/progress.js";
import type { Score } from "../sim/scoring/scorer.js";
import type { Trial } from "./grades.js";

/** `evidence` is Pawl; the others are baselines. */
export const GATES = ["evidence", "none", "cycle", "body", "vlm"] as const;
export type Gate = (typeof GATES)[number];

/** One row of a bench. */
export type Combination = {
  /** Or a suite. */
  readonly scene: string;
  readonly layout: string;
  readonly disturb: string;
  /** The name of a grid's set of overrides. */
  readonly variant?: string | undefined;
  readonly gate: Gate;
  readonly skill: string;
  /** The file of a graph that runs in place of the scene's task. */
  readonly workflow?: string | undefined;
  /** Absent under a skill that needs none. */
  readonly policy?: string | undefined;
};

/** How a run ended, by its own account. */
export interface Ending {
  readonly outcome: Outcome;
  /** On the cell's clock. */
  readonly seconds: number;
  /** How many things a workflow says that it placed. */
  readonly count?: number | undefined;
  /** Why it was not achieved. */
  readonly why?: string | undefined;
  readonly assisted?: boolean | undefined;
}

/** The part of a simulator's score that a row is made of. */
export type EpisodeScore = Pick<
  Score,
  "success" | "disturbed" | "advances" | "falseAdvances" | "falseHolds" | "limitViolations"
> & {
  readonly [K in "placed" | "unnoticedSlips" | "goalSeconds" | "slipLatencySeconds" | "firstViolation"]?:
    | Score[K]
    | undefined;
};

export type EpisodeResult = ((Ending & { readonly score: EpisodeScore }) | { readonly error: string }) & {
  /** The name of its page, in its row's folder. */
  readonly report?: string | undefined;
};

/** Undefined for an episode that nobody need look at. */
export function flawIn(result: EpisodeResult): string | undefined {
  if ("error" in result) return result.error;
  const { outcome, why, score } = result;
  const flaws = [
    outcome === "achieved" && score.success === false && "reported achieved, with the goal false",
    outcome !== "achieved" && score.success === true && "the goal is true, but was not confirmed",
    score.falseAdvances > 0 && `false advances: ${score.falseAdvances}`,
    score.falseHolds > 0 && `false holds: ${score.falseHolds}`,
    score.limitViolations > 0 && `limit violation ${score.firstViolation ?? ""}`.trim(),
    score.success === null && "the simulator cannot know the goal",
    outcome !== "achieved" && (why ?? outcome),
  ];
  return flaws.filter(Boolean).join("; ") || undefined;
}

/** By the simulator's truth, whatever the run reported. */
export function trialOf(result: EpisodeResult, seed: number): Omit<Trial, "report"> {
  const why = flawIn(result);
  if ("error" in result) return { seed, grade: "error", outcome: undefined, seconds: undefined, why };
  const { outcome, seconds, assisted, score } = result;
  const grade = score.success ? (assisted ? "assisted" : "unaided") : score.success === null ? "unknown" : "failed";
  return { seed, grade, outcome, seconds, why };
}
