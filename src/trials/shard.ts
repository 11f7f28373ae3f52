/** One of `count` parts of a grid, numbered from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export const WHOLE_GRID: Shard = { index: 1, count: 1 };

/** Dealt along the diagonals, so that each shard gets its share of the slow rows. */
export const isInShard = ({ index, count }: Shard, row: number, seed: number): boolean =>
  (row + seed) % count === index - 1;
