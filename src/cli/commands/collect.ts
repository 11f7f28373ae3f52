import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { FORMAT_NAMES, FORMATS, type FormatOrder, openFormat } from "../../app/open-format.js";
import { playServed } from "../../app/trials/play-served.js";
import { Refusal } from "../../core/errors.js";
import { SKILL_NAMES } from "../../core/skills.js";
import { printable } from "../../core/words.js";
import { Collection } from "../../learn/collection.js";
import { LAYOUTS } from "../../sim/layouts.js";
import type { Failure } from "../../trials/pool.js";
import { episodesRecorded, episodesToPlay, type PlayFlags } from "../collect-sources.js";
import { addCommand, configFrom, EXIT, finish, parseList, parseNumber, wholeNumber } from "../command.js";
import { onDisk } from "../on-disk.js";
import { addWorkflowFlags } from "../workflow-flags.js";
import type { Gathered, Gathering } from "./collect-worker.js";

interface CollectFlags extends PlayFlags, FormatOrder {
  readonly jobs?: number;
  readonly keepRecordings?: boolean;
}

const WORKER = new URL("./collect-worker.js", import.meta.url);
/** A day's recording from a real cell takes long to read. */
const EPISODE_TIMEOUT_SECONDS = 7200;

/** Gives those that failed. */
async function gather(requests: readonly Gathering[], jobs: number): Promise<{ episode: string; message: string }[]> {
  const pool = { worker: WORKER, processes: jobs, timeoutSeconds: EPISODE_TIMEOUT_SECONDS };
  const errors: { episode: string; message: string }[] = [];
  let done = 0;
  const tell = ({ episode, recording }: Gathering, result: Gathered | Failure): void => {
    if ("error" in result) errors.push({ episode, message: result.error });
    const words = "error" in result ? `error: ${result.error}` : `${result.count} kept`;
    process.stderr.write(`[${++done}/${requests.length}] ${printable(`${recording ?? episode}: ${words}`)}\n`);
  };
  await playServed(requests, pool, tell, ({ recording }) => !recording);
  return errors;
}

async function collect(recordings: readonly string[], flags: CollectFlags): Promise<void> {
  const { out, episodes } = flags;
  if (recordings.length > 0 && episodes) throw new Refusal("badUsage", "Name recordings or give --episodes, not both.");
  const config = configFrom(flags, { "task.skill": flags.skill, "policy.preset": flags.policy });
  const { holds, disturb } = FORMATS[flags.format];
  const format = openFormat(config, flags);
  const sources = episodes
    ? await episodesToPlay(flags, { needs: format.needs, disturb })
    : await episodesRecorded(recordings, config);
  await format.check();
  const collection = Collection.open(out, holds);
  if (sources.length + collection.folders().length === 0)
    throw new Refusal("badUsage", `${out} holds no episode yet. Give --episodes N, or name recordings.`);

  const keepIn = flags.keepRecordings ? join(out, "recordings") : undefined;
  const wanted = sources.filter(({ episode }) => !collection.has(episode));
  const requests = wanted.map((source) => ({ ...source, out, keepIn, format: flags }));
  const errors = await gather(requests, flags.jobs ?? availableParallelism());
  collection.sweep();
  const folders = collection.folders();
  const { dataSet, counts } = await format.assemble(out, folders);

  const [added, resumed] = [wanted.length - errors.length, sources.length - wanted.length];
  const text = [
    `${dataSet} is made of ${folders.length} episodes. ${added} are new, and ${resumed} of those asked for were there.`,
    Object.entries(counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(", "),
    ...(errors.length > 0 ? [`${errors.length} failed. The same command tries only those again.`] : []),
  ].join("\n");
  const result = { format: flags.format, dataSet, episodes: folders.length, added, resumed, counts, errors };
  finish(flags, result, text, errors.length > 0 ? EXIT.notAchieved : EXIT.done);
}

export function addCollect(program: Command): void {
  const command = addCommand(program, "collect", "write a data set under --out, from new episodes or from recordings")
    .argument("[recordings...]", "files, or folders of them; with neither these nor --episodes, it only writes anew")
    .addOption(new Option("--format <name>", "the kind of data set").choices(FORMAT_NAMES).default("looks"))
    .option(
      "--episodes <n>",
      "episodes to play in the embedded cell, less those that --out has",
      wholeNumber(1, 100_000),
    )
    .option("--first-seed <n>", "the first episode's seed", wholeNumber(0, 2 ** 52), 1)
    .option("--scene <names>", "taken in turn: sort, stack, clear-table, drawer, push", parseList)
    .option("--disturb <names>", "taken in turn; join names with + to have them in one episode", parseList)
    .option("--layout <name>", LAYOUTS.join(", "))
    .option("--skill <name>", SKILL_NAMES.join(", "))
    .option("--policy <preset>", "such as stand-in")
    .option("--policy-url <url>", "its server; without it, the preset's is started")
    .option("--llm-url <url>", "an OpenAI-compatible base URL, for each role that the config leaves unset")
    .option("--llm-model <name>", "its model")
    .option("--max-seconds <n>", "each episode's budget, in the cell's time", parseNumber)
    .option("--python <program>", "for lerobot, the one that has it; without this, serving.python")
    .option("--keep-recordings", "keep each new episode's recording, under --out")
    .option("--jobs <n>", "processes to use; without it, one for each core", wholeNumber(1, 256));
  addWorkflowFlags(command).action((recordings: string[], flags: CollectFlags) =>
    onDisk(() => collect(recordings, flags)),
  );
}
