import type { Claim, Ruling, Speaker } from "./claims.js";
import type { Effect, EffectKind } from "./effects.js";
import type { Fault, FaultCode } from "./faults.js";
import type { Pose, Vec3 } from "./geometry.js";

/**
 * What the fingers say: `open` once told to open and clear of what they held, `moving` on the way either way,
 * `holding` when told to close and still short of closed, `empty` when closed on nothing, and `unknown` when told to
 * close with no opening signal.
 */
export type Grip = "open" | "moving" | "holding" | "empty" | "unknown";

/** Fingers at this share of their widest count as fully open. */
export const WIDE_OPEN_SHARE = 0.9;

/** The measured arm at one moment. */
export interface Body {
  readonly observedAt: number;
  readonly joints: readonly number[];
  /** The point between the fingertips; its z axis points out of the hand. */
  readonly tool: Pose;
  readonly openingMetres: number | undefined;
  readonly gripperCommand: "open" | "closed";
  readonly grip: Grip;
  /** Filtered outside force on the tool, along the base's axes, from the wrench or else from joint effort. */
  readonly forceNewtons: Vec3 | undefined;
  /** No row of a chunk is still to come, and the command has come to rest. */
  readonly atRest: boolean;
}

export const MAX_CHUNK_ROWS = 128;

export interface ChunkRow {
  /**
   * Joint: one value a joint. Cartesian and absolute: x, y, z, then the quaternion's w, x, y, z. Cartesian and
   * relative: a shift, then an axis-angle turn, both along the base's axes.
   */
  readonly values: readonly number[];
  /** Zero closes with the gripper's force. Without it, the gripper keeps its command. */
  readonly openingMetres?: number | undefined;
}

/** Replaces whatever is queued. Row `i` is due at `startAt + (i + 1) * stepSeconds`; past rows are skipped. */
export interface Chunk {
  /** The attempt that asked; a chunk from an older one is dropped. */
  readonly epoch: number;
  readonly observedAt: number;
  readonly startAt: number;
  readonly stepSeconds: number;
  readonly space: "joint" | "cartesian";
  /** Makes each row a step from the one before, and the first a step from this state. */
  readonly relativeTo?: Pick<Body, "joints" | "tool"> | undefined;
  readonly rows: readonly ChunkRow[];
}

export const TRIGGERS = ["closed", "release", "slip", "contact", "torqueSpike", "noProgress", "budgetSpent"] as const;
export type Trigger = (typeof TRIGGERS)[number];

export type ReflexEvent =
  | { readonly type: "trigger"; readonly at: number; readonly trigger: Trigger }
  | { readonly type: "fault"; readonly at: number; readonly fault: Fault };

export const MAX_SUBGOALS = 64;

/** A call that goes into the reflex's queue, as data. */
export type ReflexRequest =
  | { readonly call: "follow"; readonly chunk: Chunk }
  | { readonly call: "hold" | "clearStop" | "beginAttempt" }
  | { readonly call: "raise"; readonly code: FaultCode; readonly detail: string }
  | { readonly call: "carry"; readonly radiusMetres: number }
  | { readonly call: "plan"; readonly effects: readonly Effect[]; readonly kept?: number }
  | { readonly call: "watch"; readonly budgetSeconds: number }
  | { readonly call: "judge"; readonly subgoal: number; readonly epoch: number; readonly claims: readonly Claim[] };

/** Sees all that enters the reflex, in order. It runs between a joint sample and its command, so it must be quick. */
export interface ReflexTap {
  /** After each step, or with `sampled` false each tick, and before its events. `wallSeconds` is what it took. */
  turn?(now: number, sampled: boolean, wallSeconds: number): void;
  lease?(now: number): void;
  request?(now: number, request: ReflexRequest): void;
  ruling?(ruling: Ruling): void;
}

/**
 * The one door to the arm, and the gate. Calls go into a bounded queue that the next step reads, so a promise here
 * settles within one step or timer tick.
 */
export interface Reflex {
  readonly jointNames: readonly string[];
  /** Undefined until a whole joint sample has arrived. */
  body(): Body | undefined;
  /** The latched stop, if there is one. */
  stop(): Fault | undefined;
  /** Returns the function that unsubscribes. */
  onEvent(listener: (event: ReflexEvent) => void): () => void;
  /** Returns the function that removes it. */
  tap(tap: ReflexTap): () => void;
  /** How far the commanded tool is from where the chunk wants it now; zero with no chunk. */
  alteredMetres(): number;
  /** The tool's pose at these joint values; moves nothing. */
  toolAt(joints: readonly number[]): Pose;

  /** Queued motion runs only while this keeps being called. */
  renewLease(): void;
  follow(chunk: Chunk): void;
  /** Drops the queued motion and brakes, keeping the grip. */
  hold(): void;
  /** Answers a fault found outside the reflex as its row in the table says. */
  raise(code: FaultCode, detail: string): void;
  /** Unlatches. Motion then starts from the measured state, under a new epoch. */
  clearStop(): void;
  /** The size of what the fingers are about to hold, for the guard's boxes; it counts only while they are closed. */
  carry(radiusMetres: number): void;

  /** Starts a plan and gives the new epoch. Nothing is earned, but for the first `kept` that were in the plan before. */
  plan(effects: readonly Effect[], kept?: number): Promise<number>;
  /** Holds, starts a new epoch and gives it. */
  beginAttempt(): Promise<number>;
  /** Arms `budgetSpent` this long from now, and restarts the wait for `noProgress`. */
  watch(budgetSeconds: number): void;
  judge(subgoal: number, epoch: number, claims: readonly Claim[]): Promise<Ruling>;
  /** Whether the gate's table lets these witnesses confirm the effect between them. */
  canConfirm(kind: EffectKind, witnesses: readonly Speaker[]): boolean;
}
