// The replaceable parts of an agent: a language model that moves the arm. docs/agents.md describes each.
import type { GenericSchema, ObjectEntries } from "valibot";
import type { ChatReply, ChatRequest, Tokens } from "./chat.js";
import type { Eyes } from "./eyes.js";
import type { Intrinsics } from "./frames.js";
import type { Box, Pose } from "./geometry.js";
import type { ArmModel } from "./motions.js";
import type { ProgressListener } from "./progress.js";
import type { Body } from "./reflex.js";
import type { MoveOrder, Mover } from "./skills.js";

export const MODALITIES = ["image", "state", "image_state"] as const;
export const AGENT_MODES = ["goal", "chunk"] as const;
export type AgentMode = (typeof AGENT_MODES)[number];
export const REPLY_USES = ["accepted", "invalid", "stale", "none"] as const;

/** Where the tool or the joints are to go, and what the fingers are to do once they are there. */
export type Goal = ({ readonly tool: Pose } | { readonly joints: readonly number[] }) & {
  readonly gripper: "open" | "closed";
};

/** A camera as the model gets it: the size and the intrinsics are those of the picture that is sent. */
export interface AgentCamera {
  readonly name: string;
  readonly mount: "scene" | "wrist";
  readonly width: number;
  readonly height: number;
  readonly intrinsics: Intrinsics | undefined;
  /** The optical frame: in the base frame, or for a wrist camera in the tool's. */
  readonly pose: Pose | undefined;
}

/** What the cell file says, and the cell's senses and guarded moves. */
export interface AgentCell {
  readonly arm: Pick<ArmModel, "ranges" | "toolAt">;
  readonly workspace: Box & { readonly tableHeightMetres: number; readonly keepOut: Readonly<Record<string, Box>> };
  readonly maxOpeningMetres: number;
  /** How far the fingertips reach past the tool. */
  readonly toolRadiusMetres: number;
  /** The tool's axis along which the fingers open. */
  readonly fingerAxis: "x" | "y";
  readonly startJoints: readonly number[] | undefined;
  readonly eyes: Pick<Eyes, "cameras" | "look">;
  readonly moves: Mover;
  /** Those that the model is shown, once each has sent a frame. */
  cameras(): readonly AgentCamera[];
  body(): Body;
  /** Pass any wait of your own for a server or a worker through here, so that a simulator's clock waits too. */
  wait<T>(work: Promise<T>): Promise<T>;
}

/** How a command's `values` are laid out: a pose or the joints, and then the gripper. */
export interface CommandLayout {
  readonly space: "pose" | "joints";
  /** The frame that a pose is of, in the tool's frame, and what the model is to call it. */
  readonly frame: Pose;
  readonly frameName: string;
  readonly quaternion: "xyzw" | "wxyz";
  readonly gripper: { readonly open: number; readonly closed: number };
}

export interface Embodiment {
  readonly layout: CommandLayout;
  /** The schema of one command. */
  readonly fields: ObjectEntries;
  /** The system prompt, less what the strategy adds. */
  prompt(): string;
}

export interface AgentPicture {
  readonly camera: string;
  readonly width: number;
  readonly height: number;
  readonly jpeg: Uint8Array;
}

export interface Observation {
  readonly pictures: readonly AgentPicture[];
  /** Plain JSON. */
  readonly state: Readonly<Record<string, unknown>>;
}

export interface ObservationAdapter {
  /** Called with the arm at rest. */
  observe(signal: AbortSignal): Promise<Observation>;
}

export interface Backend {
  readonly label: string;
  /** Never rejects. Without `tokens`, Pawl estimates them for the budget. */
  ask<T>(request: ChatRequest<T>, signal: AbortSignal): Promise<ChatReply<T> & { readonly tokens?: Tokens }>;
}

export interface ActionAdapter {
  /** Text says what is wrong with the command, and goes back to the model. */
  decode(command: Readonly<Record<string, unknown>>): Goal | string;
}

/** To have arrived says nothing of any effect. */
export interface Travel {
  readonly outcome: "reached" | "blocked" | "timeout";
  /** How many of the goals were reached. */
  readonly reached: number;
  readonly why?: string | undefined;
}

export interface MotionGenerator {
  /** Why the arm could not go to these in turn. Moves nothing. */
  problem(goals: readonly Goal[]): Promise<string | undefined>;
  /** Resolves with the arm at rest, or at once when the order's signal is aborted. */
  drive(goals: readonly Goal[], order: MoveOrder): Promise<Travel>;
}

export interface Question<T> {
  /** Names the schema to the server. */
  readonly name: string;
  /** Added to the system prompt. */
  readonly instructions: string;
  readonly schema: GenericSchema<unknown, T>;
  /** What a reply of just one of these lower-case words stands for. */
  readonly words?: Readonly<Record<string, T>> | undefined;
  /** Plain JSON that is sent with the observation. */
  readonly context?: Readonly<Record<string, unknown>> | undefined;
  /** The commands in a reply, if any. Text says what is wrong with it, and goes back to the model. */
  commandsIn(reply: T): readonly Readonly<Record<string, unknown>>[] | string;
}

export interface AgentTurn {
  readonly subgoal: string;
  /** The embodiment's schema of one command. */
  readonly fields: ObjectEntries;
  /** What came of the last decision, unless Pawl has had the arm since. */
  readonly previous: Travel | undefined;
  readonly signal: AbortSignal;
  /** Observes and asks until the reply is valid, reachable and about the scene as it still is. Moves nothing. */
  ask<T>(question: Question<T>): Promise<{ readonly reply: T; readonly goals: readonly Goal[] }>;
}

export interface Strategy {
  /** `done` only makes Pawl look. */
  decide(turn: AgentTurn): Promise<readonly Goal[] | "done">;
  /** A task begins. */
  reset?(): void;
}

export interface AgentParts {
  readonly embodiment: Embodiment;
  readonly observation: ObservationAdapter;
  readonly backend: Backend;
  readonly actions: ActionAdapter;
  readonly motion: MotionGenerator;
  readonly strategy: Strategy;
}

/** What the supervisor tells an agent. */
export interface Briefing {
  begin(instruction: string): void;
  /** A person has answered, so the budgets are whole again. */
  renew(): void;
  readonly hear: ProgressListener;
}

/** Lends the arm to the agent, for a workflow. */
export interface AgentTurns {
  /** Why this cell cannot ask it, with the next step. */
  lacks(): string | undefined;
  /** Rejects with an `Obstacle` or a `FaultError`. Why it ended says nothing of any effect. */
  take(
    turn: { readonly prompt: string; readonly mode: AgentMode; readonly maxSteps: number },
    order: MoveOrder,
  ): Promise<{ readonly status: "says_done" | "max_steps"; readonly steps: number }>;
}
