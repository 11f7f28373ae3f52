import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { writeWhole } from "../../learn/files.js";
import { countGrades, succeeded } from "../../trials/grades.js";
import { type Findings, trialsPage } from "./page.js";

const VERSION = 1;

export type ReportFiles = Readonly<Record<"json" | "rows" | "episodes" | "page", string>>;

/** A name or a message that starts like a formula must stay text in a spreadsheet. */
const csv = (records: readonly object[]): string =>
  stringify([...records], { header: true, bom: true, eof: false, escape_formulas: true });

export const filesIn = (folder: string): ReportFiles => ({
  json: join(folder, "results.json"),
  rows: join(folder, "rows.csv"),
  episodes: join(folder, "episodes.csv"),
  page: join(folder, "index.html"),
});

/** Writes the report, in place of any earlier one. `document` is what `--json` prints. */
export function publish(folder: string, findings: Findings, document: object): void {
  const files = filesIn(folder);
  const rows = findings.rows.map(({ names, trials, counts }) => {
    const { successInterval, ...grades } = countGrades(trials);
    const [successLow, successHigh] = successInterval;
    const successes = trials.filter(succeeded).length;
    return { ...names, episodes: trials.length, successes, successLow, successHigh, ...grades, ...counts };
  });
  const episodes = findings.rows.flatMap(({ names, trials }) => trials.map((trial) => ({ ...names, ...trial })));
  writeWhole(files.json, [JSON.stringify({ version: VERSION, ...document }, null, 2)]);
  writeWhole(files.rows, [csv(rows)]);
  writeWhole(files.episodes, [csv(episodes)]);
  writeWhole(files.page, [trialsPage(findings).toString()]);
}
