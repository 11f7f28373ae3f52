/** Of a share or of a difference of shares, at 95% confidence. */
export type Interval = readonly [low: number, high: number];

const Z = 1.959964;

const rounded = (value: number): number => Number(value.toFixed(4)) + 0;

function wilson(successes: number, count: number): Interval {
  if (count === 0) return [0, 1];
  const centre = successes + Z ** 2 / 2;
  const half = Z * Math.sqrt((successes * (count - successes)) / count + Z ** 2 / 4);
  return [Math.max(0, centre - half) / (count + Z ** 2), (centre + half) / (count + Z ** 2)];
}

/** Wilson's, which stays honest at no failure and at no success. */
export function shareInterval(successes: number, count: number): Interval {
  const [low, high] = wilson(successes, count);
  return [rounded(low), rounded(high)];
}

/** The seeds that two rows share, by who succeeded on them. */
export interface Pairs {
  readonly both: number;
  readonly gained: number;
  readonly lost: number;
  readonly neither: number;
}

/** Newcombe's score interval for paired shares, his method 10. */
export function differenceInterval({ both, gained, lost, neither }: Pairs): Interval {
  const count = both + gained + lost + neither;
  if (count === 0) return [-1, 1];
  const reach = (successes: number): Interval => {
    const [low, high] = wilson(successes, count);
    return [successes / count - low, high - successes / count];
  };
  const [[ownBelow, ownAbove], [otherBelow, otherAbove]] = [reach(both + gained), reach(both + lost)];
  const margins = (both + gained) * (lost + neither) * (both + lost) * (gained + neither);
  const cross = both * neither - gained * lost;
  const correlation = margins === 0 ? 0 : (cross > 0 ? Math.max(0, cross - count / 2) : cross) / Math.sqrt(margins);
  const joint = (a: number, b: number): number => Math.sqrt(Math.max(0, a ** 2 - 2 * correlation * a * b + b ** 2));
  const difference = (gained - lost) / count;
  return [rounded(difference - joint(ownBelow, otherAbove)), rounded(difference + joint(ownAbove, otherBelow))];
}

/** McNemar's exact test: the chance of so uneven a split, if a gain were as likely as a loss. */
export function chanceOf({ gained, lost }: Pick<Pairs, "gained" | "lost">): number {
  const changed = gained + lost;
  let [logTerm, tail] = [-changed * Math.LN2, 0];
  for (let count = 0; count <= Math.min(gained, lost); count++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((changed - count) / (count + 1));
  }
  return Number(Math.min(1, 2 * tail).toPrecision(3));
}

export const meanOf = (values: readonly number[]): number | null =>
  values.length > 0 ? Number((values.reduce((a, b) => a + b) / values.length).toFixed(2)) : null;
