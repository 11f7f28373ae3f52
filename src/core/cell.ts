import type { Clock } from "./clock.js";
import type { Camera, Frame } from "./frames.js";
import type { Reflex } from "./reflex.js";

/** One robot, its cameras and its table. It feeds the reflex and hands the reflex's commands, and no others, to the arm. */
export interface Cell {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly cameras: readonly Camera[];
  /** Returns the function that unsubscribes. */
  onFrame(listener: (frame: Frame) => void): () => void;
  /** Starts the clock and resolves once the reflex has a body. Moves nothing; throws a `Refusal` if a signal is missing. */
  start(): Promise<void>;
  /** Where time passes between steps: has the reflex read its queue now, and sends any braking. */
  tick?(): void;
  /** Where others can command the arm: throws a `Refusal` while one is there. */
  refuseRivals?(): void;
  /** Brakes, waits for the arm to be at rest and lets go of every resource. */
  close(): Promise<void>;
}
