import type { Gripper } from "../parts.js";
import type { Command } from "../reflex/buffers.js";
import type { RosHost } from "../ros/hardware.js";

/** A gripper with work between its goals. */
export interface TurnedGripper extends Gripper {
  /** After every step and tick. `sending` is false while the reflex is idle or stopped. It never waits. */
  turn?(sending: boolean): void;
}

/** Hands the gripper each new opening in the reflex's commands. The reflex has already taken the chatter out. */
export class Goals {
  readonly #gripper: TurnedGripper;
  readonly #reflex: Pick<RosHost["reflex"], "stop">;
  #sent: number | undefined;
  #sending = false;

  constructor(gripper: TurnedGripper, { reflex }: Pick<RosHost, "reflex">) {
    this.#gripper = gripper;
    this.#reflex = reflex;
  }

  /** After every step and tick. */
  follow({ send, openingMetres }: Command, sampled: boolean): void {
    if (send && openingMetres !== undefined && openingMetres !== this.#sent) this.#gripper.move(openingMetres);
    if (send || sampled) {
      // While the arm is idle, someone else may move the fingers, so the same opening is news again.
      this.#sent = send ? openingMetres : undefined;
      this.#sending = send;
    }
    this.#gripper.turn?.(this.#sending && this.#reflex.stop() === undefined);
  }
}
