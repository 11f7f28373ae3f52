import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Reply, Request } from "./protocol.js";
import { Sandbox } from "./sandbox.js";

/** The script worker's own process. It holds one script at a time. */

const [megabytes, parent] = process.argv.slice(2).map(Number);
new Worker(new URL("./watchdog.js", import.meta.url), { workerData: { megabytes, parent }, execArgv: [] }).unref();

let sandbox: Sandbox | undefined;

async function turn(request: Request): Promise<Reply> {
  if (request.type === "ping") return { asks: [], logs: [] };
  if (request.type !== "answer") sandbox = new Sandbox(request);
  const current = sandbox as Sandbox;
  if (request.type === "answer") current.answer(request, request.now);
  else if ((await current.link()) && request.type === "start") current.start(request);
  await setImmediate();
  return current.reply();
}

process.on("unhandledRejection", (error) => sandbox?.fail(error));
process.on("message", async (request: Request) => process.send?.(await turn(request)));
