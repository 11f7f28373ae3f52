import type { MoveOrder } from "./skills.js";

/** What the policy is told, and what ends its turn. A window is `replanEvery` rows, or a whole chunk if that is less. */
export interface Turn {
  readonly prompt: string;
  readonly maxWindows: number;
  /** Of the policy's own motion, which is its rows times its step. It is rounded up to whole windows. */
  readonly maxSeconds?: number | undefined;
  /** Without it, the preset's `stepsPerChunk`. */
  readonly replanEvery?: number | undefined;
  /** The arm stands still for this many of the policy's steps first. */
  readonly settleSteps: number;
  /** The fingers may hold something, whatever they feel, so settling leaves them closed. */
  readonly mayHold: boolean;
  readonly endsOnCycle: boolean;
  /** It ends once the fingers have felt something over a rise of this much. */
  readonly graspLiftMetres?: number | undefined;
  readonly question?: TurnQuestion | undefined;
}

export interface TurnQuestion {
  readonly everyWindows: number;
  /** From a picture taken after the call. It rejects if there is no answer. */
  ask(signal: AbortSignal): Promise<boolean>;
}

/** Why the turn ended, which says nothing of any effect. */
export interface TurnResult {
  readonly status: "gripper_cycle" | "grasp_sensed" | "completed_by_vlm" | "max_windows";
  readonly windows: number;
  readonly steps: number;
}

/** Lends the arm to the cell's policy. */
export interface Turns {
  /** Calls the policy once without moving; otherwise the first turn does. Rejects with a `FaultError`. */
  warmUp(prompt: string): Promise<void>;
  /**
   * Settles at rest, with the grip kept. It reads `order.epoch` afresh at each tick. Rejects with a `FaultError` if the
   * policy fails, and with a `WorkflowStop` on a latched stop.
   */
  take(turn: Turn, order: MoveOrder): Promise<TurnResult>;
}
