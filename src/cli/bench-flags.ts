import { type Command, InvalidArgumentError } from "commander";
import { loadConfig, type Override, overridesIn, parseOverride, refuseAny } from "../app/config/load.js";
import { type Grid, inspectGrid, MAX_EPISODES_PER_ROW, MAX_SEED, PLAIN_GRID } from "../app/trials/grid-file.js";
import { type GridRow, rowsOf } from "../app/trials/grid-rows.js";
import { Refusal } from "../core/errors.js";
import { SKILL_NAMES } from "../core/skills.js";
import { LAYOUTS } from "../sim/layouts.js";
import { parseInputs } from "../task/workflow/load.js";
import { GATES, type Gate } from "../trials/episode.js";
import type { Shard } from "../trials/shard.js";
import { addModelFlags } from "./cell-flags.js";
import { type CommonFlags, parseList, parseNumber, wholeNumber } from "./common.js";
import { type ModelFlags, withModelFlags } from "./model-flags.js";
import { policyOf, withFlags } from "./policy-flags.js";

export interface BenchFlags extends CommonFlags, ModelFlags {
  readonly scene?: string[];
  readonly layout?: string[];
  readonly skill?: string[];
  readonly workflow?: string[];
  readonly inputs?: string;
  readonly disturb?: string[];
  readonly gate?: Gate[];
  readonly episodes?: number;
  readonly firstSeed?: number;
  readonly jobs?: number;
  readonly policy?: string[];
  readonly policyUrl?: string;
  readonly maxSeconds?: number;
  readonly minSuccessRate?: number;
  readonly shard?: Shard;
  readonly merge?: true | string[];
  readonly retryErrors?: boolean;
}

function parseGates(text: string): Gate[] {
  return parseList(text).map((word) => {
    const gate = GATES.find((known) => known === word);
    if (!gate) throw new InvalidArgumentError(`Choose from ${GATES.join(", ")}.`);
    return gate;
  });
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Write it like 1/4, and count from 1.");
}

function parseShare(text: string): number {
  const share = parseNumber(text);
  if (share >= 0 && share <= 1) return share;
  throw new InvalidArgumentError("It must be from 0 to 1, such as 0.9.");
}

export function addBenchFlags(command: Command): Command {
  return addModelFlags(command)
    .option("--scene <names>", "a row for each: sort, stack, clear-table, drawer, push", parseList)
    .option("--layout <names>", `a row for each: ${LAYOUTS.join(", ")}`, parseList)
    .option("--skill <names>", `a row for each: ${SKILL_NAMES.join(", ")}`, parseList)
    .option("--workflow <files>", "a row for each graph, which runs in place of the scene's task", parseList)
    .option("--inputs <json>", "the graphs' inputs and placeholders")
    .option("--disturb <names>", "a row for each; join names with + to have them in one episode", parseList)
    .option("--gate <names>", `a row for each: ${GATES.join(", ")}; without it, evidence`, parseGates)
    .option("--policy <presets>", "a row for each, such as stand-in or stand-in-retrying", parseList)
    .option("--policy-url <url>", "its server; without it, the preset's is started")
    .option("--episodes <n>", "episodes in each row; without it, 10", wholeNumber(1, MAX_EPISODES_PER_ROW))
    .option("--first-seed <n>", "the first episode's seed; without it, 1", wholeNumber(0, MAX_SEED))
    .option("--max-seconds <n>", "each episode's budget, in the cell's time", parseNumber)
    .option("--min-success-rate <share>", "fail if one of Pawl's rows succeeds less often", parseShare)
    .option("--jobs <n>", "processes to use; without it, one for each core", wholeNumber(1, 256))
    .option("--shard <i/n>", "with a grid: play only this part of it", parseShard)
    .option("--merge [folders...]", "with a grid: play nothing, and report on its shards, under --out and under these")
    .option("--retry-errors", "with a grid: play again the episodes that crashed");
}

function readGrid(file: string): Grid {
  const { grid, problems } = inspectGrid(file);
  refuseAny(problems, file);
  return grid;
}

/** A flag takes the place of the file's axis. Throws a `Refusal`. */
export function gridFrom(file: string | undefined, flags: Partial<BenchFlags>): Grid {
  const grid = file === undefined ? PLAIN_GRID : readGrid(file);
  const { scene, skill, workflow, policy, policyUrl, inputs } = flags;
  const movers = (skill ?? [undefined]).flatMap((each) =>
    (workflow ?? [undefined]).map((name) => ({ skill: each, workflow: name ? { name, file: name } : undefined })),
  );
  const shortcuts = overridesIn({ "policy.url": policyUrl, "task.maxSeconds": flags.maxSeconds });
  const policies = withFlags(policy?.map(policyOf) ?? grid.policies ?? [], shortcuts);
  const given: Grid = {
    ...grid,
    config: flags.config ?? grid.config,
    overrides: [...grid.overrides, ...(flags.set ?? []).map(parseOverride), ...shortcuts],
    ...(scene && { scenes: scene, suites: undefined }),
    layouts: flags.layout ?? grid.layouts,
    disturbances: flags.disturb ?? grid.disturbances,
    movers: skill || workflow ? movers : grid.movers,
    inputs: inputs === undefined ? grid.inputs : parseInputs(inputs),
    policies: policies.length > 0 ? policies : undefined,
    gates: flags.gate ?? grid.gates,
    episodes: flags.episodes ?? grid.episodes,
    firstSeed: flags.firstSeed ?? grid.firstSeed,
    threshold: { ...grid.threshold, minSuccessRate: flags.minSuccessRate ?? grid.threshold.minSuccessRate },
  };
  if (inputs !== undefined && !given.movers?.some((mover) => mover.workflow))
    throw new Refusal("badUsage", "--inputs is for a graph. Give one with --workflow.");
  return given;
}

export function rowsFrom(grid: Grid, flags: ModelFlags): Promise<GridRow[]> {
  const configOf = (own: readonly Override[]) =>
    withModelFlags(loadConfig(grid.config, [...grid.overrides, ...own]), flags);
  return rowsOf(grid, configOf);
}
