import type { Outcome } from "../core/progress.js";
import type { Score } from "../sim/scoring/scorer.js";

/** `evidence` is Pawl; the others are baselines. */
export const GATES = ["evidence", "none", "cycle", "body", "vlm"] as const;
export type Gate = (typeof GATES)[number];

/** One row of a bench. */
export interface Combination {
  readonly scene: string;
  readonly disturb: string;
  readonly gate: Gate;
}

export interface Episode extends Combination {
  readonly seed: number;
}

/** How a run ended, by its own account. */
export interface Ending {
  readonly outcome: Outcome;
  /** On the cell's clock. */
  readonly seconds: number;
}

export type EpisodeResult = (Ending & { readonly score: Score }) | { readonly error: string };
