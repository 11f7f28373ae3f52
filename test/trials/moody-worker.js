// A worker that fails in each of the ways that an episode can.
import { serveEpisodes } from "#pawl/trials/pool.js";

serveEpisodes(async ({ mood }) => {
  if (mood === "throws") throw new Error("no luck");
  if (mood === "dies") process.kill(process.pid, "SIGKILL");
  if (mood === "hangs") await new Promise(() => {});
  const score = { success: mood !== "lies", disturbed: false, advances: 2, falseAdvances: Number(mood === "lies") };
  return { outcome: "achieved", seconds: 8, pid: process.pid, score };
});
