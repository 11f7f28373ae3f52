import { Refusal } from "../../core/errors.js";
import type { EpisodeResult } from "../../trials/episode.js";
import type { Failure } from "../../trials/pool.js";
import { isInShard, type Shard } from "../../trials/shard.js";
import type { Config } from "../config/schema.js";
import { usesAgent } from "../open-agent.js";
import type { GridRow } from "./grid-rows.js";
import { type EpisodeRequest, recordingOf, reportOn } from "./play-episode.js";
import { playServed } from "./play-served.js";
import { episodeResult } from "./results.js";
import { RowFolder } from "./row-folder.js";

const EPISODE_TIMEOUT_SECONDS = 600;
const LONGEST_TIMER_SECONDS = 2_000_000;

export interface BenchRow extends GridRow {
  readonly folder: RowFolder<EpisodeResult> | undefined;
  /** By seed, those that have been played. */
  readonly results: Map<number, EpisodeResult>;
}

export interface Playing {
  readonly worker: URL;
  readonly processes: number;
  readonly retryErrors: boolean;
  readonly onResult: (row: BenchRow, seed: number, result: EpisodeResult, left: number) => void;
}

/** The cell's clock stands still while the agent's model thinks, or is busy with the other cells. */
function askingSeconds({ agent, models }: Config, processes: number): number {
  const queue = Math.ceil(processes / agent.maxConcurrentRequests);
  return (models.agent.url ?? models.url) ? agent.maxRequests * models.agent.deadlineSeconds * queue : 0;
}

function timeoutOf({ config, order, suite }: GridRow, processes: number): number {
  const more = suite?.timeoutSeconds ?? (usesAgent(config) || order ? askingSeconds(config, processes) : 0);
  return Math.min(EPISODE_TIMEOUT_SECONDS + more, LONGEST_TIMER_SECONDS);
}

/** One shard of a grid's episodes: those that have been played, and the playing of the rest. */
export class Bench {
  readonly rows: readonly BenchRow[];
  /** Seed by seed, so that a run that is cut short has a fair part of every row. */
  readonly #episodes: readonly { readonly row: number; readonly seed: number }[];

  /** @param root where results are kept. Without it, they live only as long as this does. */
  constructor(rows: readonly GridRow[], seeds: readonly number[], shard: Shard, root: string | undefined) {
    this.rows = rows.map((row) => ({
      ...row,
      folder: root === undefined ? undefined : new RowFolder(root, row.names, row.print, episodeResult),
      results: new Map(),
    }));
    this.#episodes = seeds.flatMap((seed) =>
      rows.flatMap((_, row) => (isInShard(shard, row, seed) ? [{ row, seed }] : [])),
    );
  }

  get size(): number {
    return this.#episodes.length;
  }

  /** Reads what earlier runs left, here and under the `others` folders. Gives how many that is. */
  recall(others: readonly string[] = []): number {
    for (const { folder } of this.rows) {
      folder?.create();
      for (const other of others) folder?.adopt(other);
    }
    for (const { row, seed } of this.#episodes) {
      const { folder, results } = this.#row(row);
      const result = folder?.read(seed);
      if (result) results.set(seed, result);
    }
    return this.size - this.#missing(false).length;
  }

  /** Throws a `Refusal`, since a table with holes would pass for the whole. */
  requireAll(): void {
    const missing = this.#missing(false);
    const [first] = missing;
    if (first === undefined) return;
    const row = Object.values(this.#row(first.row).names).filter(Boolean).join(", ");
    throw new Refusal(
      "episodesMissing",
      `${missing.length} of ${this.size} episodes are missing, such as seed ${first.seed} of ${row}. ` +
        "Run each shard to its end with the same grid and flags, or leave out --merge to play them here.",
    );
  }

  async play({ worker, processes, retryErrors, onResult }: Playing): Promise<void> {
    const requests = this.#missing(retryErrors).map(({ row, seed }) => {
      const { names, config, order, suite, folder } = this.#row(row);
      return { row, seed, names, config, order, suite, folder: folder?.path } satisfies EpisodeRequest & {
        row: number;
      };
    });
    const timeoutSeconds = Math.max(...this.rows.map((row) => timeoutOf(row, processes)));
    const crashed: { row: BenchRow; seed: number; error: string }[] = [];
    let left = requests.length;
    const keep = ({ row: index, seed }: (typeof requests)[0], result: EpisodeResult | Failure): void => {
      const row = this.#row(index);
      row.results.set(seed, result);
      // Whoever ends the whole run, as Slurm does, may reach a worker first. That is no result of the episode's.
      if (!("interrupted" in result && result.interrupted)) {
        row.folder?.write(seed, result);
        if ("error" in result && !("report" in result)) crashed.push({ row, seed, error: result.error });
      }
      onResult(row, seed, result, --left);
    };
    await playServed<(typeof requests)[0], EpisodeResult>(requests, { worker, processes, timeoutSeconds }, keep);

    for (const { row, seed, error } of crashed) {
      if (row.folder === undefined) continue;
      const result = { error, report: await reportOn(recordingOf(row.folder.path, seed), row.folder.path) };
      row.results.set(seed, result);
      row.folder.write(seed, result);
    }
  }

  #missing(orErred: boolean): { row: number; seed: number }[] {
    return this.#episodes.filter(({ row, seed }) => {
      const result = this.#row(row).results.get(seed);
      return result === undefined || (orErred && "error" in result);
    });
  }

  #row(index: number): BenchRow {
    return this.rows[index] as BenchRow;
  }
}
