import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, parse, resolve } from "node:path";
import type { Command } from "commander";
import { Bench, type Playing } from "../../app/trials/bench.js";
import { summariseBench } from "../../app/trials/bench-findings.js";
import { filesIn, publish } from "../../app/trials/publish.js";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import type { EpisodeResult } from "../../trials/episode.js";
import { labelOf, varyingAxes } from "../../trials/names.js";
import { WHOLE_GRID } from "../../trials/shard.js";
import { formatDifferences, formatTable } from "../../trials/table.js";
import { addBenchFlags, type BenchFlags, gridFrom, rowsFrom } from "../bench-flags.js";
import { addCommand, EXIT, finish } from "../common.js";
import { onDisk } from "../on-disk.js";

const WORKER = new URL("./bench-worker.js", import.meta.url);

function describe(result: EpisodeResult): string {
  if ("error" in result) return `error: ${result.error}`;
  const { success, firstViolation } = result.score;
  const violation = firstViolation === undefined ? "" : `; limit violation ${firstViolation}`;
  return `${result.outcome} after ${result.seconds.toFixed(1)} s, goal ${success}${violation}`;
}

/** A line for each episode, with the time left at the pace so far. */
function progressOf({ rows, size }: Bench): Playing["onResult"] {
  const varying = varyingAxes(rows.map(({ names }) => names));
  const axes = [...new Set(["scene", "disturb", "gate", ...varying])];
  const startedAt = performance.now();
  let played = 0;
  return ({ names }, seed, result, left) => {
    const minutes = Math.round(((performance.now() - startedAt) * left) / ++played / 60_000);
    const line = `${labelOf(names, axes)}, seed ${seed}: ${describe(result)}`;
    process.stderr.write(`[${size - left}/${size}] ${printable(line)}${minutes > 0 ? ` (${minutes} min left)` : ""}\n`);
  };
}

/** Each may be a shard's `--out`, or the grid's folder within that. */
function shardFolders(merged: BenchFlags["merge"], name: string): string[] {
  return (Array.isArray(merged) ? merged : []).map((folder) => {
    const found = [join(folder, name), folder].find((each) => existsSync(join(each, "episodes")));
    if (found) return found;
    throw new Refusal("badUsage", `${folder} holds no episodes of ${name}. Name the --out of one of its shards.`);
  });
}

async function bench(file: string | undefined, flags: BenchFlags): Promise<void> {
  const { shard, merge, retryErrors = false } = flags;
  if (file === undefined && (shard || merge || retryErrors))
    throw new Refusal("badUsage", "--shard, --merge and --retry-errors need a grid file, named before them.");
  if (merge && (shard || retryErrors))
    throw new Refusal("badUsage", "--merge plays nothing. Leave out --shard and --retry-errors.");
  const grid = gridFrom(file, flags);
  const { firstSeed, episodes } = grid;
  const name = file === undefined ? "bench" : parse(file).name;
  const root = file === undefined ? undefined : resolve(flags.out, name);
  const others = shardFolders(merge, name);
  const seeds = Array.from({ length: episodes }, (_, index) => firstSeed + index);
  const played = new Bench(await rowsFrom(grid, flags), seeds, shard ?? WHOLE_GRID, root);

  const resumed = await onDisk(() => played.recall(others));
  if (resumed > 0) process.stderr.write(`${resumed} of ${played.size} episodes are already in ${root}.\n`);
  const processes = flags.jobs ?? availableParallelism();
  if (merge) played.requireAll();
  else await onDisk(() => played.play({ worker: WORKER, processes, retryErrors, onResult: progressOf(played) }));

  // A shard has too few episodes to be held to a share, or to be the grid's report.
  const judged = shard ? { ...grid, threshold: {} } : grid;
  const { policy, agent, rows, findings } = summariseBench(name, judged, played.rows);
  const { differences, misses } = findings;
  const document = { policy, agent, firstSeed, rows, differences, misses };
  const files = root === undefined || shard ? undefined : filesIn(root);
  if (root && files) await onDisk(() => publish(root, findings, document));
  const paragraphs = [
    [...findings.warnings.slice(1), ...findings.facts].join(" "),
    formatTable(rows),
    formatDifferences(findings.rows, differences),
    misses.map((miss) => `Fails: ${miss}`).join("\n"),
    files && `The report is ${files.page}`,
    shard && `This is shard ${shard.index} of ${shard.count}. Once all have ended, run it with --merge.`,
  ];
  const text = paragraphs.filter(Boolean).join("\n\n").split("\n").map(printable).join("\n");
  const result = { ...document, resumed: root === undefined ? undefined : resumed, files };
  finish(flags, result, text, misses.length > 0 ? EXIT.notAchieved : EXIT.done);
}

export function addBench(program: Command): void {
  addBenchFlags(addCommand(program, "bench", "play seeded episodes, and score them against the simulator"))
    .argument("[grid]", "a grid file, whose run resumes and leaves a report; flags replace its axes")
    .action(bench);
}
