import type { Bus } from "../bus.js";

/** One value for each of the controller's joints. */
export interface Motion {
  readonly positions: readonly number[];
  readonly velocities: readonly number[];
}

/** A stand-in for one of ROS 2's arm controllers, which keeps that one's documented rules. */
export interface Controller {
  /** What the servos are told now. It is called for every step of the physics. */
  drive(): Motion;
}

export interface ControllerHost {
  readonly bus: Bus;
  /** The arm's, and then the gripper's if that is one more joint. */
  readonly joints: readonly string[];
  /** From one joint sample to the next. */
  readonly tickSeconds: number;
  /** In place of the controller's own parameters. */
  readonly parameters: Readonly<Record<string, unknown>>;
  now(): number;
  measured(): Motion;
  /** The real controller would only log this. */
  reject(why: string): void;
}

export const restingAt = (positions: readonly number[]): Motion => ({ positions, velocities: positions.map(() => 0) });

/** At constant speed, for `seconds`, and then still. */
export function ramp(from: readonly number[], to: readonly number[], seconds: number, elapsed: number): Motion {
  if (elapsed >= seconds - 1e-9) return restingAt(to);
  const velocities = to.map((end, i) => (end - (from[i] as number)) / seconds);
  return { positions: from.map((start, i) => start + elapsed * (velocities[i] as number)), velocities };
}
