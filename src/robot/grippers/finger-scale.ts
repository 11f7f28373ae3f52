import { clamp } from "../../core/geometry.js";
import { stated } from "../ros/stated.js";
import type { FingerSettings } from "./settings.js";

/** Between the gripper joint's own units and the gap between the fingers, taken to be linear. */
export class FingerScale {
  readonly #closed: number;
  readonly #travel: number;
  readonly #maxOpeningMetres: number;

  constructor({ ros, gripper }: FingerSettings) {
    this.#closed = stated(ros.gripper.closedPosition, "ros.gripper.closedPosition");
    this.#travel = stated(ros.gripper.openPosition, "ros.gripper.openPosition") - this.#closed;
    this.#maxOpeningMetres = gripper.maxOpeningMetres;
  }

  openingAt(position: number): number {
    return clamp((position - this.#closed) / this.#travel, 0, 1) * this.#maxOpeningMetres;
  }

  positionFor(openingMetres: number): number {
    return this.#closed + clamp(openingMetres / this.#maxOpeningMetres, 0, 1) * this.#travel;
  }
}
