import type { Verdict } from "./claims.js";
import type { Fault } from "./faults.js";
import type { Outcome } from "./progress.js";
import type { Inputs } from "./workflow.js";

export const ANSWERS = ["confirm", "reject", "retry"] as const;
export type Answer = (typeof ANSWERS)[number];

/** Shown beside every question. */
export const ANSWER_WARNING = "Stand clear: any answer moves the arm.";

export const ORDER_NAMES = ["task", "pause", "resume", "stop", "clear", "cancel", ...ANSWERS, "name"] as const;
export type OrderName = (typeof ORDER_NAMES)[number];

/** A box that a person drew on a camera's picture, in shares of its width and height from the top left. */
export interface Drawing {
  readonly kind: "object" | "place";
  readonly name: string;
  readonly camera: string;
  readonly box: { readonly left: number; readonly top: number; readonly right: number; readonly bottom: number };
}

/** What an operator can tell a cell to do. */
export type Order =
  /** With `until`, the task is not planned: it is done when that question's answer is yes. */
  | {
      readonly order: "task";
      readonly task: string;
      readonly until?: string | undefined;
      readonly workflow?: undefined;
    }
  /** A graph on the daemon's own disk runs in the place of a plan. A task then names what must hold at the end. */
  | {
      readonly order: "task";
      readonly workflow: string;
      readonly inputs?: Inputs | undefined;
      readonly task?: string | undefined;
      readonly until?: string | undefined;
    }
  /**
   * `pause` brakes and keeps the grip, and `stop` latches too. `resume` clears a latched stop and goes on with the
   * unfinished task. `clear` only unlatches, and `cancel` only gives the task up: neither moves anything.
   */
  | { readonly order: "pause" | "resume" | "stop" | "clear" | "cancel" }
  /** With `question`, an answer that comes too late for that question is refused. */
  | { readonly order: Answer; readonly question?: number | undefined }
  | ({ readonly order: "name" } & Drawing);

export interface OpenQuestion {
  /** Never used twice by one process. */
  readonly id: number;
  /** Why Pawl cannot go on by itself. */
  readonly why: string;
  /** What `confirm` affirms, such as "Is the red cube in the bin?". */
  readonly text: string;
}

export interface TaskStatus {
  readonly instruction: string;
  readonly pointer: number;
  readonly subgoals: readonly {
    readonly text: string;
    readonly effect: string;
    readonly verdicts: readonly Verdict[];
  }[];
  /** How its latest run ended; absent while it runs or is paused. */
  readonly outcome?: Outcome | undefined;
  readonly cause?: { readonly code: string; readonly message: string } | undefined;
  /** After a restart: where the journal left the pointer. `pointer` counts only what has been seen again since. */
  readonly journalPointer?: number | undefined;
  /** For a workflow: how many things are confirmed in their place, and whether the fingers may hold something. */
  readonly workflow?: { readonly name: string; readonly count: number; readonly holding: boolean } | undefined;
  /** The file of its latest run. */
  readonly recording?: string | undefined;
}

export interface CellStatus {
  /**
   * `checking`: after a restart, the earned effects are being looked at. The task is then offered as `paused`.
   * `planning`: a model is being asked for a new task's plan, and `task` is absent. A pause, a cancel or a stop ends that.
   */
  readonly state: "starting" | "idle" | "checking" | "planning" | "running" | "paused" | "needs_person" | "stopped";
  /** What tells this cell from another on the same computer. */
  readonly cell: string;
  /** The task in hand, or else the last one. */
  readonly task: TaskStatus | undefined;
  readonly question: OpenQuestion | undefined;
  /** The latched stop. */
  readonly stop: Fault | undefined;
  /** The orders that would be taken now. */
  readonly allowed: readonly OrderName[];
  readonly policy: string;
  readonly objects: readonly string[];
  readonly places: readonly string[];
}

/** A cell, as its operator meets it. */
export interface Controls {
  status(): CellStatus;
  /** Returns the function that unsubscribes. */
  onStatus(listener: (status: CellStatus) => void): () => void;
  /**
   * Resolves, with a sentence for the operator, once the order has taken hold; a task then runs on. Rejects with a
   * `Refusal`, having changed nothing. A stop is raised before this returns, and is never refused.
   * @param by who gave it, for the recording.
   */
  give(order: Order, by: string): Promise<string>;
}
