import { WIDE_OPEN_SHARE } from "../../core/reflex.js";

/** Above a sensor's noise, and above what a thing that settles in the fingers moves them by. */
const TRAVEL_SHARE = 0.06;

/** What the gripper was told: the bag's own commands, and until the first of those, what the fingers' travel implies. */
export class Fingers {
  /** Undefined until there has been a command, or a sign of one. */
  goalMetres: number | undefined;
  #told = false;
  #mistrusted = false;
  #closing: boolean | undefined;
  /** The narrowest since closing, or the widest since opening. */
  #extreme = 0;

  constructor(private readonly gripper: { readonly maxOpeningMetres: number; readonly emptyBelowMetres: number }) {}

  tell(openingMetres: number): void {
    if (this.#mistrusted) return;
    this.#told = true;
    this.goalMetres = openingMetres;
  }

  /** The commands are in other units than the fingers, so none of them counts from here on. */
  mistrust(): void {
    if (this.#told) this.#closing = undefined;
    this.#mistrusted = true;
    this.#told = false;
  }

  feel(opening: number | undefined): void {
    if (this.#told || opening === undefined) return;
    const { maxOpeningMetres: widest, emptyBelowMetres } = this.gripper;
    if (this.#closing === undefined) {
      // A bag may begin with the thing in the hand. Fingers that begin shut have tried no grasp.
      this.#closing = opening < WIDE_OPEN_SHARE * widest;
      this.#extreme = opening;
      if (this.#closing && opening > emptyBelowMetres) this.goalMetres = 0;
    }
    this.#extreme = this.#closing ? Math.min(this.#extreme, opening) : Math.max(this.#extreme, opening);
    if (Math.abs(opening - this.#extreme) <= TRAVEL_SHARE * widest) return;
    this.#closing = !this.#closing;
    this.#extreme = opening;
    // Fingers may let go without opening fully, so no more is asked of them than they have done.
    this.goalMetres = this.#closing ? 0 : Math.max(opening, widest / 2);
  }
}
