import type { Link } from "./link.js";

/** One reading of a motor. Positions are in its own units. */
export interface MotorState {
  /** Its torque is on. */
  readonly powered: boolean;
  readonly position: number;
  /** The goal that it has. */
  readonly goal: number;
  /** From 0 to 1 of what it is allowed. */
  readonly effort: number;
  readonly celsius?: number | undefined;
  /** Completes "the gripper …" or "servo 2 …", with what to do and no full stop. */
  readonly fault?: string | undefined;
  /** All that is wrong is that it has not been activated since its power came on. */
  readonly asleep?: boolean;
  /** From a gripper that judges it itself: whether something stopped the fingers, or that they still move. */
  readonly contact?: boolean | "moving";
}

/** Between a device's positions and the gap between its fingers. */
export interface Scale {
  openingAt(position: number): number;
  positionFor(openingMetres: number): number;
}

/** What differs from one make of gripper to the next. Each call may throw a `Refusal`. */
export interface FingerDevice {
  /** Unknown for a servo whose range nobody has stated. */
  readonly scale: Scale | undefined;
  /** On each new link. It only reads. */
  connect(link: Link): Promise<void>;
  read(link: Link): Promise<MotorState>;
  /** Caps the force, sets the goal and turns the torque on, in an order that never runs to an older goal. */
  go(link: Link, position: number, from: MotorState): Promise<void>;
  /** Clears a fault that needs no motion to clear. */
  revive?(link: Link, from: MotorState): Promise<void>;
  /** For a make that must sweep its fingers before it works. Only `pawl gripper` may call it. */
  activate?(link: Link): Promise<void>;
}
