import type { Match } from "../../core/grounding.js";

export interface Thresholds {
  /** The least score of a match. */
  readonly found: number;
  /** With no match, a score as high as this keeps the answer from being `none`. */
  readonly doubt: number;
}

/** The proposals that score at least `least`, likeliest first. Ties keep the proposals' order. */
export const matchesOf = (scores: readonly number[], least: number): Match[] =>
  scores
    .map((score, index) => ({ index, score }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score);
