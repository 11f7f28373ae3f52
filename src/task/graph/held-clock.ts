import type { Clock, JobKind } from "../../core/clock.js";

interface Timer {
  /** On the cell's clock, had there been no further hold. */
  dueAt: number;
  readonly callback: () => void;
  cancel(): void;
}

/** The cell's clock, with timers that stand still while it is held: a pause must use up no timeout. */
export class HeldClock implements Clock {
  readonly #timers = new Set<Timer>();
  #heldAt: number | undefined;

  constructor(private readonly clock: Clock) {}

  now(): number {
    return this.clock.now();
  }

  job<T>(kind: JobKind, work: Promise<T>): Promise<T> {
    return this.clock.job(kind, work);
  }

  after(seconds: number, callback: () => void): () => void {
    const timer = { dueAt: (this.#heldAt ?? this.now()) + seconds, callback, cancel: (): void => {} };
    this.#timers.add(timer);
    if (this.#heldAt === undefined) this.#arm(timer, seconds);
    return () => {
      timer.cancel();
      this.#timers.delete(timer);
    };
  }

  hold(): void {
    this.#heldAt ??= this.now();
    for (const timer of this.#timers) timer.cancel();
  }

  release(): void {
    const heldAt = this.#heldAt;
    if (heldAt === undefined) return;
    this.#heldAt = undefined;
    for (const timer of this.#timers) {
      const left = Math.max(0, timer.dueAt - heldAt);
      timer.dueAt = this.now() + left;
      this.#arm(timer, left);
    }
  }

  #arm(timer: Timer, seconds: number): void {
    timer.cancel = this.clock.after(seconds, () => {
      this.#timers.delete(timer);
      timer.callback();
    });
  }
}
