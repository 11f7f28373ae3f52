import type { Frame, PlacedCamera } from "../../core/frames.js";
import type { Vec3 } from "../../core/geometry.js";
import type { Command } from "../reflex/buffers.js";
import type { OutputSettings } from "../reflex/settings.js";

/** One reading of the arm, with each signal that the driver's `output` declares. */
export interface Reading {
  /** Radians, in the order of `jointNames`, as are `efforts`. */
  readonly positions: ArrayLike<number>;
  readonly efforts?: ArrayLike<number> | undefined;
  readonly openingMetres?: number | undefined;
  readonly forceNewtons?: Vec3 | undefined;
  /** On the cell's clock; without it, now. */
  readonly observedAt?: number | undefined;
}

/** Pawl's side of a driver. */
export interface DriverLink {
  readonly jointNames: readonly string[];
  /** The cell's clock: monotonic seconds. */
  now(): number;
  /** Steps the reflex. If the arm is to move, `send` is called before this returns. */
  sense(reading: Reading): void;
  /** Its pixels must not be changed afterwards. */
  see(frame: Frame): void;
  /** Latches a stop, as for a lost connection or the robot's own fault. */
  fail(cause: string): void;
}

/** An arm that is not behind ROS 2. Whatever it throws latches a stop. */
export interface Driver {
  /** How the arm is commanded and stops, and what it measures. */
  readonly output: OutputSettings;
  readonly cameras?: readonly PlacedCamera[] | undefined;
  /** Connects without moving anything, and from then on calls `link.sense` for each reading. */
  start(link: DriverLink): void | Promise<void>;
  /**
   * The only source of motion. It must not wait, and must copy what it keeps. With a `trajectory` output it passes the
   * whole tail on, so that the arm brakes by itself if no other command comes.
   */
  send(command: Command): void;
  /** Called with the arm at rest. It must keep the grip. */
  close(): void | Promise<void>;
}
