import { nextTick } from "node:process";
import { setImmediate, setTimeout as wallSleep } from "node:timers/promises";
import type { Clock, JobKind } from "../core/clock.js";
import { Random } from "../core/random.js";

export type Range = readonly [number, number];

export interface ClockSettings {
  readonly seed: number;
  readonly stepSeconds: number;
  readonly latencySeconds: Readonly<Record<JobKind, Range>>;
  /** How long, by the wall, time stands still for one job. */
  readonly hangSeconds: number;
  /** The most seconds that may pass in one of the wall's. */
  readonly speed?: number | undefined;
}

interface Timer {
  readonly dueAt: number;
  readonly callback: () => void;
}

/** Signals and sockets get a turn this often even when no job is pending. */
const STEPS_PER_TURN = 25;
/** A paced clock makes up no more lost time than this, so that a stall is not followed by a rush. */
const MAX_ARREARS_MS = 100;
/** A paced cell is watched: its pictures, its stop and its watchdog all need time to pass while a model thinks. */
const PACED_MODEL_MS = 500;

/** Simulated time. It runs as fast as it can or may, and stands still while a job is pending. */
export class SteppedClock implements Clock {
  readonly #settings: ClockSettings;
  readonly #latency: Record<JobKind, Random>;
  readonly #pending = new Set<Promise<void>>();
  /** Soonest first; equal times keep the order in which they were set. */
  readonly #timers: Timer[] = [];
  #steps = 0;
  #halted = false;
  /** Calls of a server for which time no longer stands still. */
  #overdue = 0;
  #turnDueMs = Number.NEGATIVE_INFINITY;

  constructor(settings: ClockSettings) {
    this.#settings = settings;
    this.#latency = {
      policy: new Random(settings.seed, "policy latency"),
      pixels: new Random(settings.seed, "pixels latency"),
      chat: new Random(settings.seed, "chat latency"),
      vision: new Random(settings.seed, "vision latency"),
      script: new Random(settings.seed, "script latency"),
    };
  }

  now(): number {
    return this.#steps * this.#settings.stepSeconds;
  }

  after(seconds: number, callback: () => void): () => void {
    const timer = { dueAt: this.now() + Math.max(seconds, this.#settings.stepSeconds) - 1e-9, callback };
    this.#timers.splice(this.#timers.findLastIndex(({ dueAt }) => dueAt <= timer.dueAt) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  /**
   * After `hangSeconds` time moves on, so that the caller's own deadline fires. Late work is still delivered.
   * A policy may only be warming up, so time keeps the wall's pace until it answers or its call is aborted.
   * The other kinds have deadlines by the wall, so only a paced clock gives up on them.
   */
  job<T>(kind: JobKind, work: Promise<T>): Promise<T> {
    return new Promise((resolve) => {
      // The place in the queue is taken now: the order in which jobs finish must not matter.
      const cancel = this.after(this.#latency[kind].between(...this.#settings.latencySeconds[kind]), () =>
        resolve(work),
      );
      const waiting = new Promise<void>((done) => {
        const giveUp = (): void => {
          cancel();
          finish();
          const pacing = kind === "pixels" ? 0 : 1;
          this.#overdue += pacing;
          const deliver = (): void => {
            this.#overdue -= pacing;
            this.after(0, () => resolve(work));
          };
          work.then(deliver, deliver);
        };
        const { hangSeconds, speed } = this.#settings;
        const patienceMs = kind === "policy" || kind === "pixels" ? hangSeconds * 1000 : speed && PACED_MODEL_MS;
        const hang = patienceMs === undefined ? undefined : setTimeout(giveUp, patienceMs);
        const finish = () => {
          clearTimeout(hang);
          this.#pending.delete(waiting);
          done();
        };
        work.then(finish, finish);
      });
      this.#pending.add(waiting);
    });
  }

  /** Calls `step` once for each step of time until `halt`. Rejects with whatever a step or a timer throws. */
  async run(step: (now: number) => void): Promise<void> {
    for (;;) {
      await this.#settle();
      if (this.#halted) return;
      this.#steps += 1;
      const now = this.now();
      step(now);
      while ((this.#timers[0]?.dueAt ?? Infinity) <= now) this.#timers.shift()?.callback();
    }
  }

  halt(): void {
    this.#halted = true;
  }

  #turn(): Promise<void> {
    const { stepSeconds, speed: most = Number.POSITIVE_INFINITY } = this.#settings;
    const speed = this.#overdue > 0 ? Math.min(1, most) : most;
    const now = performance.now();
    this.#turnDueMs = Math.max(this.#turnDueMs + (1000 * STEPS_PER_TURN * stepSeconds) / speed, now - MAX_ARREARS_MS);
    return this.#turnDueMs > now ? wallSleep(this.#turnDueMs - now) : setImmediate();
  }

  /** Lets all awaiting code run, and every job finish, before time moves. */
  async #settle(): Promise<void> {
    // A tick queued from a promise runs only once no promise is left to run, and costs no system call.
    await (this.#steps % STEPS_PER_TURN === 0 ? this.#turn() : new Promise((resolve) => nextTick(resolve)));
    while (this.#pending.size > 0) {
      await Promise.all(this.#pending);
      await setImmediate();
    }
  }
}
