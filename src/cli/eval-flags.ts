import { type Command, Option } from "commander";
import { loadConfig, overridesIn, parseOverride, refuseAny } from "../app/config/load.js";
import { type Entrants, entrantsOf } from "../app/trials/entrants.js";
import { type EvalPlan, inspectEvalFile, MAX_TRIALS, plainPlan } from "../app/trials/eval-file.js";
import { Refusal } from "../core/errors.js";
import { SKILL_NAMES, type SkillName } from "../core/skills.js";
import { addModelFlags, UNTIL_HELP } from "./cell-flags.js";
import { type CommonFlags, parseList, parseNumber, wholeNumber } from "./common.js";
import { type ModelFlags, withModelFlags } from "./model-flags.js";
import { policyOf, withFlags } from "./policy-flags.js";

export interface EvalFlags extends CommonFlags, ModelFlags {
  readonly policy?: string[];
  readonly policyUrl?: string;
  readonly trials?: number;
  readonly until?: string;
  readonly resetTask?: string;
  readonly resetSkill?: SkillName;
  readonly resetCommand?: string;
  readonly resetByPerson?: boolean;
  readonly notify?: string;
  readonly maxFaults?: number;
  readonly intervene?: string;
  readonly maxSeconds?: number;
  readonly scene?: string;
  readonly layout?: string;
  readonly disturb?: string;
  readonly seed?: number;
  readonly retryErrors?: boolean;
  readonly clearStop?: boolean;
  readonly report?: boolean;
}

export function addEvalFlags(command: Command): Command {
  return addModelFlags(command)
    .option("--policy <presets>", "those to compare; without it, the cell's", parseList)
    .option("--policy-url <url>", "one policy's server; for several, use a file")
    .option("--trials <n>", "for each policy; without it, 10", wholeNumber(1, MAX_TRIALS))
    .option("--until <question>", UNTIL_HELP)
    .option("--reset-task <task>", "reset by an instruction that undoes the task")
    .addOption(new Option("--reset-skill <name>", "what moves the arm for that").choices(SKILL_NAMES))
    .option("--reset-command <command>", "reset by a shell command")
    .option("--reset-by-person", "wait for Enter before each trial")
    .option("--notify <command>", "a shell command to run when the trials end or halt")
    .option("--max-faults <n>", "halt after so many in a row; without it, 3", wholeNumber(1, 100))
    .option("--intervene <mode>", "on a failed verdict: recover, stop or never")
    .option("--max-seconds <n>", "each trial's budget, in the cell's time", parseNumber)
    .option("--scene <name>", "embedded cell only")
    .option("--layout <name>", "embedded cell only")
    .option("--disturb <names>", "embedded cell only")
    .option("--seed <n>", "embedded cell only: the first round's", parseNumber)
    .option("--retry-errors", "run again the trials that ended in a fault")
    .option("--clear-stop", "go on after a stop or a call for a person, once you have checked the cell")
    .option("--report", "only write the report of the trials so far; moves nothing");
}

export const isEvalPath = (given: string | undefined): given is string => /\.(ya?ml|json)$/i.test(given ?? "");

function readPlan(file: string): EvalPlan {
  const { plan, problems } = inspectEvalFile(file);
  refuseAny(problems, file);
  return plan;
}

/** A flag takes the place of what the file says. Throws a `Refusal`. */
export function evalFrom(
  taskOrFile: string | undefined,
  flags: Partial<EvalFlags>,
): { plan: EvalPlan; entrants: Entrants } {
  const stated = isEvalPath(taskOrFile) ? readPlan(taskOrFile) : { ...plainPlan(), task: taskOrFile };
  const { resetTask: task, resetCommand: command, resetByPerson: person = false } = flags;
  const way = (task ?? command ?? person) ? { task, command, person, skill: undefined, policy: undefined } : {};
  const simulated = overridesIn({
    "embedded.scene": flags.scene,
    "embedded.layout": flags.layout,
    "embedded.disturb": flags.disturb,
    "embedded.seed": flags.seed,
  });
  const ofPolicy = overridesIn({ "policy.url": flags.policyUrl, "recovery.intervene": flags.intervene });
  const shortcuts = [...ofPolicy, ...overridesIn({ "task.maxSeconds": flags.maxSeconds })];
  const plan: EvalPlan = {
    ...stated,
    config: flags.config ?? stated.config,
    overrides: [...stated.overrides, ...(flags.set ?? []).map(parseOverride), ...shortcuts, ...simulated],
    policies: withFlags(flags.policy?.map(policyOf) ?? stated.policies, ofPolicy),
    trials: flags.trials ?? stated.trials,
    until: flags.until ?? stated.until,
    reset: { ...stated.reset, ...way, ...(flags.resetSkill && { skill: flags.resetSkill }) },
    notify: flags.notify ?? stated.notify,
    maxFaults: flags.maxFaults ?? stated.maxFaults,
  };
  const entrants = entrantsOf(plan, (own) =>
    withModelFlags(loadConfig(plan.config, [...plan.overrides, ...own]), flags),
  );
  if (entrants.policies[0]?.config.cell.kind !== "embedded") {
    if (simulated.length > 0)
      throw new Refusal(
        "badUsage",
        "--scene, --layout, --seed and --disturb are for the embedded cell. Leave them out.",
      );
    if (plan.task === undefined)
      throw new Refusal("badUsage", 'Give a task, such as: pawl eval "put the can in the bin".');
  }
  return { plan, entrants };
}
