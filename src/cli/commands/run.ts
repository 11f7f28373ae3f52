import type { Command } from "commander";
import { presetFor, usesPolicy } from "../../app/config/presets.js";
import type { Config } from "../../app/config/schema.js";
import { openChat } from "../../app/open-chat.js";
import { commandFor } from "../../app/open-policy.js";
import { readWorkflow } from "../../app/open-workflow.js";
import { Pictures } from "../../app/pictures.js";
import { Planning } from "../../app/planning.js";
import { Session } from "../../app/session.js";
import { countTokens } from "../../app/tokens.js";
import type { Outcome } from "../../core/progress.js";
import { addCellFlags, cellConfigFrom, screenOf, skillOption, stemOf, UNTIL_HELP, watched } from "../cell-flags.js";
import { addCommand, EXIT, finish, parseNumber } from "../command.js";
import { noTask, type RunFlags, type RunResult, runOnce } from "../run-once.js";
import { printable, Terminal } from "../terminal.js";
import { addWorkflowFlags, type WorkflowFlags, workflowOrderFrom } from "../workflow-flags.js";

interface Flags extends RunFlags, WorkflowFlags {
  readonly prompt?: string;
  readonly intervene?: string;
  readonly maxSeconds?: number;
  readonly unverified?: boolean;
  readonly shadow?: boolean;
}

const STATUS: Record<Outcome, number> = {
  achieved: EXIT.done,
  needs_person: EXIT.notAchieved,
  unverified: EXIT.notAchieved,
  stopped: EXIT.stopped,
};

/** The policy's server may take minutes to load, so a task that would be refused afterwards is refused first. */
function checkTask(config: Config, instruction: string | undefined, until: string | undefined): void {
  if (!usesPolicy(config) || !commandFor(presetFor(config), config)) return;
  if (instruction === undefined) {
    if (config.cell.kind === "embedded") return;
    throw noTask();
  }
  const names = () => ({ objects: Object.keys(config.objects), places: Object.keys(config.places) });
  const chat = openChat("planner", config);
  new Planning({ config, chat, names, picture: async () => undefined, judgeable: () => true }).atOnce(
    instruction,
    until,
  );
}

function summarise({ outcome, seconds, cause, truth, recording, workflow }: RunResult): string {
  const lines = [`${outcome} after ${seconds.toFixed(1)} s${cause ? `: ${printable(cause.message)}` : ""}`];
  if (workflow) lines.push(`Things confirmed in their place: ${workflow.count}.`);
  if (truth) {
    const { success, falseAdvances, falseHolds, limitViolations } = truth;
    const counts = `${falseAdvances} false advances, ${falseHolds} false holds, ${limitViolations} limit violations`;
    lines.push(
      `The simulator's truth, which Pawl never saw: the goal is ${success ?? "not one that it can know"}; ${counts}.`,
    );
  }
  if (recording) lines.push(`The recording is ${printable(recording)}`);
  return lines.join("\n");
}

export function addRun(program: Command): void {
  addWorkflowFlags(addCellFlags(addCommand(program, "run", "run one task, then exit")))
    .argument("[task]", "the instruction; the embedded cell has a default")
    .addOption(skillOption())
    .option("--prompt <text>", "sent to the policy word for word, whatever the subgoal")
    .option("--until <question>", UNTIL_HELP)
    .option("--intervene <mode>", "on a failed verdict: recover, stop or never")
    .option("--max-seconds <n>", "the task's budget, in the cell's time", parseNumber)
    .option("--unverified", "run a task that no witness can judge, under the guard alone")
    .option("--shadow", "judge and record while something else drives; send nothing to the arm or the gripper")
    .option("--console", "serve the console, and wait for its operator when the task cannot go on")
    .action(async (instruction: string | undefined, flags: Flags) => {
      const config = cellConfigFrom(flags, {
        "policy.prompt": flags.prompt,
        "recovery.intervene": flags.intervene,
        "task.maxSeconds": flags.maxSeconds,
        "task.allowUnverified": flags.unverified,
        "task.shadow": flags.shadow,
      });
      const workflow = await workflowOrderFrom(flags, instruction);
      if (workflow) await readWorkflow(workflow, config);
      else checkTask(config, instruction, flags.until);
      const session = await Session.open(flags.console ? watched(config) : config);
      const tokens = countTokens(session);
      let pictures: Pictures | undefined;
      let saved: boolean | undefined;
      let result: RunResult;
      try {
        pictures = new Pictures(flags.out, (text) => session.log.warn(text), stemOf(config));
        const terminal = new Terminal(screenOf(flags), (verdict) => pictures?.keep(verdict));
        result = await runOnce(session, instruction, terminal, flags, workflow);
      } finally {
        await session.close();
        saved = await pictures?.close();
      }
      finish(
        flags,
        { ...result, pictures: saved ? pictures.folder : undefined, tokens: tokens() },
        summarise(result),
        STATUS[result.outcome],
      );
    });
}
