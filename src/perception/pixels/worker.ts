import { parentPort } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import { operations, type Reply, type Request } from "./operations.js";

function answer({ id, name, args }: Request): Reply {
  try {
    return { id, result: Reflect.apply(operations[name], undefined, args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

parentPort?.on("message", (request: Request) => parentPort?.postMessage(answer(request)));
