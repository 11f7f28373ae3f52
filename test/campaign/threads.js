// A new thread loads and compiles its code afresh, which costs as much as the rest of an episode. So in a campaign's
// process, the pixel work and the recording's writer run their own code on the main thread.
import { EventEmitter } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import threads from "node:worker_threads";
import { messageOf } from "#pawl/core/errors.js";
import { operations } from "#pawl/perception/pixels/operations.js";
import { Scribe } from "#pawl/record/write/scribe.js";

class Inline extends EventEmitter {
  #turn = Promise.resolve();

  constructor(answer) {
    super();
    this.answer = answer;
  }

  postMessage(message) {
    this.#turn = this.#turn
      .then(async () => this.emit("message", await this.answer(message)))
      .catch((error) => this.emit("error", error));
  }

  ref() {}
  unref() {}
  async terminate() {}
}

async function pixels({ id, name, args }) {
  try {
    return { id, result: await operations[name](...args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

export function spareThreads() {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [url, options]) {
      if (String(url).endsWith("/pixels/worker.js")) return new Inline(pixels);
      if (!String(url).endsWith("/record/write/worker.js")) return new Worker(url, options);
      const scribe = new Scribe(options.workerData);
      return new Inline((batch) => scribe.take(batch));
    },
  });
  syncBuiltinESMExports();
}
