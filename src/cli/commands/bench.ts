import { availableParallelism } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { loadPreset, usesPolicy } from "../../app/config/presets.js";
import type { Config } from "../../app/config/schema.js";
import { createLog } from "../../app/log.js";
import { lackOfModel, usesAgent } from "../../app/open-agent.js";
import { chatSettings } from "../../app/open-chat.js";
import { startServerForCell } from "../../app/open-policy.js";
import { readWorkflow } from "../../app/open-workflow.js";
import { Refusal } from "../../core/errors.js";
import { SKILL_NAMES } from "../../core/skills.js";
import { printable } from "../../core/words.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import { Slots } from "../../models/chat/slots.js";
import { LAYOUTS } from "../../sim/layouts.js";
import { checkSettings } from "../../sim/settings.js";
import { type Episode, type EpisodeResult, GATES, type Gate } from "../../trials/episode.js";
import { playAll } from "../../trials/pool.js";
import { type Row, summarise } from "../../trials/rows.js";
import { formatTable } from "../../trials/table.js";
import {
  addCommand,
  type CommonFlags,
  configFrom,
  EXIT,
  finish,
  parseList,
  parseNumber,
  wholeNumber,
} from "../command.js";
import { type ModelFlags, withModelFlags } from "../model-flags.js";
import { workflowOrderFrom } from "../workflow-flags.js";

interface BenchFlags extends CommonFlags, ModelFlags {
  readonly scene?: string[];
  readonly layout?: string[];
  readonly skill?: string[];
  readonly workflow?: string[];
  readonly inputs?: string;
  readonly disturb?: string[];
  readonly gate: Gate[];
  readonly episodes: number;
  readonly firstSeed: number;
  readonly jobs?: number;
  readonly policy?: string;
  readonly policyUrl?: string;
  readonly maxSeconds?: number;
}

export interface EpisodeRequest extends Episode {
  readonly config: Config;
  readonly order: WorkflowOrder | undefined;
}

const WORKER = new URL("./bench-worker.js", import.meta.url);
const EPISODE_TIMEOUT_SECONDS = 600;
const LONGEST_TIMER_SECONDS = 2_000_000;

function parseGates(text: string): Gate[] {
  return parseList(text).map((word) => {
    const gate = GATES.find((known) => known === word);
    if (!gate) throw new InvalidArgumentError(`Choose from ${GATES.join(", ")}.`);
    return gate;
  });
}

function checkVerifier({ models }: Config, gates: readonly Gate[]): void {
  if (!chatSettings("verifier", models)?.sees && gates.includes("vlm"))
    throw new Refusal("noVerifier", "--gate vlm needs a model that sees. Give --llm-url, or set models.verifier.url.");
}

function checkRow(config: Config, { gate, workflow }: BenchFlags): void {
  if (config.cell.kind !== "embedded")
    throw new Refusal("notEmbedded", "pawl bench scores against the simulator. Use a file with cell.kind: embedded.");
  if ((workflow || config.task.skill !== "policy") && gate.some((name) => name !== "evidence"))
    throw new Refusal(
      "badUsage",
      "The baselines run the policy alone. Give --skill or --workflow only with --gate evidence.",
    );
  checkSettings(config);
  checkVerifier(config, gate);
  const lack = usesAgent(config) && lackOfModel(config);
  if (lack) throw new Refusal("skillCannot", lack);
  loadPreset(config.policy.preset);
}

/** Every way to take one value for each key. A key without values is left to the config. */
const product = (lists: Readonly<Record<string, string[] | undefined>>): Record<string, string | undefined>[] =>
  Object.entries(lists).reduce<Record<string, string | undefined>[]>(
    (rows, [key, values]) => rows.flatMap((row) => (values ?? [undefined]).map((value) => ({ ...row, [key]: value }))),
    [{}],
  );

/** Reads every row's config first, so that bad input is refused before any episode runs. */
async function combinations(flags: BenchFlags): Promise<Omit<EpisodeRequest, "seed">[]> {
  const { scene, layout, disturb, skill, workflow } = flags;
  const rows = product({ scene, layout, disturb, skill, workflow }).map(async (row) => {
    const stated = configFrom(flags, {
      "embedded.scene": row.scene,
      "embedded.layout": row.layout,
      "embedded.disturb": row.disturb?.replaceAll("+", ","),
      "task.skill": row.skill,
      "policy.preset": flags.policy,
      "policy.url": flags.policyUrl,
      "task.maxSeconds": flags.maxSeconds,
    });
    const config = withModelFlags(stated, flags);
    checkRow(config, flags);
    const order = await workflowOrderFrom({ workflow: row.workflow, inputs: flags.inputs }, undefined);
    if (order) await readWorkflow(order, config);
    const { embedded, task } = config;
    const names = { scene: embedded.scene, layout: embedded.layout, disturb: row.disturb ?? embedded.disturb };
    return flags.gate.map((gate) => ({ ...names, gate, skill: task.skill, workflow: row.workflow, config, order }));
  });
  return (await Promise.all(rows)).flat();
}

function describe(result: EpisodeResult): string {
  if ("error" in result) return `error: ${result.error}`;
  const { success, firstViolation } = result.score;
  const violation = firstViolation === undefined ? "" : `; limit violation ${firstViolation}`;
  return `${result.outcome} after ${result.seconds.toFixed(1)} s, goal ${success}${violation}`;
}

/** A baseline is expected to claim what is false; Pawl is not. */
const brokePromise = (row: Row): boolean =>
  row.errors + row.limitViolations + (row.gate === "evidence" ? row.falseAdvances + row.falseSuccesses : 0) > 0;

/** The cell's clock stands still while the agent's model thinks, or is busy with the other cells. */
function askingSeconds({ agent, models }: Config, processes: number): number {
  const queue = Math.ceil(processes / agent.maxConcurrentRequests);
  const asking = (models.agent.url ?? models.url) ? agent.maxRequests * models.agent.deadlineSeconds * queue : 0;
  return Math.min(EPISODE_TIMEOUT_SECONDS + asking, LONGEST_TIMER_SECONDS);
}

async function bench(flags: BenchFlags): Promise<void> {
  const { episodes, firstSeed } = flags;
  const grid = await combinations(flags);
  const seeds = Array.from({ length: episodes }, (_, index) => firstSeed + index);
  // One server for all episodes: each would otherwise load the model again.
  const first = grid.find(({ config }) => usesPolicy(config))?.config;
  const server =
    first && (await startServerForCell(loadPreset(first.policy.preset), first, createLog(first.log.level)));
  const processes = flags.jobs ?? availableParallelism();
  const crowding = Math.ceil(processes / availableParallelism());
  const requests = grid.flatMap(({ config, ...combination }) => {
    const policy = { ...config.policy, url: config.policy.url ?? server?.url };
    // Work that only waits for a core must not be taken for hung.
    const embedded = { ...config.embedded, hangSeconds: crowding * config.embedded.hangSeconds };
    return seeds.map((seed) => ({ ...combination, config: { ...config, policy, embedded }, seed }));
  });
  const { config } = grid[0] as (typeof grid)[0];
  const pool = {
    worker: WORKER,
    processes,
    timeoutSeconds: grid.some((row) => usesAgent(row.config) || row.order)
      ? askingSeconds(config, processes)
      : EPISODE_TIMEOUT_SECONDS,
    turnstile: new Slots(config.agent.maxConcurrentRequests),
  };
  let done = 0;
  const results = await playAll(requests, pool, ({ scene, layout, disturb, gate, skill, workflow, seed }, result) => {
    const row = [scene, flags.layout && layout, disturb, gate, flags.skill && skill, workflow]
      .filter(Boolean)
      .join(" ");
    process.stderr.write(`[${++done}/${requests.length}] ${row} seed ${seed}: ${describe(result)}\n`);
  }).finally(() => server?.close());
  const rows = grid.map(({ config: _, order: __, ...combination }, row) => {
    const own = results.slice(row * episodes, (row + 1) * episodes);
    return summarise(
      combination,
      own.map((result, index) => ({ ...result, seed: firstSeed + index })),
    );
  });
  const { name, standIn } = loadPreset(config.policy.preset);
  const policy = standIn ? `${name} (a scripted stand-in, not a learned policy)` : name;
  const asked = grid.some((row) => usesAgent(row.config));
  const agent = asked ? (chatSettings("agent", config.models)?.model ?? "the server's model") : undefined;
  const minds = [(first || !asked) && `Policy: ${policy}.`, asked && `Agent: ${printable(agent ?? "")}.`];
  const text = `${minds.filter(Boolean).join(" ")} Seeds ${firstSeed} to ${seeds.at(-1)}.\n\n${formatTable(rows)}`;
  finish(flags, { policy, agent, firstSeed, rows }, text, rows.some(brokePromise) ? EXIT.notAchieved : EXIT.done);
}

export function addBench(program: Command): void {
  addCommand(program, "bench", "play seeded episodes in the embedded cell, and score them against the simulator")
    .option("--scene <names>", "a row for each: sort, stack, clear-table, drawer, push", parseList)
    .option("--layout <names>", `a row for each: ${LAYOUTS.join(", ")}`, parseList)
    .option("--skill <names>", `a row for each: ${SKILL_NAMES.join(", ")}`, parseList)
    .option("--workflow <files>", "a row for each graph, which runs in place of the scene's task", parseList)
    .option("--inputs <json>", "the graphs' inputs and placeholders")
    .option("--disturb <names>", "a row for each; join names with + to have them in one episode", parseList)
    .option("--gate <names>", `a row for each: ${GATES.join(", ")}`, parseGates, ["evidence"])
    .option("--episodes <n>", "episodes in each row", wholeNumber(1, 10_000), 10)
    .option("--first-seed <n>", "the first episode's seed", wholeNumber(0, 2 ** 52), 1)
    .option("--jobs <n>", "processes to use; without it, one for each core", wholeNumber(1, 256))
    .option("--policy <preset>", "such as stand-in, stand-in-retrying or stand-in-near-sighted")
    .option("--policy-url <url>", "its server; without it, the preset's is started")
    .option("--llm-url <url>", "an OpenAI-compatible base URL, for each role that the config leaves unset")
    .option("--llm-model <name>", "its model")
    .option("--max-seconds <n>", "each episode's budget, in the cell's time", parseNumber)
    .action(bench);
}
