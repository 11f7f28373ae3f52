// Compares the rows of `pawl bench --json` files that played the same seeds, each against the first.
import { readFileSync } from "node:fs";
import { parse } from "node:path";

const Z_95 = 1.959964;

/** Wilson's 95% interval for a share. */
function interval(successes, episodes) {
  const centre = successes + Z_95 ** 2 / 2;
  const half = Z_95 * Math.sqrt((successes * (episodes - successes)) / episodes + Z_95 ** 2 / 4);
  return [centre - half, centre + half].map((count) => Math.abs(count) / (episodes + Z_95 ** 2));
}

/** McNemar's exact test: the chance of so uneven a split, if a gain were as likely as a loss. */
function chance(gained, lost) {
  const changed = gained + lost;
  let [logTerm, tail] = [-changed * Math.LN2, 0];
  for (let count = 0; count <= Math.min(gained, lost); count++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((changed - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function rowIn(file) {
  try {
    const { firstSeed, rows, error } = JSON.parse(readFileSync(file, "utf8"));
    if (rows?.length !== 1) throw new Error(error?.message ?? "it must have one row");
    const [row] = rows;
    return { ...row, name: parse(file).name, firstSeed, failed: new Set([...row.seeds.failed, ...row.seeds.errors]) };
  } catch (error) {
    return refuse(`Cannot use ${file}: ${error.message}. Write it with pawl bench --json.`);
  }
}

const rows = process.argv.slice(2).map(rowIn);
const [first] = rows;
if (rows.length < 2) refuse("Usage: node bench/compare.js FIRST.json OTHER.json...");
if (rows.some(({ firstSeed, episodes }) => firstSeed !== first.firstSeed || episodes !== first.episodes))
  refuse("The files played different seeds. Give each bench the same --first-seed and --episodes.");

const onlyIn = (a, b) => [...a.failed].filter((seed) => !b.failed.has(seed)).length;
const lines = rows.map((row) => {
  const [low, high] = interval(row.successes, row.episodes).map((share) => Math.round(100 * share));
  const [gained, lost] = [onlyIn(first, row), onlyIn(row, first)];
  return {
    Run: row.name,
    Successes: `${row.successes}/${row.episodes}`,
    "95% interval": `${low}–${high}%`,
    "Gained, lost": row === first ? "" : `${gained}, ${lost}`,
    p: row === first ? "" : chance(gained, lost).toPrecision(2),
    "False successes": row.falseSuccesses,
    "False advances": row.falseAdvances,
    "False holds": row.falseHolds,
    Violations: row.limitViolations,
    Errors: row.errors,
    "Mean s": row.meanSeconds,
  };
});
const heads = Object.keys(lines[0]);
for (const cells of [heads, heads.map(() => "---"), ...lines.map(Object.values)])
  console.log(`| ${cells.join(" | ")} |`);
