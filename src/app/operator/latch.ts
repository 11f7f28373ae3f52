import type { Cell } from "../../core/cell.js";
import { sleep } from "../../core/clock.js";
import { Refusal } from "../../core/errors.js";
import type { Fault } from "../../core/faults.js";

/** The reflex's stop, counted from the moment that it is raised and not only once the reflex has read its queue. */
export class Latch {
  readonly #cell: Cell;
  #raised: Fault | undefined;
  /** The journal's, in its own words. */
  #restored: Fault | undefined;
  #onlyShutDown = false;

  constructor(cell: Cell, restored: Fault | undefined) {
    this.#cell = cell;
    cell.reflex.onEvent((event) => {
      if (event.type === "fault" && event.fault.response === "stop") this.#raised = undefined;
    });
    if (restored) this.raise("a stop was latched before the restart");
    this.#restored = restored;
  }

  get stop(): Fault | undefined {
    return this.#restored ?? this.#cell.reflex.stop() ?? this.#raised;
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

  /** Queues the clearing, and does not wait for it. */
  lift(): void {
    this.#cell.reflex.clearStop();
    this.#raised = undefined;
  }

  /**
   * Queues the clearing before it returns, so that any later stop lands after it. Rejects if one does, or if the
   * fault latches again.
   * @param toMove has the reflex check its signals, as it does before any motion.
   */
  async clear(toMove: boolean): Promise<void> {
    this.lift();
    if (toMove) this.#cell.reflex.renewLease();
    await this.served();
    this.#restored = undefined;
    if (this.stop) throw new Refusal("stopped", this.stop.message);
  }
}
