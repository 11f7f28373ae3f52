import type { Actions } from "../core/policy.js";

/** Fingers that close for fewer windows than this are a failed try, not a cycle. */
const MIN_CLOSED_WINDOWS = 3;
const ROUNDING_STEPS = 1e-6;

/**
 * Counts a turn's rows as they fall due, and groups them into windows. It counts rows and not calls, so that a
 * turn's length is the same under every schedule.
 */
export class Windows {
  steps = 0;
  count = 0;
  #size = Number.POSITIVE_INFINITY;
  #rowsInWindow = 0;
  /** When each queued row falls due, soonest first. */
  #queued: number[] = [];
  #closedWindows = 0;
  #cycled = false;

  constructor(
    private readonly replanEvery: number,
    private most: number,
    private readonly mostSeconds = Number.POSITIVE_INFINITY,
  ) {}

  get spent(): boolean {
    return this.count >= this.most;
  }

  /** The fingers were told to close, kept so, and told to open. That happens on air too. */
  get cycled(): boolean {
    return this.#cycled;
  }

  /** Takes the place of what was queued. Gives how many rows, from the first, fit in what is left of the turn. */
  admit({ rows, stepSeconds }: Actions, startAt: number, now: number, predicted: number): number {
    this.#size = Math.min(this.replanEvery, predicted);
    this.most = Math.min(this.most, Math.ceil(this.mostSeconds / (this.#size * stepSeconds) - ROUNDING_STEPS));
    const past = Math.min(rows.length, Math.floor((now - startAt) / stepSeconds + ROUNDING_STEPS));
    const left = this.spent ? 0 : Math.max(1, (this.most - this.count) * this.#size - this.#rowsInWindow);
    const length = Math.min(rows.length - past, left);
    this.#queued = Array.from({ length }, (_, row) => startAt + (past + row + 1) * stepSeconds);
    return length === 0 ? 0 : past + length;
  }

  /** The reflex has dropped what was queued. */
  clear(): void {
    this.#queued = [];
  }

  advance(now: number, closed: boolean): void {
    while (!this.spent && (this.#queued[0] ?? Number.POSITIVE_INFINITY) <= now) {
      this.#queued.shift();
      this.steps += 1;
      if (++this.#rowsInWindow < this.#size) continue;
      this.#rowsInWindow = 0;
      this.count += 1;
      this.#cycled ||= !closed && this.#closedWindows >= MIN_CLOSED_WINDOWS;
      this.#closedWindows = closed ? this.#closedWindows + 1 : 0;
    }
  }
}
