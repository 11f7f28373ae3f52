import type { Effect, Subgoal } from "./effects.js";
import type { FaultCode } from "./faults.js";
import type { Pose } from "./geometry.js";
import type { Trigger } from "./reflex.js";

export const SKILL_NAMES = ["policy", "steered", "geometric", "agent-goal", "agent-chunk"] as const;
export type SkillName = (typeof SKILL_NAMES)[number];

export const needsPolicy = (skill: SkillName): boolean => skill === "policy" || skill === "steered";

/** What the pointer's subgoal is to bring about, and the one after it. */
export interface Assignment {
  readonly effect: Effect;
  readonly next: Effect | undefined;
  /** The subgoal's words. */
  readonly text?: string | undefined;
  /** The skill's own retries are spent, and the agent is to have this try. */
  readonly relieved?: boolean | undefined;
}

export const OBSTACLE_CODES = [
  "notFound",
  "cannotLocate",
  "cannotMove",
  "saysDone",
  "sceneChanges",
  "modelBudgetSpent",
] as const;

/** Why a skill cannot go on with this try. It is no fault: recovery may try again. */
export class Obstacle extends Error {
  override readonly name = "Obstacle";

  constructor(
    readonly code: (typeof OBSTACLE_CODES)[number],
    message: string,
  ) {
    super(message);
  }
}

/** Something that moves the arm for a subgoal. It has no way to say that it succeeded. */
export interface Skill {
  readonly label: string;
  /** `task` for a skill that knows only the whole instruction. */
  readonly prompting: "subgoal" | "task";
  readonly startJoints: readonly number[] | undefined;
  /** `waiting` while a camera is out or an answer is slow. */
  readonly state: "idle" | "running" | "waiting" | "failed";
  /** The fault that made it give up. */
  readonly failure: FaultCode | undefined;
  /** For a skill that stands still to think, so that it is never taken to be stuck: its time for one try. */
  readonly deliberate?: { readonly trySeconds: number } | undefined;
  /** Set until it is halted. */
  readonly obstacle?: Obstacle | undefined;
  /** Why it could never do these, with the next step. It is asked before the arm moves. */
  lacks?(subgoals: readonly Subgoal[], judged: boolean): string | undefined;
  /** Gets ready without moving, and resolves when ready or failed. */
  warmUp(prompt: string): Promise<void>;
  /** Comes before `run`, for a skill that needs more than words. */
  assign?(assignment: Assignment): void;
  /** Starts, or goes on under this prompt and epoch. Queued actions are cleared only if the prompt changes. */
  run(prompt: string, epoch: number): void;
  /** Stops sending actions and forgets what it was doing. */
  halt(): void;
  /** What it has to tell a person, such as that it changed how it works. Returns the function that unsubscribes. */
  onNote?(listener: (text: string) => void): () => void;
}

export interface MoveOrder {
  readonly epoch: number;
  /** Once aborted, the move sends nothing more; whoever aborts it stops the arm. */
  readonly signal?: AbortSignal;
  /** Any of these brakes the move short of its end. */
  readonly stopOn?: readonly Trigger[];
}

/** Plain guarded moves, for recovery. Each resolves at rest with whether it arrived, and keeps the grip. */
export interface Mover {
  toPose(pose: Pose, order: MoveOrder): Promise<boolean>;
  toJoints(joints: readonly number[], order: MoveOrder): Promise<boolean>;
  /** These two change the grip, and leave the arm where it is. */
  open(order: MoveOrder): Promise<boolean>;
  close(order: MoveOrder): Promise<boolean>;
}
