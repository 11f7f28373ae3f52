import { setImmediate } from "node:timers/promises";
import type { JobKind } from "../../core/clock.js";
import { clamp } from "../../core/geometry.js";
import type { RosClock } from "../../robot/ros/wall-clock.js";

interface Timer {
  readonly due: number;
  readonly callback: () => void;
}

/** A stamp that is further from what the log times allow comes from a clock that was set. */
const SET_SECONDS = 0.25;
/** How much faster than the recorder's clock a simulator's may run. */
const FASTEST = 100;

/**
 * Seconds since the first joint sample, by the joints' own stamps, so that a slow simulator or a busy recorder changes
 * no speed. It stands still while a job is pending, so that load cannot change a verdict.
 */
export class BagClock implements RosClock {
  readonly knowsRobotTime = true;
  /** The first joint sample's time in the bag. */
  startedAt: number | undefined;
  /** When the recorder took the message that is being delivered. */
  loggedAt = 0;
  /** Soonest first. */
  readonly #timers: Timer[] = [];
  readonly #pending = new Set<Promise<unknown>>();
  #origin = 0;
  #now = 0;
  #jointsLoggedAt = 0;

  /** @param byLog takes log times in place of all stamps. */
  constructor(
    private readonly byLog: boolean,
    private readonly onSet: (bySeconds: number) => void,
  ) {}

  now(): number {
    return this.#now;
  }

  /** By the recorder's clock. */
  get jointsSilentSeconds(): number {
    return this.loggedAt - this.#jointsLoggedAt;
  }

  after(seconds: number, callback: () => void): () => void {
    // Stamps since 1970 are only good to a microsecond.
    const timer = { due: this.#now + Math.max(seconds - 1e-5, 1e-9), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  job<T>(_kind: JobKind, work: Promise<T>): Promise<T> {
    const done = (): boolean => this.#pending.delete(waiting);
    const waiting: Promise<unknown> = work.then(done, done);
    this.#pending.add(waiting);
    return work;
  }

  observe(stamp: number): void {
    const time = this.byLog || stamp === 0 ? this.loggedAt : stamp;
    if (this.startedAt === undefined) this.startedAt = this.#origin = time;
    const waited = Math.max(this.jointsSilentSeconds, 0);
    const ahead = time - this.#origin - this.#now;
    if (ahead < -SET_SECONDS || ahead > SET_SECONDS + FASTEST * waited) {
      this.#origin += ahead - clamp(waited, 0.001, 3600);
      this.onSet(ahead);
    }
    this.#jointsLoggedAt = this.loggedAt;
    this.#now = Math.max(this.#now, time - this.#origin);
  }

  fromStamp(stamp: number): number {
    if (this.startedAt === undefined || (stamp === 0 && !this.byLog)) return this.#now;
    return (this.byLog ? this.loggedAt : stamp) - this.#origin;
  }

  toStamp(time: number, since = 0): number {
    return time + (this.#origin - since);
  }

  /** For the time after the bag's end. */
  skip(seconds: number): void {
    this.#now += seconds;
  }

  /** Calls the timers that are due, and then lets all awaiting code run and every job finish. */
  async settle(): Promise<void> {
    while ((this.#timers[0]?.due ?? Infinity) <= this.#now) this.#timers.shift()?.callback();
    await setImmediate();
    while (this.#pending.size > 0) {
      await Promise.all(this.#pending);
      await setImmediate();
    }
  }
}
