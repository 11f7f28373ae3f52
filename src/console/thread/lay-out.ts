// A thread of its own: a large graph takes seconds to lay out, and the console's thread carries the stop order.
import { parentPort, workerData } from "node:worker_threads";
import { layOut } from "../../core/diagram.js";
import type { ScopeOutline } from "../../core/workflow.js";

parentPort?.postMessage(layOut(workerData as readonly ScopeOutline[]));
