import { type Command, Option } from "commander";
import { loadConfig, parseOverride } from "../app/config/load.js";
import type { Config } from "../app/config/schema.js";
import { Refusal } from "../core/errors.js";
import { SKILL_NAMES } from "../core/skills.js";
import { printable } from "../core/words.js";
import { type CommonFlags, parseNumber } from "./command.js";
import { type ModelFlags, withModelFlags } from "./model-flags.js";
import { rosOverrides } from "./ros-overrides.js";

/** The flags of the commands that drive a cell. */
export interface CellFlags extends CommonFlags, ModelFlags {
  readonly scene?: string;
  readonly seed?: number;
  readonly disturb?: string;
  readonly layout?: string;
  readonly skill?: string;
  readonly policy?: string;
  readonly policyUrl?: string;
}

export const UNTIL_HELP = "the task's effect, for work that has no skill: a question that must be answered yes";

export const skillOption = (): Option =>
  new Option("--skill <name>", "what moves the arm; without it, task.skill").choices(SKILL_NAMES);

export function addModelFlags(command: Command): Command {
  return command
    .option("--llm-url <url>", "an OpenAI-compatible base URL, for each role that the config leaves unset")
    .option("--llm-model <name>", "the model there");
}

export function addCellFlags(command: Command): Command {
  return addModelFlags(command)
    .option("--scene <name>", "embedded cell only: sort, stack, clear-table, drawer or push")
    .option("--layout <name>", "embedded cell only: any, familiar or shifted")
    .option("--seed <n>", "embedded cell only", parseNumber)
    .option("--disturb <names>", "embedded cell only: a comma list, such as miss,slip")
    .option("--policy <preset>", "a preset's name or file")
    .option("--policy-url <url>", "its server; without it, the preset's is started");
}

/** The cell file, then any ROS parameters, then `--set`, then the other flags. */
export function cellConfigFrom(flags: CellFlags, shortcuts: Readonly<Record<string, unknown>> = {}): Config {
  const named = {
    "embedded.scene": flags.scene,
    "embedded.seed": flags.seed,
    "embedded.disturb": flags.disturb,
    "embedded.layout": flags.layout,
    "task.skill": flags.skill,
    "policy.preset": flags.policy,
    "policy.url": flags.policyUrl,
    ...shortcuts,
  };
  const given = [...(flags.set ?? []).map(parseOverride), ...Object.entries(named).filter(([, v]) => v !== undefined)];
  const warn = (text: string): void => void process.stderr.write(`warning  ${printable(text)}\n`);
  const config = loadConfig(flags.config, [...rosOverrides(process.argv, flags.config, given, warn), ...given]);
  if (config.cell.kind !== "embedded" && (flags.scene ?? flags.seed ?? flags.disturb ?? flags.layout) !== undefined) {
    throw new Refusal("badUsage", "--scene, --layout, --seed and --disturb are for the embedded cell. Leave them out.");
  }
  return withModelFlags(config, flags);
}

/** A simulator that a person watches runs in real time, unless the config says otherwise. */
export const watched = (config: Config): Config => ({
  ...config,
  embedded: { ...config.embedded, speed: config.embedded.speed ?? 1 },
});

export function describeCell({ cell, embedded: { scene, layout, seed, disturb } }: Config): string {
  const laid = layout === "any" ? "" : ` (${layout})`;
  return cell.kind === "embedded"
    ? `embedded simulator, scene ${scene}${laid}, seed ${seed}, disturbance ${disturb}`
    : "ROS 2";
}

/** What a run's files are named after. Without it, they take the time. */
export const stemOf = ({ cell, embedded }: Config): string | undefined =>
  cell.kind === "embedded" ? `${embedded.scene}-${embedded.seed}` : undefined;

export const screenOf = (flags: CommonFlags): NodeJS.WriteStream => (flags.json ? process.stderr : process.stdout);
