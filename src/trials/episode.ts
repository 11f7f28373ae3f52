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
  readonly layout: string;
  readonly skill: string;
  /** The file of a graph that runs in place of the scene's task. */
  readonly workflow?: string | undefined;
}

export interface Episode extends Combination {
  readonly seed: number;
}

/** How a run ended, by its own account. */
export interface Ending {
  readonly outcome: Outcome;
  /** On the cell's clock. */
  readonly seconds: number;
  /** How many things a workflow says that it placed. */
  readonly count?: number | undefined;
}

export type EpisodeResult = (Ending & { readonly score: Score }) | { readonly error: string };
