import { printable, STANCE_WORDS } from "../../core/words.js";
import { type Comparison, decisionsInWords, motionInWords, NO_MORE, SIDES, SOME_LISTED } from "./comparison.js";
import type { Moment } from "./digest.js";
import { lineOf, seconds } from "./lines.js";
import { lacksOf } from "./page.js";

const COLUMN = 54;
const MARKS = { same: "=", apart: "!", passing: " " } as const;

function cell(moment: Moment | undefined): string {
  if (moment === undefined) return " ".repeat(COLUMN);
  const { label, text } = lineOf(moment);
  const letters = [...`${moment.at.toFixed(2).padStart(7)}  ${label.padEnd(9)}${text}`];
  return letters.length > COLUMN ? `${letters.slice(0, COLUMN - 1).join("")}…` : letters.join("").padEnd(COLUMN);
}

function inFull(name: string, moment: Moment | undefined): string[] {
  if (moment === undefined) return [`  ${name}  ${NO_MORE}`];
  const { label, text, detail } = lineOf(moment);
  const details =
    moment.type === "verdict"
      ? moment.claims.map(({ witness, stance, reason }) => `${witness} ${STANCE_WORDS[stance]}: ${reason}`)
      : [detail ?? []].flat();
  return [`  ${name}  ${seconds(moment.at)}  ${label}  ${text}`, ...details.map((line) => `       ${line}`)];
}

/** For a terminal. */
export function diffText(comparison: Comparison): string {
  const { runs, changes, pairs, parting, whole } = comparison;
  const heads = SIDES.flatMap((side) => {
    const { source, result, seconds: length } = runs[side];
    const head = `${side.toUpperCase()}  ${source.file}: ${result?.outcome ?? "no result"} after ${length.toFixed(1)} s`;
    return [head, `   policy ${source.header.policy}`, ...lacksOf(runs[side]).map((sentence) => `   ${sentence}`)];
  });
  return [
    ...heads,
    "",
    changes.length > 0 ? "Settings that differ:" : "No setting differs.",
    ...changes.map(({ key, a, b }) => `  ${key}: ${a ?? "not set"} in A, ${b ?? "not set"} in B`),
    "",
    `${"      A".padEnd(COLUMN)}         B`,
    ...pairs.map(({ relation, a, b }) => `${cell(a)} ${MARKS[relation]} ${cell(b)}`),
    ...(whole ? [] : [SOME_LISTED]),
    "",
    decisionsInWords(comparison),
    ...SIDES.flatMap((side) => (parting ? inFull(side.toUpperCase(), parting[side]) : [])),
    motionInWords(comparison),
  ]
    .map((line) => printable(line).trimEnd())
    .join("\n");
}
