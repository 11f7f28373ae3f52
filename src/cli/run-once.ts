// One task on an open session, alone or with an operator, recorded and told on the terminal.
import { workflowTask } from "../app/open-workflow.js";
import { Operator } from "../app/operator/operator.js";
import type { Session } from "../app/session.js";
import { Refusal } from "../core/errors.js";
import type { WorkflowOrder } from "../core/workflow.js";
import type { Score } from "../sim/scoring/scorer.js";
import type { Task } from "../task/run.js";
import type { TaskResult } from "../task/supervisor.js";
import { narrate, openConsole } from "./attend.js";
import { type CellFlags, describeCell, stemOf } from "./cell-flags.js";
import { onInterrupt } from "./signals.js";
import type { Terminal } from "./terminal.js";

export interface RunFlags extends CellFlags {
  readonly until?: string;
  readonly console?: boolean;
}

export interface RunResult extends TaskResult {
  readonly policy: string;
  readonly recording: string | undefined;
  readonly truth: Score | undefined;
}

export const noTask = (): Refusal =>
  new Refusal("badUsage", 'Give a task, such as: pawl run "put the red cube in the bin".');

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

export async function runOnce(
  session: Session,
  text: string | undefined,
  terminal: Terminal,
  flags: RunFlags,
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
