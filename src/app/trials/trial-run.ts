// What is done on an open cell in the course of a trial.
import { basename } from "node:path";
import type { Progress } from "../../core/progress.js";
import { lookAtGoal, lookAtStart, type Seen } from "../../task/goal-look.js";
import type { Cause, Task } from "../../task/run.js";
import { Supervisor, type TaskResult } from "../../task/supervisor.js";
import { type Grade, Help } from "../../trials/grades.js";
import { Halt, type TrialResult } from "../../trials/night.js";
import type { Session } from "../session.js";
import { promptsBySubgoal } from "./play-episode.js";

/** The policy has had its whole turn, and the gate has seen it fall short. */
const FELL_SHORT = ["retriesSpent", "budgetSpent", "failedVerdict", "noProgress"];
/** After these, Pawl's own moves have failed or a person may be in the cell, so the arm stays where it is. */
const NO_WAY_BACK = ["sceneChanges", "startPose", "cannotPutBack", "gripperStuck", "handNotEmpty"];
/** The policy drove the arm into something. That is its failure, and no fault to be tried again. */
const COLLIDED = ["forceLimit", "notFollowing"];

const partsOf = (session: Session, listener?: (progress: Progress) => void) => ({
  ...session.parts,
  report: (progress: Progress): void => {
    session.report(progress);
    listener?.(progress);
  },
});

function note(session: Session, text: string): void {
  session.tell({ type: "note", at: session.cell.clock.now(), text });
}

/** Throws a `Refusal` for a task that the session's skill or witnesses cannot serve. Moves nothing. */
export function checkTask(session: Session, task: Task): void {
  new Supervisor(partsOf(session), task).close();
}

/** Throws a `Halt` if the arm cannot get there. */
export async function goToStart(session: Session, task: Task): Promise<void> {
  const supervisor = new Supervisor(partsOf(session), task);
  const trouble = await supervisor.toStart().finally(() => supervisor.close());
  if (trouble) throw new Halt("needsPerson", trouble.message);
}

/** Why the cell is not ready. @param vouched a person has just reset it, so only a goal that is seen true counts. */
export async function doubtOfStart(session: Session, task: Task, vouched: boolean): Promise<string | undefined> {
  const seen = await lookAtStart(partsOf(session), task.subgoals);
  for (const { text } of seen) note(session, `Before the trial, ${text}.`);
  const done = seen.find(({ verdict }) => verdict === "achieved");
  if (done) return `The cell is not reset: the gate finds ${done.text}.`;
  const unseen = vouched ? undefined : seen.find(({ verdict }) => verdict === "unknown");
  return unseen && `The reset cannot be confirmed: the gate finds ${unseen.text}.`;
}

interface Run {
  readonly result: TaskResult;
  readonly assisted: boolean;
  /** Why the hand is not empty and at the start pose. */
  readonly trouble: Cause | undefined;
}

/** Runs the task, and then takes the arm out of the cameras' way. */
async function runAndWithdraw(session: Session, task: Task): Promise<Run> {
  const { clock } = session.cell;
  const help = new Help(promptsBySubgoal(session));
  session.tell({ type: "task", at: clock.now(), ...task });
  const supervisor = new Supervisor(
    partsOf(session, (progress) => help.hear(progress)),
    task,
  );
  try {
    const result = (await supervisor.goOn()) as TaskResult;
    const { outcome, pointer, cause } = result;
    session.tell({ type: "result", at: clock.now(), outcome, pointer, cause });
    const assisted = help.given;
    const trouble = cause && NO_WAY_BACK.includes(cause.code) ? cause : await supervisor.withdraw();
    return { result, assisted: outcome === "achieved" ? assisted : help.given, trouble };
  } finally {
    supervisor.close();
  }
}

/** Unless its goal is seen to be so already, as after a trial that failed. Gives why it fell short, or throws a `Halt`. */
export async function runReverse(session: Session, task: Task): Promise<string | undefined> {
  if ((await lookAtGoal(partsOf(session), task.subgoals, false)).verdict === "achieved") return undefined;
  const { result, trouble } = await runAndWithdraw(session, task);
  if (trouble) throw new Halt("needsPerson", `After the reverse task: ${trouble.message}`);
  return result.cause && `The reverse task failed: ${result.cause.message}`;
}

function gradeOf({ result: { outcome, cause }, assisted }: Run, seen: Seen | undefined): Grade {
  if (outcome === "stopped") return COLLIDED.includes(cause?.code ?? "") ? "failed" : "error";
  if (outcome === "achieved" || seen?.verdict === "achieved") return assisted ? "assisted" : "unaided";
  const fellShort = seen?.traceless && FELL_SHORT.includes(cause?.code ?? "");
  return seen?.verdict === "failed" || fellShort ? "failed" : "unknown";
}

/** One trial, scored by the gate. `trouble` is why no other may follow. */
export async function runTrial(
  session: Session,
  task: Task,
  recording: string | undefined,
): Promise<{ result: TrialResult; trouble: Cause | undefined }> {
  const startedAt = new Date().toISOString();
  const effects = task.subgoals.map(({ effect }) => effect);
  const truthNow = () => (effects.length > 0 ? session.simulator?.scorer.score(effects).success : undefined);
  let truth: boolean | null | undefined;
  const unsubscribe = session.onNews((news) => {
    if (news.type === "result") truth = truthNow();
  });
  const run = await runAndWithdraw(session, task).finally(unsubscribe);
  const { outcome, seconds, cause } = run.result;
  let seen: Seen | undefined;
  if (outcome === "needs_person" && session.reflex.stop() === undefined) {
    seen = await lookAtGoal(partsOf(session), task.subgoals, true);
    truth = truthNow();
    note(session, `After the trial, ${seen.text}.`);
  }
  // A stop has cut the last look short, so nothing has scored the trial.
  const cut = outcome === "needs_person" ? session.reflex.stop() : undefined;
  const afterwards = cut?.message ?? (seen && `Afterwards, ${seen.text}.`);
  const why = cause && [cause.message, afterwards].filter(Boolean).join(" ");
  const files = { recording: recording && basename(recording) };
  return {
    result: { grade: cut ? "error" : gradeOf(run, seen), outcome, seconds, startedAt, why, truth, ...files },
    trouble: run.trouble,
  };
}
