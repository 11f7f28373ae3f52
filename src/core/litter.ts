import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** What the work on one or two VGA frames leaves behind. */
const SWEEP_BYTES = 4_000_000;

/**
 * For a worker thread that goes through frames. Left alone, V8 lets 64 MB of dead buffers gather, and then makes a full
 * collection on every core. A young collection between two jobs costs next to nothing, since little is alive.
 */
export class Litter {
  readonly #collect: (options: { type: "minor" }) => void;
  #leastBytes = Number.POSITIVE_INFINITY;

  constructor() {
    setFlagsFromString("--expose-gc");
    this.#collect = runInNewContext("gc");
  }

  /** Call it between jobs. */
  sweep(): void {
    const bytes = getHeapStatistics().external_memory;
    this.#leastBytes = Math.min(this.#leastBytes, bytes);
    if (bytes < this.#leastBytes + SWEEP_BYTES) return;
    this.#collect({ type: "minor" });
    // The count falls only later.
    this.#leastBytes = bytes;
  }
}
