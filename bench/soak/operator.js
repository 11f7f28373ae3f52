import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { Remote } from "#pawl/console/remote.js";

/** Each undoes the one before, so the scene needs no reset. */
const TASKS = [
  "put the red cube in the bin",
  "stack the red cube on the blue cube",
  "stack the red cube on the green cube",
];
const STOP_EVERY = 4;
const MAX_RUNS = 6;

/** Gives a daemon task after task through its console, and watches the pictures as the page does. */
export class SoakOperator {
  outcomes = {};
  /** What it took to finish them: the stops by their code, and the questions. */
  interruptions = {};
  pictures = 0;
  #tasks = 0;
  #url;
  #remote;

  constructor(url) {
    this.#url = new URL(url);
    this.#remote = new Remote({ url: this.#url, token: undefined, client: "soak", timeoutSeconds: 120 });
  }

  async ready() {
    while ((await this.#remote.status()).status.state === "starting") await sleep(500);
  }

  async playTask() {
    const count = this.#tasks++;
    const viewer = this.#watch();
    try {
      const outcome = await this.#finish(TASKS[count % TASKS.length], count % STOP_EVERY === STOP_EVERY - 1);
      this.outcomes[outcome] = (this.outcomes[outcome] ?? 0) + 1;
      return outcome;
    } finally {
      viewer.terminate();
    }
  }

  #watch() {
    const socket = new WebSocket(`ws://${this.#url.host}/ws?client=viewer`);
    socket.on("open", () => socket.send(JSON.stringify({ type: "watch", pictures: true })));
    socket.on("message", (_data, binary) => (this.pictures += binary ? 1 : 0));
    socket.on("error", () => {});
    return socket;
  }

  async #finish(task, interrupt) {
    let stopping;
    const follow = (news) => {
      if (interrupt && news.type === "subgoal" && news.index === 1) stopping ??= this.#remote.stop().catch(() => {});
    };
    let order = { order: "task", task };
    for (let runs = 0; runs < MAX_RUNS; runs++) {
      await this.#give(order, follow);
      await stopping;
      const { status } = await this.#remote.status();
      if (status.state === "idle" && status.task?.instruction === task) return status.task.outcome;
      if (status.state === "idle") continue;
      this.#count(status.stop?.code ?? status.state);
      order = { order: status.state === "needs_person" ? this.#answer(status.question) : "resume" };
      // An answer that follows another at once is refused.
      await sleep(2500);
    }
    await this.#give({ order: "cancel" });
    return "givenUp";
  }

  #answer({ text }) {
    return text === "Are the fingers empty?" ? "confirm" : "retry";
  }

  async #give(order, follow) {
    try {
      await this.#remote.give(order, follow);
    } catch (error) {
      if (error.name !== "Refusal") throw error;
      this.#count(`refused:${error.code}`);
    }
  }

  #count(name) {
    this.interruptions[name] = (this.interruptions[name] ?? 0) + 1;
  }
}
