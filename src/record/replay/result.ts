import type { Claim, Verdict } from "../../core/claims.js";
import type { Gap } from "../recording.js";

/** Every `at` in a result is in seconds from the recording's start. */
export interface ReplayedVerdict {
  readonly at: number;
  readonly subgoal: number;
  readonly effect: string;
  readonly recorded: Verdict;
  /** Null where the frames that it would take are missing. */
  readonly replayed: Verdict | null;
  readonly identical: boolean;
  /** The claims that the replay ruled on. */
  readonly claims: readonly Claim[];
  readonly recordedClaims?: readonly Claim[];
}

/** The first decision that came out otherwise. What was sensed after it followed from the recorded one. */
export interface Difference {
  readonly at: number;
  readonly kind: "verdict" | "trigger" | "fault" | "command";
  readonly recorded: string;
  readonly replayed: string;
}

export interface ReplayResult {
  /** Nothing differs, and nothing is missing. */
  readonly identical: boolean;
  /** Of the Pawl that recorded it. */
  readonly release: string;
  /** Those that the run reported, and any other that differs. */
  readonly verdicts: readonly ReplayedVerdict[];
  readonly difference: Difference | undefined;
  readonly gaps: readonly { kind: Gap["kind"] | "frames"; at: number; until?: number | undefined; message: string }[];
  /** How far the replay got, and how much it compared on the way. */
  readonly seconds: number;
  readonly compared: { steps: number; commands: number; events: number; rulings: number; claims: number };
  /** The most that a joint's command was off. Zero, given the same release, processor and settings. */
  readonly driftRadians: number;
  /** Claims that changed their stance, whether or not a verdict did. */
  readonly claimsChanged: number;
}
