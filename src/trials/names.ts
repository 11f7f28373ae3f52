// How rows are told apart in a table, on a page and in a line of progress.
import type { Series } from "./grades.js";

type Names = Series["names"];

/** The axes along which the rows differ. With one row, its first. */
export function varyingAxes(rows: readonly Names[]): string[] {
  const axes = Object.keys(rows[0] ?? {});
  const varying = axes.filter((axis) => rows.some((names) => names[axis] !== rows[0]?.[axis]));
  return varying.length > 0 ? varying : axes.slice(0, 1);
}

export const labelOf = (names: Names, axes: readonly string[]): string =>
  axes.flatMap((axis) => names[axis] ?? []).join(", ");

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const points = (difference: number): string => `${difference > 0 ? "+" : ""}${Math.round(100 * difference) + 0}`;
