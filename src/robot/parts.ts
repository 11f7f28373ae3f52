// The pieces of a real cell that talk to hardware, whatever carries their messages.
import type { Clock } from "../core/clock.js";
import type { FaultCode } from "../core/faults.js";
import type { Command } from "./reflex/buffers.js";

/** What a part may ask of its cell. */
export interface PartHost {
  readonly clock: Pick<Clock, "now" | "after">;
  /** The reflex hears of it at its next turn. Each call is a fault of its own, so call it once for each cause. */
  raise(code: FaultCode, detail: string): void;
  warn(text: string): void;
}

export interface Part {
  /** Connects and checks the other side's settings. It moves nothing, and throws a `Refusal`. */
  start?(): Promise<void>;
  /** A line for each thing that it lacks now, with its config key and what to do. */
  missing(): string[];
  /** As a stop is cleared: makes the other side ready again. It moves nothing, and throws a `Refusal` if it cannot. */
  recover?(): Promise<void>;
  /** With the arm at rest. It keeps the grip. */
  close?(): void | Promise<void>;
}

/** Fills the reflex's sample, and has the cell step it. */
export interface Feed extends Part {
  /** Whether every declared signal beside the joints is recent. */
  readonly complete: boolean;
}

export interface ArmOutput extends Part {
  /** After every step and tick, whether or not `command.send` is set. It never waits. */
  send(command: Command): void;
  /** Throws a `Refusal` while something else can command the arm. */
  refuseRivals?(): void;
  /** Whether the robot's own safety state keeps it from obeying. Under a stop, its setpoint then follows the arm. */
  robotHalted?(halted: boolean): void;
}

export interface GripReading {
  /** On the cell's clock. */
  readonly observedAt: number;
  readonly openingMetres: number;
  /** The motor's load, from 0 to 1 of what it is allowed. */
  readonly effort?: number | undefined;
  /** The gripper's own word on whether something stops its fingers. Absent while they move, or if it has none. */
  readonly detected?: boolean | undefined;
}

export interface Gripper extends Part {
  /** What it knows by itself. Whatever it leaves out may come from the joint topic. */
  readonly reading: Partial<GripReading> | undefined;
  /** One goal. Zero closes with the gripper's force. It never waits, and the goal stands until the next. */
  move(openingMetres: number): void;
}

/** Something wrong in a cell file. */
export interface SettingProblem {
  readonly where: string;
  readonly message: string;
}
