import type { Command } from "../../reflex/buffers.js";
import { createCdr } from "../cdr.js";
import type { RosHost } from "../hardware.js";
import type { ArmJoint } from "./arm-joint.js";
import { badController, type Controller, largestGap, type Rest, requireJoints } from "./controller.js";
import type { Parameters } from "./parameters.js";

/** One message covers at most this many of the usual periods, however long Pawl was held up before it. */
const PERIODS_AT_ONCE = 3;
const PERIOD_MEMORY = 0.9;
const FIRST_PERIOD_SECONDS = 0.02;

/** A forward command controller. It has no names, no interpolation and no timeout: each value goes to a motor as it is. */
export class PositionController implements Controller {
  readonly #cdr = createCdr([]);
  readonly #names: readonly string[];
  readonly #radPerS: number;
  readonly #wanted: Float64Array;
  readonly #written: Float64Array;
  readonly #values: Float64Array;
  /** For each of the controller's joints, its place in `#names`. */
  #order: readonly number[] = [];
  #writtenAt = 0;
  #period = FIRST_PERIOD_SECONDS;

  constructor(
    private readonly host: RosHost,
    private readonly armJoint: ArmJoint | undefined,
  ) {
    const { reflex, settings } = host;
    const { limits, ros } = settings;
    this.#names = armJoint ? [...reflex.jointNames, armJoint.name] : reflex.jointNames;
    this.#radPerS = limits.jointVelocityRadPerS * limits.speedScale * ros.arm.positionSpeedScale;
    this.#wanted = new Float64Array(reflex.jointNames.length);
    this.#written = new Float64Array(reflex.jointNames.length);
    this.#values = new Float64Array(this.#names.length);
  }

  get behind(): boolean {
    return largestGap(this.#wanted, this.#written) > 0;
  }

  async check(parameters: Parameters): Promise<void> {
    const kind = await parameters.text("interface_name");
    if (kind !== "position") {
      throw badController(
        parameters,
        `${kind ? `commands ${kind}` : "has no interface_name"}, and the position output needs a position controller. ` +
          "Any other would keep its last velocity or effort if Pawl died. Activate a forward position controller.",
      );
    }
    const joints = await parameters.texts("joints");
    if (!joints) throw badController(parameters, "lists no joints, so their order is unknown. Check ros.arm.node.");
    requireJoints(parameters, joints, this.#names, true);
    this.#order = joints.map((name) => this.#names.indexOf(name));
  }

  take({ positions, restarted }: Command): void {
    this.#wanted.set(positions);
    if (restarted) this.#written.set(positions);
  }

  stand({ joints }: Rest): void {
    this.#wanted.set(joints);
    this.#written.set(joints);
  }

  write(bytes: Buffer): number {
    const grip = this.armJoint?.position;
    if (this.#order.length === 0 || (this.armJoint && grip === undefined)) return 0;
    this.#approach();
    for (let index = 0; index < this.#order.length; index++) {
      this.#values[index] = this.#written[this.#order[index] as number] ?? (grip as number);
    }
    return this.#cdr.writeValues(bytes, this.#values);
  }

  /** While Pawl is held up, the command goes on along its tail and the controller does not. That must be no step. */
  #approach(): void {
    const [wanted, written] = [this.#wanted, this.#written];
    const now = this.host.clock.now();
    const seconds = Math.min(now - this.#writtenAt, PERIODS_AT_ONCE * this.#period);
    if (seconds > 0) this.#period = PERIOD_MEMORY * this.#period + (1 - PERIOD_MEMORY) * seconds;
    this.#writtenAt = now;
    const left = 1 - (this.#radPerS * Math.max(seconds, 0)) / Math.max(largestGap(wanted, written), 1e-12);
    for (let joint = 0; joint < wanted.length; joint++) {
      const goal = wanted[joint] as number;
      written[joint] = left > 0 ? goal + left * ((written[joint] as number) - goal) : goal;
    }
  }
}
