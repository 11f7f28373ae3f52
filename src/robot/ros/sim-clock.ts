import type { JobKind } from "../../core/clock.js";
import { type RosClock, wallSeconds } from "./wall-clock.js";

interface Timer {
  readonly due: number;
  readonly callback: () => void;
}

/** A joint sample may overtake the /clock message of its own tick, but not by more than this. */
const OVERTAKE_SECONDS = 1;

/**
 * Follows /clock. If that stops or runs backwards, the trouble is reported and this clock carries on forwards, so that
 * every deadline still passes and the run ends.
 */
export class SimClock implements RosClock {
  /** Hears of work as it starts. */
  onJob: ((work: Promise<unknown>, kind: JobKind) => void) | undefined;
  readonly #timeoutSeconds: number;
  readonly #onTrouble: (detail: string) => void;
  readonly #wall: () => number;
  /** Soonest first. */
  #timers: Timer[] = [];
  #now = 0;
  /** The cell's time less the simulator's. Zero until there has been trouble. */
  #shift = 0;
  #last: { readonly stamp: number; readonly wall: number; readonly now: number } | undefined;
  #stalled = false;

  constructor(timeoutSeconds: number, onTrouble: (detail: string) => void, wall: () => number = wallSeconds) {
    this.#timeoutSeconds = timeoutSeconds;
    this.#onTrouble = onTrouble;
    this.#wall = wall;
  }

  get started(): boolean {
    return this.#last !== undefined;
  }

  get knowsRobotTime(): boolean {
    return this.started;
  }

  now(): number {
    return this.#now;
  }

  after(seconds: number, callback: () => void): () => void {
    const timer = { due: this.#now + seconds, callback };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  job<T>(kind: JobKind, work: Promise<T>): Promise<T> {
    this.onJob?.(work, kind);
    return work;
  }

  /** Takes a /clock message. */
  set(stamp: number): void {
    const last = this.#last?.stamp ?? Number.NEGATIVE_INFINITY;
    if (stamp === last) return;
    if (stamp < last) {
      this.#onTrouble(`/clock went back from ${last.toFixed(3)} s to ${stamp.toFixed(3)} s. Was the simulator reset?`);
    }
    if (stamp < last || this.#stalled) this.#shift = this.#now - stamp;
    this.#stalled = false;
    this.#last = { stamp, wall: this.#wall(), now: stamp + this.#shift };
    this.#advance(this.#last.now);
  }

  /** The watchdog. Call it often, from a wall-clock timer. */
  watch(): void {
    if (this.#last === undefined) return;
    const overdue = this.#wall() - this.#last.wall - this.#timeoutSeconds;
    if (overdue <= 0) return;
    if (!this.#stalled) {
      this.#stalled = true;
      this.#onTrouble(`/clock has stood still for ${this.#timeoutSeconds} s. Is the simulator paused or dead?`);
    }
    this.#advance(this.#last.now + overdue);
  }

  observe(stamp: number): void {
    if (this.#last && !this.#stalled && stamp - this.#last.stamp < OVERTAKE_SECONDS) this.#advance(stamp + this.#shift);
  }

  fromStamp(stamp: number): number {
    return stamp === 0 ? this.#now : stamp + this.#shift;
  }

  toStamp(time: number, since = 0): number {
    return time - since - this.#shift;
  }

  #advance(time: number): void {
    if (time <= this.#now) return;
    this.#now = time;
    // A timer set by one of these callbacks waits for the next advance, however short it is.
    for (const timer of this.#timers.filter(({ due }) => due <= time)) {
      if (this.#timers[0] !== timer) continue;
      this.#timers.shift();
      timer.callback();
    }
  }
}
