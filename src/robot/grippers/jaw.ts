import { clamp } from "../../core/geometry.js";
import type { ReflexSettings } from "../reflex/settings.js";

type JawSettings = Pick<ReflexSettings["gripper"], "maxOpeningMetres" | "jaw" | "swingRadians">;

/** Its pads ride on links that turn through 0.7929 rad, and lean 0.085 rad inwards when shut. */
const ROBOTIQ_2F85 = { from: -0.085, through: 0.7929 };

/** Between a share of the motor's travel, from 0 closed to 1 open, and the gap between the fingertips. */
export class Jaw {
  readonly #maxOpeningMetres: number;
  /** The gap goes with the sine of an angle that covers this arc. Without one, it is linear. */
  readonly #arc: { readonly from: number; readonly through: number } | undefined;

  constructor({ maxOpeningMetres, jaw, swingRadians }: JawSettings) {
    this.#maxOpeningMetres = maxOpeningMetres;
    // The gap of a hinged jaw is the chord of its swing.
    this.#arc = { linear: undefined, hinged: { from: 0, through: swingRadians / 2 }, robotiq2f85: ROBOTIQ_2F85 }[jaw];
  }

  openingAt(share: number): number {
    const travelled = clamp(share, 0, 1);
    return (this.#arc ? this.#rise(travelled) / this.#rise(1) : travelled) * this.#maxOpeningMetres;
  }

  shareFor(openingMetres: number): number {
    const gap = clamp(openingMetres / this.#maxOpeningMetres, 0, 1);
    if (this.#arc === undefined || gap === 0 || gap === 1) return gap;
    const { from, through } = this.#arc;
    return (Math.asin(Math.sin(from) + gap * this.#rise(1)) - from) / through;
  }

  #rise(share: number): number {
    const { from = 0, through = 0 } = this.#arc ?? {};
    return Math.sin(from + share * through) - Math.sin(from);
  }
}
