import type { Config } from "../../app/config/schema.js";
import { type FormatOrder, openFormat } from "../../app/open-format.js";
import { workflowTask } from "../../app/open-workflow.js";
import { Session } from "../../app/session.js";
import { type Effect, formatEffect } from "../../core/effects.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import { Collection } from "../../learn/collection.js";
import { writeTruth } from "../../learn/truth-file.js";
import { serveEpisodes } from "../../trials/pool.js";
import { parentTurnstile } from "../../trials/turnstile.js";

export interface Gathering {
  readonly episode: string;
  readonly out: string;
  readonly config: Config;
  readonly format: FormatOrder;
  /** Without one, the episode is played. */
  readonly recording?: string;
  readonly order?: WorkflowOrder | undefined;
  /** Where its recording stays; without this, it is removed. */
  readonly keepIn?: string | undefined;
}

export interface Gathered {
  readonly count: number;
}

async function play({ config, order, episode }: Gathering, folder: string): Promise<string> {
  const session = await Session.open(config, { turnstile: parentTurnstile });
  try {
    const { simulator } = session;
    const recorder = await session.record(folder, episode);
    if (!simulator || !recorder) throw new Error(`it cannot be recorded in ${folder}. Make room on that disk`);
    const asked: Effect[] = [];
    session.onNews((news) => news.type === "subgoal" && asked.push(news.subgoal.effect));
    try {
      const task = order ? await workflowTask(session, order) : session.plan(simulator.instruction);
      await session.start();
      await session.runTask(task);
    } finally {
      await recorder.close();
    }
    const effects = simulator.scorer
      .history(asked)
      .map(({ effect, spans }) => ({ effect: formatEffect(effect), spans }));
    // One seed lays a scene out the same way, whatever then befalls it.
    writeTruth(recorder.file, { group: `${config.embedded.scene}-${config.embedded.seed}`, effects });
    return recorder.file;
  } finally {
    await session.close();
  }
}

serveEpisodes((gathering: Gathering): Promise<Gathered> => {
  const { episode, out, config, format, keepIn } = gathering;
  return new Collection(out).add(episode, async (folder, scratch) => {
    const recording = gathering.recording ?? (await play(gathering, keepIn ?? scratch));
    return { count: await openFormat(config, format).cut(recording, folder, episode) };
  });
});
