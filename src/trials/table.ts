import { printable } from "../core/words.js";
import type { Difference } from "./differences.js";
import type { Series } from "./grades.js";
import { labelOf, points, varyingAxes } from "./names.js";
import type { Row } from "./rows.js";

const NAMES = ["scene", "layout", "disturb", "variant", "gate", "skill", "workflow", "policy"] as const;
/** A column is left out while every row has only this in it. */
const USUAL: Partial<Row> = { layout: "any", skill: "policy" };
const OPTIONAL: readonly (keyof Row)[] = [
  "layout",
  "variant",
  "skill",
  "workflow",
  "reportedCount",
  "trueCount",
  "wrongCounts",
];
const FIGURES = {
  episodes: "episodes",
  disturbed: "disturbed",
  successes: "successes",
  falseSuccesses: "false succ.",
  advances: "advances",
  falseAdvances: "false adv.",
  falseHolds: "false holds",
  limitViolations: "violations",
  errors: "errors",
  reportedCount: "reported",
  trueCount: "placed",
  wrongCounts: "wrong counts",
  meanSeconds: "mean s",
  meanGoalSeconds: "goal s",
  worstSlipLatencyMs: "slip ms",
} as const satisfies Partial<Record<keyof Row, string>>;

const SEED_LABELS: Record<keyof Row["seeds"], string> = {
  failed: "failed",
  unconfirmed: "true but not confirmed",
  falseSuccesses: "false successes",
  falseAdvances: "false advances",
  falseHolds: "false holds",
  limitViolations: "limit violations",
  errors: "errors",
  wrongCounts: "wrong counts",
};

/** The rows in aligned columns, then the seeds on which Pawl fell short. */
export function formatTable(rows: readonly Row[]): string {
  const shown = (key: keyof Row): boolean =>
    key === "policy"
      ? new Set(rows.map(({ policy }) => policy)).size > 1
      : !OPTIONAL.includes(key) || rows.some((row) => row[key] !== undefined && row[key] !== USUAL[key]);
  const names = NAMES.filter(shown);
  const figures = (Object.keys(FIGURES) as (keyof typeof FIGURES)[]).filter(shown);
  const lines = [
    [...names, ...figures.map((key) => FIGURES[key])],
    ...rows.map((row) => [...names, ...figures].map((key) => `${row[key] ?? "-"}`)),
  ];
  const align = (text: string, column: number) => {
    const width = Math.max(...lines.map((line) => line[column]?.length ?? 0));
    return column < names.length ? text.padEnd(width) : text.padStart(width);
  };
  const notes = rows
    .filter(({ gate }) => gate === "evidence")
    .flatMap((row) => {
      const name = names.flatMap((key) => (key === "gate" ? [] : (row[key] ?? []))).join(", ");
      return (Object.keys(SEED_LABELS) as (keyof Row["seeds"])[])
        .filter((key) => row.seeds[key]?.length)
        .map((key) => `${name}: ${SEED_LABELS[key]} on seeds ${row.seeds[key]?.join(", ")}`);
    });
  return [...lines.map((line) => line.map(align).join("  ")), ...(notes.length > 0 ? ["", ...notes] : [])].join("\n");
}

export function formatDifferences(rows: readonly Series[], differences: readonly Difference[]): string {
  const axes = varyingAxes(rows.map(({ names }) => names));
  const label = (row: number): string => labelOf(rows[row]?.names ?? {}, axes);
  const lines = differences.map(({ row, against, difference, interval, gained, lost, p }) => {
    const figures = `95%: ${interval.map(points).join(" to ")}; ${gained} gained, ${lost} lost; p = ${p}`;
    return `${label(row)} against ${label(against)}: ${points(difference)} points (${figures})`;
  });
  return lines.map(printable).join("\n");
}
