import type { Match } from "../../core/grounding.js";

/** The proposals that score at least `least`, likeliest first. Ties keep the proposals' order. */
export const matchesOf = (scores: readonly number[], least: number): Match[] =>
  scores
    .map((score, index) => ({ index, score }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score);
