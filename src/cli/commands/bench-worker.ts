import { workflowTask } from "../../app/open-workflow.js";
import { Session } from "../../app/session.js";
import type { TaskResult } from "../../task/supervisor.js";
import { runBaseline } from "../../trials/baselines.js";
import type { Ending, EpisodeResult } from "../../trials/episode.js";
import { serveEpisodes } from "../../trials/pool.js";
import { parentTurnstile } from "../../trials/turnstile.js";
import type { EpisodeRequest } from "./bench.js";

async function play({ config, gate, seed, order }: EpisodeRequest): Promise<EpisodeResult> {
  const session = await Session.open(
    { ...config, embedded: { ...config.embedded, seed } },
    { turnstile: parentTurnstile },
  );
  try {
    const { cell, simulator, parts } = session;
    if (!simulator) throw new Error("only the embedded cell can be scored");
    const task = order ? await workflowTask(session, order) : session.plan(simulator.instruction);
    await session.start();
    const { outcome, seconds, workflow }: Ending & Pick<TaskResult, "workflow"> = await (gate === "evidence"
      ? session.runTask(task)
      : runBaseline(gate, {
          ...task,
          cell,
          skill: parts.skill,
          mover: parts.mover,
          verifier: parts.verifier,
          clearMetres: config.recovery.clearMetres,
          maxSeconds: config.task.maxSeconds,
          retries: config.recovery.retries,
          radiusMetres: Math.max(...task.subgoals.map(({ effect }) => parts.evidence.radiusOf(effect.subject))),
          report: (progress) => simulator.scorer.observe(progress),
        }));
    await cell.close();
    return { outcome, seconds, count: workflow?.count, score: simulator.scorer.score() };
  } finally {
    await session.close();
  }
}

serveEpisodes(play);
