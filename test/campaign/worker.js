import { serveEpisodes } from "#pawl/trials/pool.js";
import { playEpisode } from "./episode.js";
import { spareThreads } from "./threads.js";

spareThreads();
serveEpisodes(async ({ drawn, options }) => {
  const before = process.cpuUsage();
  const result = await playEpisode(drawn, options);
  const { user, system } = process.cpuUsage(before);
  return { ...result, cpuSeconds: Math.round((user + system) / 1e4) / 100 };
});
