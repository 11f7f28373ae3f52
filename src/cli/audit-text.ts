import type { OwnResult } from "../record/audit/own-recording.js";
import type { AuditResult, AuditVerdict } from "../record/audit/result.js";
import type { Cause } from "../task/run.js";
import { printable } from "./terminal.js";

export type Row = AuditResult | OwnResult | { readonly bag: string; readonly error: Cause };

const FINGERS: Readonly<Record<string, string>> = { closed: "close", release: "let go", slip: "lose what they held" };
const clock = (seconds: number): string => `${seconds.toFixed(2)} s`;

function verdictLines({ effect, verdict, basis, change, pointer, claims }: AuditVerdict): string[] {
  const why = basis === "disagreement" ? ", since the witnesses disagree" : "";
  const moved = change === "rolledBack" ? `; back to subgoal ${pointer + 1}` : "";
  const heard = claims.filter(({ stance }) => verdict === "unknown" || stance !== "cannotTell");
  return [
    `${effect}: ${verdict}${why}${moved}`,
    ...heard.map(({ witness, stance, reason }) => `  ${witness} ${stance.replace("cannotT", "cannot t")}: ${reason}`),
  ];
}

function limitsText({ limits }: AuditResult["guard"]): string {
  const { speedScale = 1, toolSpeedMetresPerS, jointVelocityRadPerS, jointAccelerationRadPerS2, forceNewtons } = limits;
  const speeds = `${toolSpeedMetresPerS} m/s and ${jointVelocityRadPerS} rad/s, times a speedScale of ${speedScale}`;
  return `${speeds}; ${jointAccelerationRadPerS2} rad/s²; ${forceNewtons ? `${forceNewtons} N` : "no force limit"}`;
}

function guardSummary({ interventions }: AuditResult["guard"]): string {
  const counts = new Map<string, number>();
  for (const { response } of interventions) counts.set(response, (counts.get(response) ?? 0) + 1);
  return [...counts].map(([response, count]) => `${response} ${count}`).join(", ") || "none";
}

/** One bag as a timeline. */
export function auditText(result: AuditResult): string {
  const { verdicts, triggers, guard, gaps, subgoals, cause } = result;
  const events = [
    ...triggers.flatMap(({ at, trigger }) =>
      FINGERS[trigger] ? { at, label: "fingers", lines: [FINGERS[trigger]] } : [],
    ),
    ...verdicts.map((verdict) => ({ at: verdict.at, label: "verdict", lines: verdictLines(verdict) })),
    ...guard.interventions.map(({ from, to, response, message, limit }) => ({
      at: from,
      label: "guard",
      lines: [`${response}${response === "stopped" ? "" : ` until ${clock(to)}`} by ${limit}: ${message}`],
    })),
    ...gaps.map(({ from, to, message }) => ({
      at: from,
      label: "gap",
      lines: [to > from ? `until ${clock(to)}: ${message}` : message],
    })),
  ].sort((a, b) => a.at - b.at);
  return [
    `bag     ${result.bag}, ${clock(result.seconds)}`,
    `task    ${result.task}`,
    `limits  ${limitsText(guard)}`,
    ...result.notes.map((note) => `note    ${note}`),
    "",
    ...events.flatMap(({ at, label, lines }) =>
      lines.map((line, index) => `${(index ? "" : `${clock(at).padStart(9)}  ${label}`).padEnd(20)}${line}`),
    ),
    "",
    ...subgoals.map(
      ({ text, achievedAt }, index) =>
        `${index + 1}. ${text}: ${achievedAt === undefined ? "not achieved" : `achieved at ${clock(achievedAt)}`}`,
    ),
    `guard: ${guardSummary(guard)}`,
    `${result.outcome}${cause ? `: ${cause.message}` : ""}`,
  ]
    .map(printable)
    .join("\n");
}

function cellsOf(row: Row): string[] {
  if ("error" in row) return [row.bag, `error: ${row.error.message.replace(/\s+/g, " ")}`];
  const { bag, outcome, pointer, subgoals, verdicts, seconds, gaps } = row;
  const guard = "guard" in row ? guardSummary(row.guard) : "ran under Pawl";
  const doneAt = outcome === "achieved" ? subgoals.at(-1)?.achievedAt : undefined;
  const failed = verdicts.filter(({ verdict, change }) => verdict === "failed" && change === "none").length;
  const rollbacks = verdicts.filter(({ change }) => change === "rolledBack").length;
  const counts = [failed, rollbacks, gaps.length].map(String);
  const earned = `${pointer} of ${subgoals.length}`;
  return [bag, outcome, earned, doneAt === undefined ? "-" : clock(doneAt), clock(seconds), ...counts, guard];
}

/** One row a bag. A row's last cell runs on, so an error widens no column. */
export function tableText(bags: readonly Row[]): string {
  const head = ["bag", "outcome", "subgoals", "done at", "length", "failed", "rollbacks", "gaps", "guard"];
  const rows = [head, ...bags.map(cellsOf)];
  const widths = head.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, column < row.length - 1 ? (row[column]?.length ?? 0) : 0), 0),
  );
  const audited = bags.flatMap((row) => ("error" in row ? [] : [row]));
  const notes = new Set(
    audited.flatMap((row) => ("guard" in row ? [`limits: ${limitsText(row.guard)}`, ...row.notes] : [])),
  );
  return [
    ...rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    ),
    "",
    ...notes,
    `${audited.filter(({ outcome }) => outcome === "achieved").length} of ${bags.length} achieved`,
  ]
    .map(printable)
    .join("\n");
}
