import { type Content, html, type Markup } from "../../record/report/html.js";
import { notice, page, section } from "../../record/report/page.js";
import type { Difference } from "../../trials/differences.js";
import { countGrades, GRADES, type Series, succeeded, type Trial } from "../../trials/grades.js";
import { labelOf, percent, points, varyingAxes } from "../../trials/names.js";
import { GRADE_TONES, gradeBar, scale, whisker } from "./plots.js";

/** What `pawl bench GRID` and `pawl eval` both report. */
export interface Findings {
  readonly title: string;
  readonly command: "bench" | "eval";
  /** Such as the seeds, and who scored. */
  readonly facts: readonly string[];
  /** What a reader must know first. */
  readonly warnings: readonly string[];
  readonly misses: readonly string[];
  readonly rows: readonly (Series & { readonly counts: Readonly<Record<string, number | null | undefined>> })[];
  readonly differences: readonly Difference[];
}

const table = (heads: readonly Content[], lines: readonly Markup[]): Markup =>
  html`<div class="panel sheet"><table><thead><tr>${heads.map((head) => html`<th>${head}</th>`)}</tr></thead>
    <tbody>${lines}</tbody></table></div>`;

const cells = (values: readonly Content[]): Markup[] => values.map((value) => html`<td>${value ?? "–"}</td>`);

const drawn = (plot: Markup): Markup => html`<td class="drawn">${plot}</td>`;

function successes({ rows }: Findings, axes: readonly string[]): Markup {
  const lines = rows.map(({ names, trials }) => {
    const [count, { successInterval }] = [trials.filter(succeeded).length, countGrades(trials)];
    const share = trials.length > 0 ? count / trials.length : undefined;
    const figures = [`${count}/${trials.length}`, share === undefined ? share : percent(share)];
    return html`<tr>${cells([...axes.map((axis) => names[axis]), ...figures, successInterval.map(percent).join(" to ")])}
      ${drawn(whisker(share ?? 0, successInterval, 0, "step"))}</tr>`;
  });
  return table([...axes, "successes", "share", "95% interval", scale("0", "50%", "100%")], lines);
}

function endings({ rows }: Findings, axes: readonly string[]): Markup {
  const counted = Object.keys(rows[0]?.counts ?? {}).filter((name) => rows.some(({ counts }) => counts[name] != null));
  const lines = rows.map(({ names, trials, counts }) => {
    const grades = GRADES.map((grade) => trials.filter((trial) => trial.grade === grade).length);
    return html`<tr>${cells([labelOf(names, axes), ...grades])}${drawn(gradeBar(trials))}
      ${cells(counted.map((name) => counts[name] ?? undefined))}</tr>`;
  });
  const grades = GRADES.map((grade) => html`<span class="tag ${GRADE_TONES[grade]}">${grade}</span>`);
  return table(["row", ...grades, "", ...counted], lines);
}

function differences({ rows, differences: all }: Findings, axes: readonly string[]): Markup {
  const label = (row: number): string => labelOf(rows[row]?.names ?? {}, axes);
  const lines = all.map(({ row, against, pairs, gained, lost, difference, interval, p }) => {
    const tone = p >= 0.05 ? "quiet" : difference > 0 ? "good" : "bad";
    const figures = [pairs, gained, lost, points(difference), interval.map(points).join(" to "), p];
    return html`<tr>${cells([label(row), label(against), ...figures])}${drawn(whisker(difference, interval, -1, tone))}</tr>`;
  });
  return table(
    ["row", "against", "pairs", "gained", "lost", "points", "95% interval", "p", scale("−100", "0", "+100")],
    lines,
  );
}

function failure({ seed, grade, why, report }: Trial, noun: string): Markup {
  const name = `${noun} ${seed}`;
  const link = report === undefined ? name : html`<a href="./${encodeURI(report)}">${name}</a>`;
  return html`<tr>${cells([link, html`<span class="tag ${GRADE_TONES[grade]}">${grade}</span>`])}<td class="why">${why}</td></tr>`;
}

function failures({ rows, command }: Findings, axes: readonly string[]): Content {
  const lists = rows.flatMap(({ names, trials }) => {
    const flawed = trials.filter(({ why }) => why !== undefined);
    const lines = flawed.map((trial) => failure(trial, command === "bench" ? "seed" : "round"));
    if (lines.length === 0) return [];
    return html`<details class="panel sheet"><summary>${labelOf(names, axes)}: ${lines.length} of ${trials.length}</summary>
      <table>${lines}</table></details>`;
  });
  return lists.length > 0 ? lists : html`<p>None.</p>`;
}

export function trialsPage(findings: Findings): Markup {
  const { title, command, facts, warnings, misses, rows } = findings;
  const axes = varyingAxes(rows.map(({ names }) => names));
  const shared = Object.entries(rows[0]?.names ?? {}).filter(([axis, name]) => name && !axes.includes(axis));
  const paired =
    "Each row less another, pair by pair. Newcombe's interval and McNemar's exact test, for one comparison.";
  return page(
    `${title} · pawl ${command}`,
    html`<header class="top"><p class="eyebrow"><b>Pawl ${command}</b>${facts.map((fact) => html`<span>${fact}</span>`)}</p>
      <h1>${title}</h1>
      <dl class="provenance">${shared.map(([axis, name]) => html`<div><dt>${axis}</dt><dd>${name}</dd></div>`)}</dl></header>
      ${notice("bad", "This run fails", misses)}${notice("warn", "Before you read on", warnings)}
      ${section("successes", "Successes", "With Wilson's interval. Errors and unknowns count against.", successes(findings, axes))}
      ${findings.differences.length > 0 && section("differences", "Paired differences", paired, differences(findings, axes))}
      ${section("endings", "How they ended", "Assisted: Pawl stepped in, and the goal was then reached.", endings(findings, axes))}
      ${section("failures", "Failures", "Each links to its report, where it was recorded.", failures(findings, axes))}`,
  );
}
