import type { Claim, Ruling } from "./claims.js";
import type { Subgoal } from "./effects.js";
import type { PlainFrame } from "./frames.js";
import type { ReflexEvent } from "./reflex.js";

/** The recovery ladder, mildest first. */
export type Rung = "lookAgain" | "policyRetries" | "betterLook" | "putBack" | "retry" | "agent" | "askPerson";

export type Outcome = "achieved" | "needs_person" | "unverified" | "stopped";

/** One point, in pixels, in a look's first frame and in its last. */
export interface Track {
  readonly from: readonly [x: number, y: number];
  /** Undefined once lost. */
  readonly to: readonly [x: number, y: number] | undefined;
}

/** One camera's first and last frame in a look. */
export interface FramePair {
  readonly before: PlainFrame;
  readonly after: PlainFrame;
  /** The points that a witness followed from one to the other. */
  readonly tracks: readonly Track[];
}

/** What a run tells the terminal and a simulator's scorer, as it happens. Nothing flows back. */
export type Progress =
  | ReflexEvent
  | { readonly type: "subgoal"; readonly at: number; readonly index: number; readonly subgoal: Subgoal }
  | {
      readonly type: "verdict";
      readonly at: number;
      /** When the look's newest observation was sensed. */
      readonly lookedAt: number;
      readonly subgoal: Subgoal;
      readonly claims: readonly Claim[];
      readonly ruling: Ruling;
      readonly pictures: readonly FramePair[];
    }
  | {
      readonly type: "recovery";
      readonly at: number;
      readonly rung: Rung;
      readonly subgoal: Subgoal;
      readonly why: string;
    }
  | { readonly type: "note"; readonly at: number; readonly text: string };

export type ProgressListener = (progress: Progress) => void;
