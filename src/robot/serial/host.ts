import type { FaultCode } from "../../core/faults.js";
import type { Reflex } from "../../core/reflex.js";
import type { PartHost } from "../parts.js";

export interface SerialHost extends Omit<PartHost, "clock"> {
  readonly clock: Pick<PartHost["clock"], "now">;
  readonly reflex: Pick<Reflex, "body" | "stop">;
}

/** Latches a stop for each new trouble, and again if that stop is cleared while the trouble lasts. */
export class Alarm {
  #raised: string | undefined;
  #latched = false;

  constructor(
    private readonly code: FaultCode,
    private readonly host: SerialHost,
  ) {}

  /** Whether a stop is latched, or this alarm's is on its way. */
  get stopped(): boolean {
    return this.#raised !== undefined || this.host.reflex.stop() !== undefined;
  }

  follow(trouble: string | undefined): void {
    const { reflex } = this.host;
    const cleared = this.#latched && reflex.stop() === undefined;
    this.#latched = reflex.stop() !== undefined;
    // Until the reflex is stepped, trouble is a reason not to start.
    if (trouble === undefined || reflex.body() === undefined) this.#raised = undefined;
    else if (trouble !== this.#raised || cleared) {
      this.#raised = trouble;
      this.host.raise(this.code, trouble);
    }
  }
}
