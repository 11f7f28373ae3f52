import { percent } from "./names.js";
import type { Row } from "./rows.js";

/** What each of Pawl's rows must reach. */
export interface Threshold {
  readonly minSuccessRate?: number | undefined;
  readonly maxFalseHolds?: number | undefined;
}

/** Why the row fails the run. A baseline is expected to claim what is false; Pawl is not. */
export function missesOf(row: Row, { minSuccessRate = 0, maxFalseHolds = Infinity }: Threshold): string[] {
  const own = row.gate === "evidence";
  const counts = {
    errors: row.errors,
    "limit violations": row.limitViolations,
    "false advances": own ? row.falseAdvances : 0,
    "false successes": own ? row.falseSuccesses : 0,
  };
  const misses = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? [`${name}: ${count}`] : []));
  if (own && row.successes < minSuccessRate * row.episodes - 1e-9)
    misses.push(`${row.successes} successes of ${row.episodes} are under ${percent(minSuccessRate)}`);
  if (own && row.falseHolds > maxFalseHolds) misses.push(`${row.falseHolds} false holds are over ${maxFalseHolds}`);
  return misses;
}
