import type { Row } from "./rows.js";

const NAMES = ["scene", "disturb", "gate"] as const;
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
};

/** The rows in aligned columns, then the seeds on which Pawl fell short. */
export function formatTable(rows: readonly Row[]): string {
  const keys = [...NAMES, ...Object.keys(FIGURES)] as (keyof Row)[];
  const lines = [[...NAMES, ...Object.values(FIGURES)], ...rows.map((row) => keys.map((key) => `${row[key] ?? "-"}`))];
  const align = (text: string, column: number) => {
    const width = Math.max(...lines.map((line) => line[column]?.length ?? 0));
    return column < NAMES.length ? text.padEnd(width) : text.padStart(width);
  };
  const notes = rows
    .filter(({ gate }) => gate === "evidence")
    .flatMap(({ scene, disturb, seeds }) =>
      (Object.keys(SEED_LABELS) as (keyof Row["seeds"])[])
        .filter((key) => seeds[key].length > 0)
        .map((key) => `${scene}, ${disturb}: ${SEED_LABELS[key]} on seeds ${seeds[key].join(", ")}`),
    );
  return [...lines.map((line) => line.map(align).join("  ")), ...(notes.length > 0 ? ["", ...notes] : [])].join("\n");
}
