// The fault campaign: see docs/faults.md.
import { appendFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InvalidArgumentError, program } from "commander";
import { playAll } from "#pawl/trials/pool.js";
import { drawEpisode } from "./draw.js";
import { isClean, markdown, summarise } from "./summary.js";

const VERSION = 1;
const HANG_SECONDS = 600;

const whole = (least) => (text) => {
  if (!/^\d{1,9}$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const flags = program
  .name("npm run campaign --")
  .option("--episodes <n>", "how many seeds to play", whole(1), 1000)
  .option("--first-seed <n>", "the first of them", whole(0), 4000)
  .option("--jobs <n>", "processes", whole(1), availableParallelism())
  .option("--out <dir>", "where the results go; the seeds that it has already are not played again", "runs/campaign")
  .option("--replay-every <n>", "replays the recording of each seed that this divides", whole(1), 4)
  .option("--keep", "keeps every recording, and not only those of failures")
  .option("--summary", "plays nothing, and sums up the seeds that the folder has so far")
  .option("--json", "prints the summary as JSON")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();
const out = resolve(flags.out);
const file = join(out, "episodes.jsonl");

function readRows() {
  appendFileSync(file, "");
  const bytes = readFileSync(file);
  // A kill may have torn the last line, and a running campaign may be writing it.
  const end = bytes.lastIndexOf("\n") + 1;
  if (!flags.summary) truncateSync(file, end);
  return bytes
    .subarray(0, end)
    .toString()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

mkdirSync(out, { recursive: true });
const rows = new Map(readRows().map((row) => [row.seed, row]));
const wanted = Array.from({ length: flags.episodes }, (_, index) => flags.firstSeed + index);
const isForeign = (row) => row.version !== VERSION || !isDeepStrictEqual(row.faults, drawEpisode(row.seed).faults);
if ([...rows.values()].some(isForeign)) program.error(`${file} is from another campaign. Give another --out.`);

const requests = (flags.summary ? [] : wanted.filter((seed) => !rows.has(seed))).map((seed) => ({
  drawn: drawEpisode(seed),
  options: { out, replays: seed % flags.replayEvery === 0, keep: flags.keep },
}));
const pool = { worker: new URL("worker.js", import.meta.url), processes: flags.jobs, timeoutSeconds: HANG_SECONDS };
await playAll(requests, pool, ({ drawn }, result) => {
  // Ctrl-C reaches the workers too, and is no fault of the episode's.
  if (result.interrupted) process.exit(130);
  const hung = result.error?.startsWith("no result within") && { broken: { hang: result.error } };
  const row = { version: VERSION, ...drawn, ...result, ...hung };
  appendFileSync(file, `${JSON.stringify(row)}\n`);
  rows.set(row.seed, row);
  const words = [row.error ?? row.outcome, row.cause?.code, ...Object.keys(row.broken ?? {})].filter(Boolean);
  console.error(`${row.seed}  ${row.scene}, ${row.faults.map(({ kind }) => kind).join(" + ")}: ${words.join(", ")}`);
});

const summary = summarise(flags.summary ? [...rows.values()] : wanted.map((seed) => rows.get(seed)));
const json = JSON.stringify(summary, undefined, 2);
writeFileSync(join(out, "summary.json"), `${json}\n`);
writeFileSync(join(out, "summary.md"), `${markdown(summary)}\n`);
console.log(flags.json ? json : markdown(summary));
process.exitCode = isClean(summary) ? 0 : 1;
