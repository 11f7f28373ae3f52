import type { Actions } from "../core/policy.js";

/** When to ask for the next chunk, and where its first row falls in time. */
export class ChunkSchedule {
  #runsUntil = Number.NEGATIVE_INFINITY;
  #askAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly stepsPerChunk: number) {}

  due(now: number): boolean {
    return now >= this.#askAt;
  }

  /** The queued rows were dropped. */
  clear(now: number, pauseSeconds = 0): void {
    this.#runsUntil = Math.min(this.#runsUntil, now);
    this.#askAt = now + pauseSeconds;
  }

  /** Gives the chunk's start. Its rows are skipped only for as long as the arm really moved during the inference. */
  place({ rows, stepSeconds }: Actions, observedAt: number, now: number): number {
    const executed = Math.max(0, Math.min(now, this.#runsUntil) - observedAt);
    // The last row always runs, or a policy with one row a chunk would never move.
    const startAt = now - Math.min(executed, (rows.length - 1) * stepSeconds);
    const latency = now - observedAt;
    this.#runsUntil = startAt + rows.length * stepSeconds;
    this.#askAt = Math.min(now + this.stepsPerChunk * stepSeconds, this.#runsUntil) - latency;
    return startAt;
  }
}
