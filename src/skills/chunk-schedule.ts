import type { Actions } from "../core/policy.js";
import { Latency } from "./latency.js";

export const SCHEDULE_MODES = ["overlap", "blend", "ensemble", "blocking"] as const;

/** Each key is described in `docs/policies.md`. */
export interface ScheduleSettings {
  readonly mode: (typeof SCHEDULE_MODES)[number];
  readonly blendSeconds: number;
  readonly ensembleDecay: number;
  readonly settleSeconds: number;
}

export const DEFAULT_SCHEDULE: ScheduleSettings = {
  mode: "overlap",
  blendSeconds: 0.2,
  ensembleDecay: 0.01,
  settleSeconds: 0.2,
};

/** The next answer has this many times the slowest of the latest ones before the rows run out. */
const LATENCY_MARGIN = 1.5;
/** The runner asks whether a chunk is due only so often. */
export const TICK_SECONDS = 0.02;

/** When to ask for the next chunk, and where its first row falls in time. */
export class ChunkSchedule {
  #runsUntil = Number.NEGATIVE_INFINITY;
  #askAt = Number.NEGATIVE_INFINITY;
  /** Until then, an arm that still moves puts the next call off. */
  #settledAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly stepsPerChunk: number,
    private readonly settings = DEFAULT_SCHEDULE,
    private readonly latency = new Latency(),
  ) {}

  /** By choice, or because the server is too slow for anything else. */
  get blocking(): boolean {
    return this.settings.mode === "blocking" || this.latency.tooSlow;
  }

  due(now: number, atRest: () => boolean = () => true): boolean {
    return now >= this.#askAt && (now >= this.#settledAt || atRest());
  }

  /** The queued rows were dropped. */
  clear(now: number, pauseSeconds = 0): void {
    this.#runsUntil = Math.min(this.#runsUntil, now);
    this.#askAt = now + pauseSeconds;
    this.#settledAt = Math.min(this.#settledAt, now + this.settings.settleSeconds);
  }

  /** Gives the chunk's start. Its rows are skipped only for as long as the arm really moved during the inference. */
  place({ rows, stepSeconds }: Actions, observedAt: number, now: number): number {
    const executed = Math.max(0, Math.min(now, this.#runsUntil) - observedAt);
    // The last row always runs, or a policy with one row a chunk would never move.
    const startAt = now - Math.min(executed, (rows.length - 1) * stepSeconds);
    const seconds = now - observedAt;
    const { mode, settleSeconds } = this.settings;
    if (mode !== "blocking") this.latency.add(seconds, rows.length * stepSeconds);
    this.#runsUntil = startAt + this.rowsToRun({ rows, stepSeconds }, startAt, now) * stepSeconds;
    this.#settledAt = this.blocking ? this.#runsUntil + settleSeconds : now;
    if (this.blocking) {
      this.#askAt = this.#runsUntil;
    } else {
      const wanted = observedAt + (mode === "ensemble" ? 1 : this.stepsPerChunk) * stepSeconds;
      const inTime = this.#runsUntil - LATENCY_MARGIN * this.latency.worstSeconds - TICK_SECONDS;
      // A server that deals out its plan a row a call would play it too fast if it were asked more often.
      this.#askAt = Math.max(observedAt + stepSeconds, Math.min(wanted, inTime));
    }
    return startAt;
  }

  /** Counted from the first row of a chunk that has been placed. Under overlap, the spare rows cover a late answer. */
  rowsToRun({ rows, stepSeconds }: Pick<Actions, "rows" | "stepSeconds">, startAt: number, now: number): number {
    if (!this.blocking) return rows.length;
    return Math.min(rows.length, Math.floor((now - startAt) / stepSeconds) + this.stepsPerChunk);
  }
}
