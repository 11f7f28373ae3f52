import type { Gripper } from "../../parts.js";

/** A gripper that is one more joint in the arm's own command. */
export interface ArmJoint {
  readonly name: string;
  /** In the joint's own units. Every message repeats it, so it is what keeps the grip. Undefined until it is known. */
  readonly position: number | undefined;
}

export const armJointOf = (gripper: Gripper & { readonly armJoint?: ArmJoint }): ArmJoint | undefined =>
  gripper.armJoint;

/** Takes that joint to each goal at a steady speed, because a trajectory controller would make a step of it. */
export class JointRamp {
  #from = Number.NaN;
  #goal = Number.NaN;
  #startAt = 0;

  constructor(private readonly perSecond: number) {}

  get endsAt(): number {
    return this.#startAt + Math.abs(this.#goal - this.#from) / this.perSecond;
  }

  /** A hand may have moved the joint, so the next goal is taken as it is. */
  forget(): void {
    this.#goal = Number.NaN;
  }

  aim(goal: number, now: number): void {
    if (goal === this.#goal) return;
    this.#from = Number.isNaN(this.#goal) ? goal : this.at(now);
    this.#goal = goal;
    this.#startAt = now;
  }

  at(time: number): number {
    if (time >= this.endsAt) return this.#goal;
    return this.#from + Math.sign(this.#goal - this.#from) * this.perSecond * Math.max(time - this.#startAt, 0);
  }
}
