import { createInterface, type Interface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for what was typed earlier to be read, and dropped. */
const DRAIN_MS = 200;

/** A person at the terminal. A key that was pressed before the question answers nothing, since it would start the arm. */
export class Person {
  #lines: Interface | undefined;
  #gone = false;
  #answer = (_: boolean): void => {};

  /** False if the input has ended, or the signal came first. */
  async pressesEnter(question: string, signal: AbortSignal): Promise<boolean> {
    this.#lines ??= createInterface({ input: process.stdin, terminal: false })
      .on("line", () => this.#answer(true))
      .on("close", () => {
        this.#gone = true;
        this.#answer(false);
      });
    await sleep(DRAIN_MS);
    if (this.#gone || signal.aborted) return false;
    process.stderr.write(`${question}\n`);
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false);
      signal.addEventListener("abort", giveUp);
      this.#answer = (pressed) => {
        signal.removeEventListener("abort", giveUp);
        resolve(pressed);
      };
    });
  }

  close(): void {
    this.#lines?.close();
  }
}
