/** Work outside the cell's time. A simulated clock gives each kind its own seeded latency. */
export type JobKind = "policy" | "pixels" | "chat" | "vision" | "script";

/** The cell's time: seconds, monotonic. A simulator's may run far slower or faster than the wall's. */
export interface Clock {
  now(): number;
  /** Calls back once, and returns the function that cancels it. */
  after(seconds: number, callback: () => void): () => void;
  /**
   * Every promise that waits on a socket or a worker must pass through here. The embedded clock stands still
   * until it settles and then delivers it after a seeded latency, so that load cannot change an episode. A
   * `chat`, `vision` or `script` job must settle by itself: that clock waits for it without a limit.
   */
  job<T>(kind: JobKind, work: Promise<T>): Promise<T>;
}

/** The wall's time, for work that has no cell. */
export const NO_CELL: Clock = {
  now: () => performance.now() / 1000,
  after(seconds, callback) {
    const timer = setTimeout(callback, 1000 * seconds);
    return () => clearTimeout(timer);
  },
  job: (_kind, work) => work,
};

export function sleep(clock: Clock, seconds: number): Promise<void> {
  return new Promise((resolve) => clock.after(seconds, resolve));
}

/** Rejects with `late()` if `work` is still pending after `seconds` of the cell's time. */
export function withDeadline<T>(clock: Clock, seconds: number, work: Promise<T>, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(seconds, () => reject(late()));
    work.then(resolve, reject).finally(cancel);
  });
}
