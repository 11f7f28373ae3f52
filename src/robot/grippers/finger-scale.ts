import { stated } from "../ros/stated.js";
import { Jaw } from "./jaw.js";
import type { FingerSettings } from "./settings.js";

/** Between the gripper joint's own units and the gap between the fingers. */
export class FingerScale {
  readonly #closed: number;
  readonly #travel: number;
  readonly #jaw: Jaw;

  constructor({ ros, gripper }: FingerSettings) {
    // Each of Franka's finger joints is half of the gap.
    const [closed, open] = ros.gripper.driver === "franka" ? [0, gripper.maxOpeningMetres / 2] : [];
    this.#closed = stated(ros.gripper.closedPosition ?? closed, "ros.gripper.closedPosition");
    this.#travel = stated(ros.gripper.openPosition ?? open, "ros.gripper.openPosition") - this.#closed;
    this.#jaw = new Jaw(gripper);
  }

  openingAt(position: number): number {
    return this.#jaw.openingAt((position - this.#closed) / this.#travel);
  }

  positionFor(openingMetres: number): number {
    return this.#closed + this.#jaw.shareFor(openingMetres) * this.#travel;
  }
}
