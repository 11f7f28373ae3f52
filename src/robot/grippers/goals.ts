import type { Gripper } from "../parts.js";
import type { Command } from "../reflex/buffers.js";
import type { RosHost } from "../ros/hardware.js";

/** Turns the opening in the reflex's commands into the gripper's goals. */
export class Goals {
  readonly #gripper: Gripper;
  #sent: number | undefined;

  constructor(gripper: Gripper, _host: RosHost) {
    this.#gripper = gripper;
  }

  /** After every step and tick. */
  follow({ send, openingMetres }: Command, sampled: boolean): void {
    if (send && openingMetres !== undefined && openingMetres !== this.#sent) this.#gripper.move(openingMetres);
    // While the arm is idle, someone else may move the fingers, so the same opening is news again.
    if (send || sampled) this.#sent = send ? openingMetres : undefined;
  }
}
