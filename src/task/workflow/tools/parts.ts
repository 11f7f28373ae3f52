import type { AgentTurns } from "../../../core/agent.js";
import type { Chat } from "../../../core/chat.js";
import type { Clock } from "../../../core/clock.js";
import type { Eyes } from "../../../core/eyes.js";
import type { Finder, Grounding, Search } from "../../../core/grounding.js";
import type { Motions } from "../../../core/motions.js";
import type { Pixels } from "../../../core/pixels.js";
import type { Reflex } from "../../../core/reflex.js";
import type { MoveOrder, Mover } from "../../../core/skills.js";
import type { Turns } from "../../../core/turns.js";
import type { Vision } from "../../../core/vision.js";
import type { ToolCall } from "../../../core/workflow.js";

/** What a graph says that a motion is for. */
export interface Intent {
  readonly kind: "move" | "open" | "close" | "grasp" | "place" | "turn";
  readonly object?: string | undefined;
  /** Where a placement is to leave the object. */
  readonly goal?: { readonly kind: "in" | "on"; readonly target: string } | undefined;
}

/** The gate's side of a workflow. No tool moves the arm except inside `drive`. */
export interface Gate {
  /**
   * Gives the order, and leaves the arm braked. It throws to refuse, and may run `work` again after a pause, so
   * `work` starts from the measured state.
   */
  drive<T>(intent: Intent, call: ToolCall, work: (order: MoveOrder) => Promise<T>): Promise<T>;
  mayHold(): boolean;
  /** The policy's windows are spent, so the hand is wherever that left it. */
  ranOut?(): void;
  /** Hears each search. It may give the name by which the witnesses know what was found. */
  saw?(search: Search, grounding: Grounding): string | undefined | Promise<string | undefined>;
}

/** What the tools are built from. What a cell lacks is undefined. */
export interface ToolParts {
  readonly clock: Clock;
  readonly reflex: Pick<Reflex, "body" | "jointNames">;
  readonly gate: Gate;
  readonly eyes: Eyes;
  readonly pixels: Pixels;
  readonly vision: Pick<Vision, "detector" | "segmenter">;
  readonly finder: Finder;
  /** The names of the cell file's places. */
  readonly places: readonly string[];
  readonly motions: Motions;
  readonly fingers: Pick<Mover, "open" | "close">;
  readonly turns: Turns | undefined;
  readonly agent: AgentTurns;
  readonly chat: Chat | undefined;
  readonly homeJoints: readonly number[] | undefined;
  readonly maxOpeningMetres: number;
  readonly tableHeightMetres: number;
  /** How long a camera may be out, or its view blocked. */
  readonly patienceSeconds: number;
}
