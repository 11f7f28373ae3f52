import type { ProgressListener } from "../core/progress.js";
import type { Task } from "../task/run.js";
import { runBaseline } from "../trials/baselines.js";
import type { Ending, Gate } from "../trials/episode.js";
import type { Session } from "./session.js";

/** Gives a baseline the started session's cell, policy and guard, in the supervisor's place. */
export function playBaseline(
  { cell, parts, config }: Session,
  gate: Exclude<Gate, "evidence">,
  task: Task,
  report: ProgressListener,
  slower?: number,
): Promise<Ending> {
  return runBaseline(gate, {
    ...task,
    cell,
    skill: parts.skill,
    mover: parts.mover,
    verifier: parts.verifier,
    clearMetres: config.recovery.clearMetres,
    maxSeconds: config.task.maxSeconds,
    retries: config.recovery.retries,
    radiusMetres: Math.max(0, ...task.subgoals.map(({ effect }) => parts.evidence.radiusOf(effect.subject))),
    report,
    slower,
  });
}
