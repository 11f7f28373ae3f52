import { parentPort } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import { operations, type Reply, type Request } from "./operations.js";

async function answer({ id, name, args }: Request): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(operations[name], undefined, args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

let turn = Promise.resolve();
parentPort?.on("message", (request: Request) => {
  turn = turn.then(async () => parentPort?.postMessage(await answer(request)));
});
