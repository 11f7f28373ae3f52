import type { Body } from "../core/reflex.js";

/** Fingers that are closed, and not known to be empty. */
export interface KeptGrip {
  /** Absent where it is not measured. */
  readonly openingMetres?: number | undefined;
}

export const SAME_GRIP_METRES = 0.002;

/**
 * Carries a grip over a restart. A new reflex has closed nothing, and the opening alone does not show a thing that is
 * nearly as wide as the fingers open.
 */
export class FormerGrip {
  #former: KeptGrip | undefined;
  #present: KeptGrip | undefined;

  constructor(former: KeptGrip | undefined) {
    this.#former = former;
  }

  /** Whether the fingers may still be as the last process left them. */
  stands({ gripperCommand, openingMetres }: Body): boolean {
    const opened = openingMetres !== undefined && openingMetres > (this.#former?.openingMetres ?? 0) + SAME_GRIP_METRES;
    if (opened || gripperCommand === "closed") this.forget();
    return this.#former !== undefined;
  }

  forget(): void {
    this.#former = undefined;
  }

  /** What the next process must know. It does not follow the sensor's noise, so that the journal rests. */
  toKeep(body: Body | undefined): KeptGrip | undefined {
    if (body === undefined || this.stands(body)) return this.#former;
    const { gripperCommand, grip, openingMetres } = body;
    const moved = Math.abs((openingMetres ?? 0) - (this.#present?.openingMetres ?? 0)) > SAME_GRIP_METRES / 2;
    if (gripperCommand === "open" || grip === "empty") this.#present = undefined;
    else if (openingMetres === undefined) this.#present ??= {};
    else if (grip === "holding" && moved) this.#present = { openingMetres };
    return this.#present;
  }
}
