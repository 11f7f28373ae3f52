import type { Command } from "commander";
import { presetFor, usesPolicy } from "../../app/config/presets.js";
import type { Config } from "../../app/config/schema.js";
import { openChat } from "../../app/open-chat.js";
import { commandFor } from "../../app/open-policy.js";
import { readWorkflow, workflowTask } from "../../app/open-workflow.js";
import { Operator } from "../../app/operator/operator.js";
import { Pictures } from "../../app/pictures.js";
import { Planning } from "../../app/planning.js";
import { Session } from "../../app/session.js";
import { countTokens } from "../../app/tokens.js";
import { Refusal } from "../../core/errors.js";
import type { Outcome } from "../../core/progress.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import type { Score } from "../../sim/scoring/scorer.js";
import type { Task } from "../../task/run.js";
import type { TaskResult } from "../../task/supervisor.js";
import { narrate, openConsole } from "../attend.js";
import {
  addCellFlags,
  type CellFlags,
  cellConfigFrom,
  describeCell,
  screenOf,
  skillOption,
  stemOf,
  UNTIL_HELP,
  watched,
} from "../cell-flags.js";
import { addCommand, EXIT, finish, parseNumber } from "../command.js";
import { onInterrupt } from "../signals.js";
import { printable, Terminal } from "../terminal.js";
import { addWorkflowFlags, type WorkflowFlags, workflowOrderFrom } from "../workflow-flags.js";

interface Flags extends CellFlags, WorkflowFlags {
  readonly prompt?: string;
  readonly until?: string;
  readonly intervene?: string;
  readonly maxSeconds?: number;
  readonly unverified?: boolean;
  readonly console?: boolean;
  readonly shadow?: boolean;
}

interface RunResult extends TaskResult {
  readonly policy: string;
  readonly recording: string | undefined;
  readonly truth: Score | undefined;
}

const STATUS: Record<Outcome, number> = {
  achieved: EXIT.done,
  needs_person: EXIT.notAchieved,
  unverified: EXIT.notAchieved,
  stopped: EXIT.stopped,
};

const noTask = (): Refusal => new Refusal("badUsage", 'Give a task, such as: pawl run "put the red cube in the bin".');

/** With no operator, the first run's end is the task's. An instruction is planned by the model first. */
async function runAlone(session: Session, given: Task | string, terminal: Terminal): Promise<TaskResult> {
  let started = false;
  const planning = new AbortController();
  const release = onInterrupt((signal) => {
    session.cell.reflex.raise("interrupted", signal);
    planning.abort(new Refusal("interrupted", "Pawl was stopped before the task began."));
    if (!started && !session.simulator) void session.cell.close();
  });
  try {
    await session.start();
    started = true;
    const task = typeof given === "string" ? await session.planning.ask(given, planning.signal) : given;
    const result = await session.runTask(task, (progress) => terminal.show(progress));
    await session.cell.close();
    return result;
  } finally {
    release();
  }
}

/** Waits for the operator between runs, until the task is over or a signal comes. */
async function runAttended(
  session: Session,
  task: Task | string,
  terminal: Terminal,
  { out, recording }: { out: string; recording: string | undefined },
): Promise<TaskResult> {
  const files = { recording, show: terminal.show.bind(terminal), close: async () => undefined };
  const operator = new Operator(session, { out, onlyTask: task, openFiles: async () => files });
  narrate(session, operator, terminal);
  const served = await openConsole(session, operator, terminal);
  let release = (): void => {};
  const over = new Promise<void>((done) => {
    operator.onStatus(() => operator.result && !operator.unfinished && done());
    release = onInterrupt((signal) => {
      if (operator.status().state === "starting" && !session.simulator) void session.cell.close();
      void operator.close(signal).then(done);
    });
  });
  try {
    await operator.start().catch(async (error) => {
      await operator.retire();
      throw error;
    });
    await over;
    const result = await operator.retire();
    if (result === undefined) throw new Refusal("interrupted", "Pawl was stopped before the task began.");
    await session.cell.close();
    return result;
  } finally {
    await served.close();
    release();
  }
}

async function runOnce(
  session: Session,
  text: string | undefined,
  terminal: Terminal,
  flags: Flags,
  workflow: WorkflowOrder | undefined,
): Promise<RunResult> {
  const { simulator, config } = session;
  const graphed = workflow && (await workflowTask(session, workflow));
  const instruction = graphed?.instruction ?? text ?? simulator?.instruction;
  if (instruction === undefined) throw noTask();
  const ready = graphed ?? session.planning.atOnce(instruction, flags.until);
  const task = ready ?? instruction;
  const policy = session.parts.skill.label;
  terminal.say(`task    ${instruction}`);
  terminal.say(`cell    ${describeCell(config)}`);
  terminal.say(`policy  ${policy}`);
  if (ready === undefined) terminal.say(`planner ${session.planning.modelLabel}`);
  let subgoals = graphed?.graph?.goal ?? ready?.subgoals;
  session.onNews((news) => {
    if (news.type === "node") terminal.showNode(news);
    if (news.type === "agentReply" || news.type === "agentMove") terminal.showAgent(news);
    if (news.type !== "task" || subgoals !== undefined) return;
    subgoals = news.subgoals;
    if (subgoals.length > 0) terminal.say(`plan    ${subgoals.map(({ text }) => text).join("; ")}`);
  });
  if (simulator && config.task.shadow)
    terminal.say("note    Nothing else drives the embedded arm, so it stands still.");

  const recorder = await session.record(flags.out, stemOf(config));
  const recording = recorder?.file;
  try {
    const result = await (flags.console
      ? runAttended(session, task, terminal, { out: flags.out, recording })
      : runAlone(session, task, terminal));
    await recorder?.close();
    const effects = subgoals?.map(({ effect }) => effect) ?? [];
    return { ...result, policy, recording, truth: simulator?.scorer.score(effects.length > 0 ? effects : undefined) };
  } catch (error) {
    await (error instanceof Refusal ? recorder?.discard() : recorder?.close());
    throw error;
  }
}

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
