import type { Turnstile } from "../../core/chat.js";

/** Calls that must wait go in the order in which they came. */
export class Slots implements Turnstile {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free -= 1;
    else await this.#turn(signal);
    try {
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free += 1;
    }
  }

  #turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(leave);
        signal.removeEventListener("abort", leave);
        if (signal.aborted) reject(signal.reason);
        else resolve();
      };
      this.#waiting.add(leave);
      signal.addEventListener("abort", leave);
    });
  }
}

const shared = new Map<string, Slots>();

/** The same for each cell of this process that has this server and this cap. */
export function sharedSlots(url: string, count: number): Slots {
  const key = `${count} ${url}`;
  const slots = shared.get(key) ?? new Slots(count);
  shared.set(key, slots);
  return slots;
}
