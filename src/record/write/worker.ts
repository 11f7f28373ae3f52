// The writer's thread: answers each batch with a receipt.
import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Litter } from "../../core/litter.js";
import { giveWay } from "./give-way.js";
import type { WriterSetup } from "./parcels.js";
import { Scribe } from "./scribe.js";

const port = parentPort as MessagePort;
const setup = workerData as WriterSetup;
const scribe = new Scribe(setup);
const litter = new Litter();
giveWay(setup.header);
for await (const [batch] of on(port, "message")) {
  port.postMessage(await scribe.take(batch));
  litter.sweep();
}
