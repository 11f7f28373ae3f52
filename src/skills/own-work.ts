import { messageOf } from "../core/errors.js";
import type { Arrival } from "../core/motions.js";
import type { Reflex } from "../core/reflex.js";
import { type MoveOrder, Obstacle } from "../core/skills.js";

/** Throws an `Obstacle` unless the hand is where it was to go. */
export function arrive(what: string, arrival: Arrival): void {
  if ("why" in arrival) throw new Obstacle("cannotMove", `the hand cannot ${what}: ${arrival.why}`);
}

/** The looks and moves that a skill makes by itself, one piece of work at a time. */
export class OwnWork {
  /** What ended the latest work, until it is stopped or other work starts. */
  obstacle: Obstacle | undefined;
  #abort: AbortController | undefined;

  constructor(private readonly reflex: Reflex) {}

  get busy(): boolean {
    return this.#abort !== undefined;
  }

  /** Earlier work is called off, and the arm is braked for it. */
  start(epoch: number, work: (order: MoveOrder) => Promise<void>): void {
    if (this.busy) this.reflex.hold();
    this.stop();
    this.#abort = new AbortController();
    void this.#see(work({ epoch, signal: this.#abort.signal }), this.#abort.signal);
  }

  /** Sends nothing more. The caller stops the arm. */
  stop(): void {
    this.#abort?.abort();
    this.#abort = undefined;
    this.obstacle = undefined;
  }

  async #see(work: Promise<void>, signal: AbortSignal): Promise<void> {
    try {
      await work;
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Obstacle) this.obstacle = error;
      else this.reflex.raise("internalError", messageOf(error));
    }
    if (!signal.aborted) this.#abort = undefined;
  }
}
