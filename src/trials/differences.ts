import { type Series, succeeded } from "./grades.js";
import { chanceOf, differenceInterval, type Interval } from "./statistics.js";

/** The axes that leave a seed's world as it is, so that its episodes can be paired. */
const COMPARED = [["gate"], ["policy"], ["skill", "workflow"], ["variant"]] as const;

/** One row's share of successes, less that of another on the same seeds. */
export interface Difference {
  /** Both count from 0 in `rows`. */
  readonly row: number;
  readonly against: number;
  readonly axis: string;
  readonly pairs: number;
  readonly gained: number;
  readonly lost: number;
  readonly difference: number;
  readonly interval: Interval;
  readonly p: number;
}

function compare(own: Series, other: Series): Omit<Difference, "row" | "against" | "axis"> {
  const others = new Map(other.trials.map((trial) => [trial.seed, succeeded(trial)]));
  const counts = { both: 0, gained: 0, lost: 0, neither: 0 };
  let pairs = 0;
  for (const trial of own.trials) {
    const theirs = others.get(trial.seed);
    if (theirs === undefined) continue;
    pairs += 1;
    counts[succeeded(trial) ? (theirs ? "both" : "gained") : theirs ? "lost" : "neither"] += 1;
  }
  const { gained, lost } = counts;
  const difference = Number(((gained - lost) / pairs).toFixed(4));
  return { pairs, gained, lost, difference, interval: differenceInterval(counts), p: chanceOf(counts) };
}

/** Along each axis, every row against the first that differs from it in nothing else. */
export function differencesIn(rows: readonly Series[]): Difference[] {
  return COMPARED.flatMap((axes: readonly string[]) => {
    const firsts = new Map<string, number>();
    return rows.flatMap((series, row) => {
      const rest = JSON.stringify(Object.entries(series.names).filter(([axis]) => !axes.includes(axis)));
      const against = firsts.get(rest);
      if (against === undefined) firsts.set(rest, row);
      const found = against !== undefined && { row, against, ...compare(series, rows[against] as Series) };
      return found && found.pairs > 0 ? [{ ...found, axis: axes[0] as string }] : [];
    });
  });
}
