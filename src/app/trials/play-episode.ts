import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Turnstile } from "../../core/chat.js";
import { messageOf } from "../../core/errors.js";
import type { Fault } from "../../core/faults.js";
import type { Progress } from "../../core/progress.js";
import { type Ending, type EpisodeResult, flawIn } from "../../trials/episode.js";
import { Help } from "../../trials/grades.js";
import { workflowTask } from "../open-workflow.js";
import { playBaseline } from "../play-baseline.js";
import { Session } from "../session.js";
import type { GridRow } from "./grid-rows.js";
import { playSuite } from "./suite.js";

export interface EpisodeRequest extends Omit<GridRow, "print"> {
  readonly seed: number;
  /** Where a failure's recording and page go. Without it, nothing is written. */
  readonly folder: string | undefined;
}

/** Whether the policy's prompt follows the pointer. */
export const promptsBySubgoal = ({ parts, config }: Session): boolean =>
  parts.skill.prompting === "subgoal" && config.recovery.intervene !== "never" && config.policy.prompt === undefined;

async function runIn(
  session: Session,
  { names: { gate }, order }: EpisodeRequest,
  instruction: string,
): Promise<Ending> {
  const task = order ? await workflowTask(session, order) : session.plan(instruction);
  const help = new Help(promptsBySubgoal(session));
  await session.start();
  if (gate === "evidence") {
    const { outcome, seconds, workflow, cause } = await session.runTask(task, (progress) => help.hear(progress));
    return { outcome, seconds, count: workflow?.count, why: cause?.message, assisted: help.given };
  }
  const report = (progress: Progress): void => {
    help.hear(progress);
    session.simulator?.scorer.observe(progress);
  };
  const { clock } = session.cell;
  session.tell({ type: "task", at: clock.now(), ...task });
  const ending = await playBaseline(session, gate, task, report);
  const cause = { code: "baseline", message: `By the baseline "${gate}", and not by Pawl's gate.` };
  session.tell({ type: "result", at: clock.now(), outcome: ending.outcome, pointer: 0, cause });
  return { ...ending, assisted: help.given };
}

async function playEmbedded(request: EpisodeRequest, turnstile: Turnstile): Promise<EpisodeResult> {
  const { config, seed, folder } = request;
  const session = await Session.open({ ...config, embedded: { ...config.embedded, seed } }, { turnstile });
  try {
    const { cell, simulator } = session;
    if (!simulator) throw new Error("only the embedded cell can be scored");
    const recorder = folder === undefined ? undefined : await session.record(folder, String(seed));
    let fault: Fault | undefined;
    cell.reflex.onEvent((event) => {
      if (event.type === "fault") fault = event.fault;
    });
    try {
      const ending = await runIn(session, request, simulator.instruction);
      // A grid keeps its results, and a server that was down must not stand there as the policy's failure.
      if (folder !== undefined && ending.outcome === "stopped" && fault?.code === "policyUnreachable")
        return { error: fault.message };
      await cell.close();
      return { ...ending, score: simulator.scorer.score() };
    } finally {
      await recorder?.close();
    }
  } finally {
    await session.close();
  }
}

/** The name of a new page beside the recording. A recording that is absent or unreadable has none. */
export async function reportOn(recording: string, folder: string): Promise<string | undefined> {
  if (!existsSync(recording)) return undefined;
  const { writeReport } = await import("../../record/report/report.js");
  return writeReport(recording, folder).then(
    ({ report }) => basename(report),
    (error) => void process.stderr.write(`warning  ${recording} gets no page: ${messageOf(error)}\n`),
  );
}

export const recordingOf = (folder: string, seed: number): string => join(folder, `${seed}.mcap`);

/** Every episode is recorded, since one with a served policy may never go the same way again. Only failures are kept. */
export async function playEpisode(request: EpisodeRequest, turnstile: Turnstile): Promise<EpisodeResult> {
  const { folder, seed, suite, names } = request;
  if (folder === undefined) return playEmbedded(request, turnstile);
  const [recording, scratch] = [recordingOf(folder, seed), join(folder, String(seed))];
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  for (const left of [recording, join(folder, `${seed}.html`)]) remove(left);
  const result = await (suite
    ? playSuite({ ...request, suite }, scratch, recording)
    : playEmbedded(request, turnstile));
  const flawed = flawIn(result) !== undefined;
  const report = flawed ? await reportOn(recording, folder) : undefined;
  // A baseline fails often, and its recording holds no verdict to replay.
  if (!flawed || names.gate !== "evidence") remove(recording);
  if (!flawed) remove(scratch);
  return { ...result, report };
}
