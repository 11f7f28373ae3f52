import { parentPort } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import { Litter } from "../../core/litter.js";
import type { Survey } from "../../core/solids.js";
import { operations, type Reply, type Request } from "./operations.js";

async function answer({ id, name, args }: Request): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(operations[name], undefined, args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

/** A survey has a mask as large as the frame for each thing. */
function masksIn(result: unknown): ArrayBuffer[] {
  if (!(result instanceof Object && "clusters" in result)) return [];
  const { clusters, foreign } = result as Survey;
  return [foreign, ...clusters.map(({ blob }) => blob.mask)].map(({ buffer }) => buffer as ArrayBuffer);
}

/** Pixels are moved, or the reflex's thread would copy them. sharp's memory cannot be, so it is copied here first. */
function post(reply: Reply): void {
  const result = "result" in reply ? reply.result : undefined;
  const pixels = result instanceof Object && "data" in result ? result.data : result;
  if (!(pixels instanceof Uint8Array || pixels instanceof Uint16Array || pixels instanceof Float32Array)) {
    parentPort?.postMessage(reply, masksIn(result));
    return;
  }
  const data = structuredClone(pixels) as ArrayBufferView<ArrayBuffer>;
  const moved = pixels === result ? data : { ...(result as object), data };
  parentPort?.postMessage({ id: reply.id, result: moved }, [data.buffer]);
}

const litter = new Litter();
let turn = Promise.resolve();
parentPort?.on("message", (request: Request) => {
  turn = turn.then(async () => post(await answer(request))).then(() => litter.sweep());
});
