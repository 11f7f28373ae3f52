import type { NoAnswer } from "../../core/chat.js";

/** After each failure in a row. A simulator's clock stands still during a call, so these also bound its wall time. */
const PAUSES_SECONDS = [2, 8, 32, 60];
const SERVERS_FAULT: readonly NoAnswer[] = ["unreachable", "late", "rejected"];
/** A server that comes and goes is not told of each time. */
const ANSWERS_TO_FORGIVE = 10;

/** How long to leave a failing server alone, and whether its failure is news. */
export class Patience {
  /** On the cell's clock. */
  quietUntil = Number.NEGATIVE_INFINITY;
  readonly #told = new Set<boolean>();
  #failures = 0;
  #answers = 0;

  answered(): void {
    this.#failures = 0;
    if (++this.#answers >= ANSWERS_TO_FORGIVE) this.#told.clear();
  }

  /** Returns whether a person should be told. */
  failed(noAnswer: NoAnswer, now: number): boolean {
    const down = SERVERS_FAULT.includes(noAnswer);
    this.#answers = 0;
    if (down) this.quietUntil = now + (PAUSES_SECONDS[Math.min(this.#failures, PAUSES_SECONDS.length - 1)] as number);
    this.#failures = down ? this.#failures + 1 : 0;
    const fresh = !this.#told.has(down);
    this.#told.add(down);
    return fresh;
  }
}
