// One cap on requests over all of a pool's processes. The parent keeps the count.
import type { ChildProcess } from "node:child_process";
import type { Turnstile } from "../core/chat.js";

interface TurnMessage {
  readonly turn: "wanted" | "granted" | "over";
  readonly id: number;
}

export const isTurnMessage = (message: unknown): message is TurnMessage => "turn" in Object(message);

/** The parent's side. A process that ends gives up its turns. */
export function grantTurns(child: ChildProcess, turnstile: Turnstile): void {
  const open = new Map<number, AbortController>();
  child.on("exit", () => {
    for (const turn of open.values()) turn.abort();
  });
  child.on("message", (message) => {
    if (!isTurnMessage(message)) return;
    const { turn, id } = message;
    if (turn === "over") return open.get(id)?.abort();
    const over = new AbortController();
    open.set(id, over);
    const hold = () =>
      new Promise<void>((done) => {
        if (over.signal.aborted) return done();
        over.signal.addEventListener("abort", () => done());
        // A process that cannot be told is about to end.
        child.send({ turn: "granted", id } satisfies TurnMessage, () => {});
      });
    const forget = () => open.delete(id);
    turnstile.run(over.signal, hold).then(forget, forget);
  });
}

let lastId = 0;

/** A worker's side. */
export const parentTurnstile: Turnstile = {
  async run(signal, work) {
    signal.throwIfAborted();
    const id = ++lastId;
    let stopWaiting = (): void => {};
    try {
      await new Promise<void>((granted, reject) => {
        const hear = (message: unknown) => isTurnMessage(message) && message.id === id && granted();
        const abort = (): void => reject(signal.reason);
        process.on("message", hear);
        signal.addEventListener("abort", abort);
        stopWaiting = () => {
          process.off("message", hear);
          signal.removeEventListener("abort", abort);
        };
        process.send?.({ turn: "wanted", id } satisfies TurnMessage);
      });
      return await work();
    } finally {
      stopWaiting();
      process.send?.({ turn: "over", id } satisfies TurnMessage);
    }
  },
};
