import type { Clock, JobKind } from "../../core/clock.js";

/** The cell's clock, and its relation to the stamps in ROS headers. */
export interface RosClock extends Clock {
  /** Learns from the stamp of a joint sample that has just arrived. */
  observe(stamp: number): void;
  /** A stamp on the cell's clock. It may lie in the future if its sender's clock is ahead of the arm's. */
  fromStamp(stamp: number): number;
  toStamp(time: number): number;
}

export const wallSeconds = (): number => performance.now() / 1000;

/** Twice the fastest that NTP slews a clock. */
const DRIFT = 1e-3;
/** Two publishers' stamps can interleave; a longer way back is a clock that was set. */
const STEP_BACK_SECONDS = 0.5;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Monotonic time. The offset to the arm's stamps is the least delay seen, allowed to creep up only as fast as clocks
 * drift, so a backlog or a frozen stamp shows as age and is not absorbed.
 */
export class WallClock implements RosClock {
  #offset = Number.POSITIVE_INFINITY;
  #lastStamp = 0;
  #lastArrival = 0;

  constructor(readonly now: () => number = wallSeconds) {}

  after(seconds: number, callback: () => void): () => void {
    const timer = setTimeout(callback, Math.min(Math.ceil(seconds * 1000), LONGEST_TIMEOUT_MS));
    return () => clearTimeout(timer);
  }

  job<T>(_kind: JobKind, work: Promise<T>): Promise<T> {
    return work;
  }

  observe(stamp: number): void {
    if (stamp === 0) return;
    const now = this.now();
    const wasSet = stamp < this.#lastStamp - STEP_BACK_SECONDS;
    this.#offset = wasSet ? now - stamp : Math.min(now - stamp, this.#offset + DRIFT * (now - this.#lastArrival));
    this.#lastStamp = stamp;
    this.#lastArrival = now;
  }

  /** A message with no stamp counts from its arrival. */
  fromStamp(stamp: number): number {
    return stamp === 0 ? this.now() : stamp + this.#knownOffset();
  }

  toStamp(time: number): number {
    return time - this.#knownOffset();
  }

  /** Until the arm has stamped a sample, stamps are taken to be this computer's system time. */
  #knownOffset(): number {
    return Number.isFinite(this.#offset) ? this.#offset : this.now() - Date.now() / 1000;
  }
}
