type Matrix = readonly (readonly number[])[];
export type Residuals = (parameters: readonly number[]) => number[];

const NUDGE = 1e-6;
const MAX_STEPS = 60;

const inner = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, value, i) => sum + value * (b[i] as number), 0);
export const squares = (values: readonly number[]): number => inner(values, values);

/** By Gauss-Jordan elimination. A singular system gives values that are not finite. */
export function solveLinear(matrix: Matrix, goal: readonly number[]): number[] {
  let rows = matrix.map((row, i) => [...row, goal[i] as number]);
  for (let column = 0; column < rows.length; column++) {
    const size = (row: readonly number[]): number => Math.abs(row[column] as number);
    const [best = [], ...others] = rows.slice(column).sort((a, b) => size(b) - size(a));
    const pivot = best.map((value) => value / (best[column] as number));
    const cleared = (row: number[]) => row.map((value, i) => value - (row[column] as number) * (pivot[i] as number));
    rows = [...rows.slice(0, column).map(cleared), pivot, ...others.map(cleared)];
  }
  return rows.map((row) => row.at(-1) as number);
}

function linearised(residuals: Residuals, at: readonly number[]): { normal: Matrix; slope: number[] } {
  const here = residuals(at);
  const columns = at.map((value, i) =>
    residuals(at.with(i, value + NUDGE)).map((there, row) => (there - (here[row] as number)) / NUDGE),
  );
  return { normal: columns.map((a) => columns.map((b) => inner(a, b))), slope: columns.map((a) => inner(a, here)) };
}

/** Levenberg-Marquardt from each start. Gives the parameters with the least sum of squares. */
export function minimise(residuals: Residuals, ...starts: (readonly number[])[]): readonly number[] {
  const ends = starts.map((start) => {
    let [at, cost, damping] = [start, squares(residuals(start)), 1e-3];
    for (let step = 0; step < MAX_STEPS && damping < 1e6; step++) {
      const { normal, slope } = linearised(residuals, at);
      const damped = normal.map((row, i) => row.with(i, (row[i] as number) * (1 + damping) + 1e-12));
      const change = solveLinear(damped, slope);
      const next = at.map((value, i) => value - (change[i] as number));
      const gain = cost - squares(residuals(next));
      if (gain > 0) [at, cost] = [next, cost - gain];
      if (Math.abs(gain) < 1e-5 * cost) break;
      damping *= gain > 0 ? 0.1 : 10;
    }
    return { at, cost: Number.isNaN(cost) ? Infinity : cost };
  });
  return ends.reduce((best, end) => (end.cost < best.cost ? end : best)).at;
}

/** Of each parameter, for residuals of unit variance. */
export function variances(residuals: Residuals, at: readonly number[]): number[] {
  const { normal } = linearised(residuals, at);
  return at.map((_, i) => {
    const variance = solveLinear(
      normal,
      at.map((_, j) => Number(i === j)),
    )[i] as number;
    return variance > 0 ? variance : Infinity;
  });
}
