import type { Clock, JobKind } from "../../core/clock.js";
import { clamp } from "../../core/geometry.js";

/** The cell's clock, and its relation to the stamps in ROS headers. */
export interface RosClock extends Clock {
  /** Learns from the stamp of a joint sample that has just arrived. */
  observe(stamp: number): void;
  /** A stamp on the cell's clock. It may lie in the future if its sender's clock is ahead of the arm's. */
  fromStamp(stamp: number): number;
  /** The robot's time, less `since`. Giving the whole seconds as `since` keeps the rest exact. */
  toStamp(time: number, since?: number): number;
  /** False while the joint topic has no stamps, or its clock seems to have been set back. */
  readonly knowsRobotTime: boolean;
}

export const wallSeconds = (): number => performance.now() / 1000;

/** Twice the fastest that NTP slews a clock. */
const DRIFT = 1e-3;
/** A change of delay up to this is jitter. */
const JITTER_SECONDS = 0.02;
/** How long stamps must stay behind before their clock counts as set back, and how near two early ones must come. */
const CONFIRM_SECONDS = 0.5;
/** A clock may have been set unseen in a silence this long. */
const SILENCE_SECONDS = 1;
/** The time constant with which outgoing stamps follow the offset. */
const SMOOTHING_SECONDS = 2;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Monotonic time. The offset to the arm's stamps is the least delay seen, allowed to creep up only as fast as clocks
 * drift, so a backlog or a frozen stamp shows as age and is not absorbed. A clock that was set is told from those by
 * stamps that go back, or resume after a silence, and then keep pace.
 */
export class WallClock implements RosClock {
  #offset = Number.POSITIVE_INFINITY;
  #lastStamp = 0;
  #lastArrival = 0;
  #earlyAt = Number.NEGATIVE_INFINITY;
  /** The unbroken run of late stamps that may be a clock set back. */
  #doubt: { readonly since: number; leastDelay: number; samples: number } | undefined;
  /** The outgoing offset is their sum; apart, the small one keeps its precision. */
  #outgoing = Number.POSITIVE_INFINITY;
  #trim = 0;

  constructor(readonly now: () => number = wallSeconds) {}

  after(seconds: number, callback: () => void): () => void {
    const timer = setTimeout(callback, Math.min(Math.ceil(seconds * 1000), LONGEST_TIMEOUT_MS));
    return () => clearTimeout(timer);
  }

  job<T>(_kind: JobKind, work: Promise<T>): Promise<T> {
    return work;
  }

  get knowsRobotTime(): boolean {
    // One late stamp is only a slower publisher's.
    return this.#lastStamp !== 0 && (this.#doubt?.samples ?? 0) < 2;
  }

  observe(stamp: number): void {
    if (stamp === 0) return;
    const now = this.now();
    const delay = now - stamp;
    if (this.#lastStamp !== 0 && delay < this.#offset - JITTER_SECONDS) {
      const alone = now - this.#earlyAt > CONFIRM_SECONDS;
      this.#earlyAt = now;
      if (alone) return;
    }
    const elapsed = now - this.#lastArrival;
    this.#offset = Math.min(delay, this.#offset + DRIFT * elapsed);
    this.#weighDoubt(delay, now, stamp < this.#lastStamp || elapsed > SILENCE_SECONDS);
    this.#smooth(elapsed);
    this.#lastStamp = stamp;
    this.#lastArrival = now;
  }

  #weighDoubt(delay: number, now: number, mayBeSet: boolean): void {
    if (delay <= this.#offset + JITTER_SECONDS) this.#doubt = undefined;
    else if (mayBeSet && (this.#doubt === undefined || delay > this.#doubt.leastDelay + JITTER_SECONDS)) {
      this.#doubt = { since: now, leastDelay: delay, samples: 0 };
    }
    const doubt = this.#doubt;
    if (doubt === undefined) return;
    doubt.samples++;
    doubt.leastDelay = Math.min(doubt.leastDelay, delay);
    if (now - doubt.since < CONFIRM_SECONDS || delay > doubt.leastDelay + JITTER_SECONDS) return;
    this.#offset = doubt.leastDelay;
    this.#doubt = undefined;
  }

  /** The offset moves in steps, and a controller would turn each into a step of position. */
  #smooth(elapsed: number): void {
    const gap = this.#offset - this.#outgoing - this.#trim;
    if (Math.abs(gap) > JITTER_SECONDS) {
      this.#outgoing = this.#offset;
      this.#trim = 0;
    } else {
      this.#trim += clamp(gap / SMOOTHING_SECONDS, -DRIFT, DRIFT) * Math.min(elapsed, SMOOTHING_SECONDS);
    }
  }

  /** A message with no stamp counts from its arrival. */
  fromStamp(stamp: number): number {
    return stamp === 0 ? this.now() : stamp + this.#knownOffset();
  }

  toStamp(time: number, since = 0): number {
    const offset = Number.isFinite(this.#outgoing) ? this.#outgoing : this.#knownOffset();
    return time - (offset + since) - this.#trim;
  }

  /** Until the arm has stamped a sample, stamps are taken to be this computer's system time. */
  #knownOffset(): number {
    return Number.isFinite(this.#offset) ? this.#offset : this.now() - Date.now() / 1000;
  }
}
