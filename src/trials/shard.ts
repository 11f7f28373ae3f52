/** One of `count` parts of a grid, numbered from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export const WHOLE_GRID: Shard = { index: 1, count: 1 };

/** Dealt row by row, so that each shard gets its share of the slow ones. All three count from 0. */
export const isInShard = ({ index, count }: Shard, row: number, episode: number, episodesPerRow: number): boolean =>
  (row * episodesPerRow + episode) % count === index - 1;
