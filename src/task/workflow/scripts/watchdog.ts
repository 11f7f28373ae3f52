import { workerData } from "node:worker_threads";

/** A thread of the script worker, since a busy script leaves the main one no turn. */

const POLL_MS = 20;
const { megabytes, parent } = workerData as { megabytes: number; parent: number };
const limit = process.memoryUsage.rss() + megabytes * 2 ** 20;

setInterval(() => {
  // Typed arrays lie outside the heap and its cap. And a Pawl that was killed cannot end its worker.
  if (process.memoryUsage.rss() > limit || process.ppid !== parent) process.kill(process.pid, "SIGKILL");
}, POLL_MS);
