import { workflowTask } from "../../app/open-workflow.js";
import { playBaseline } from "../../app/play-baseline.js";
import { Session } from "../../app/session.js";
import type { TaskResult } from "../../task/supervisor.js";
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
    const { cell, simulator } = session;
    if (!simulator) throw new Error("only the embedded cell can be scored");
    const task = order ? await workflowTask(session, order) : session.plan(simulator.instruction);
    await session.start();
    const { outcome, seconds, workflow }: Ending & Pick<TaskResult, "workflow"> = await (gate === "evidence"
      ? session.runTask(task)
      : playBaseline(session, gate, task, (progress) => simulator.scorer.observe(progress)));
    await cell.close();
    return { outcome, seconds, count: workflow?.count, score: simulator.scorer.score() };
  } finally {
    await session.close();
  }
}

serveEpisodes(play);
