import type { Claim, Speaker } from "./claims.js";
import type { Effect, Subgoal } from "./effects.js";

/** What a VLM made of one window of pictures. */
export interface Assessment {
  /** `recover` says that the arm is stuck. */
  readonly answer: "complete" | "continue" | "recover";
  /** Its `observedAt` is that of the window's newest pictures. */
  readonly claim: Claim;
}

/** Watches a subgoal over time while the arm moves. No call waits for the model. */
export interface Verifier {
  /** How the gate is to hear it about this effect; undefined if it is not asked about such effects. */
  speakerFor(effect: Effect): Speaker | undefined;
  /** Starts, or goes on. Another index or epoch clears the window, and drops any answer that is on its way. */
  watch(subgoal: Subgoal, index: number, epoch: number): void;
  /** A trigger has fired: asks as soon as it can, with the newest pictures. */
  prod(): void;
  /** Whether an answer is being waited for, or `prod` has called for one. That ends within a deadline. */
  readonly asking: boolean;
  /** The newest answer about what is watched, once. */
  take(): Assessment | undefined;
  /** Clears the window and asks no more, until the next `watch`. */
  halt(): void;
  /** What it has to tell a person, such as that its server is down. Returns the function that unsubscribes. */
  onNote?(listener: (text: string) => void): () => void;
}
