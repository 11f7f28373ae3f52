import type { Cell } from "../../core/cell.js";
import { sleep } from "../../core/clock.js";
import { Refusal } from "../../core/errors.js";
import type { Fault } from "../../core/faults.js";

/** A cell whose hardware must be made ready again before a stop is cleared. */
type Recoverable = Cell & { recover?(): Promise<void> };

/** The reflex's stop, counted from the moment that it is raised and not only once the reflex has read its queue. */
export class Latch {
  readonly #cell: Recoverable;
  #raised: Fault | undefined;
  /** The journal's, in its own words. */
  #restored: Fault | undefined;
  /** An emergency stop that came on top of another. */
  #graver: Fault | undefined;
  #onlyShutDown = false;
  #stops = 0;

  constructor(cell: Recoverable, restored: Fault | undefined) {
    this.#cell = cell;
    cell.reflex.onEvent((event) => {
      if (event.type !== "fault" || event.fault.response !== "stop") return;
      this.#raised = undefined;
      this.#stops += 1;
      if (event.fault.code !== "emergencyStop") return;
      this.#graver = event.fault;
      this.#onlyShutDown = false;
    });
    if (restored) this.raise("a stop was latched before the restart");
    this.#restored = restored;
  }

  get stop(): Fault | undefined {
    return this.#graver ?? this.#restored ?? this.#cell.reflex.stop() ?? this.#raised;
  }

  /** The stop that must outlive this process. */
  get lasting(): Fault | undefined {
    return this.#onlyShutDown ? undefined : this.stop;
  }

  /** Starts the braking at once. Not from inside one of the reflex's own events: there, `queue` it. */
  raise(detail: string): void {
    this.queue(detail);
    this.#cell.tick?.();
  }

  /** The reflex's next turn brakes. */
  queue(detail: string): void {
    this.#onlyShutDown = false;
    this.#stops += 1;
    // A reflex that is not stepped yet would let its queue overflow.
    if (this.#raised) return;
    const message = `Pawl was told to stop: ${detail}. Check the cell before it goes on.`;
    this.#raised = { code: "interrupted", response: "stop", message };
    this.#cell.reflex.raise("interrupted", detail);
  }

  shutDown(signal: string): void {
    const only = this.lasting === undefined;
    this.raise(signal);
    this.#onlyShutDown = only;
  }

  /** Resolves once the reflex has read its queue. The cell must have started. */
  async served(): Promise<void> {
    if (this.#cell.tick) this.#cell.tick();
    else await sleep(this.#cell.clock, 0);
  }

  /**
   * Makes the hardware ready again and queues the clearing. Rejects if the hardware is not ready, or if a stop comes
   * meanwhile. On a cell with nothing to recover, the clearing is queued before this returns.
   */
  async lift(): Promise<void> {
    const cell = this.#cell;
    if (cell.recover) {
      // A stop that is still in the reflex's queue is one that this clearing is about.
      cell.tick?.();
      const stops = this.#stops;
      await cell.recover();
      cell.tick?.();
      if (this.#stops !== stops)
        throw new Refusal("stopped", "Another stop has just come. Check the cell, then try again.");
    }
    cell.reflex.clearStop();
    this.#raised = undefined;
    this.#graver = undefined;
  }

  /**
   * Rejects if the hardware is not ready, if any stop comes after this call, or if the fault latches again.
   * @param toMove has the reflex check its signals, as it does before any motion.
   */
  async clear(toMove: boolean): Promise<void> {
    await this.lift();
    if (toMove) this.#cell.reflex.renewLease();
    await this.served();
    this.#restored = undefined;
    if (this.stop) throw new Refusal("stopped", this.stop.message);
  }
}
