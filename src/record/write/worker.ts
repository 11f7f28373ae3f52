// The writer's thread: answers each batch with a receipt.
import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Scribe } from "./scribe.js";

const port = parentPort as MessagePort;
const scribe = new Scribe(workerData);
for await (const [batch] of on(port, "message")) port.postMessage(await scribe.take(batch));
