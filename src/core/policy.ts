import type { Frame } from "./frames.js";
import type { Body, Chunk } from "./reflex.js";

export interface Observation {
  readonly prompt: string;
  readonly body: Body;
  /** By camera name. */
  readonly frames: ReadonlyMap<string, Frame>;
}

/** A reply in Pawl's units; the runner adds the times and the epoch. */
export type Actions = Pick<Chunk, "stepSeconds" | "space" | "relativeTo" | "rows">;

export interface Policy {
  /** Shown wherever the policy is named; a stand-in says that it is one. */
  readonly label: string;
  /** The cameras whose frames an observation must hold. */
  readonly cameras: readonly string[];
  /** `task` for a policy that knows only the whole instruction. */
  readonly prompting: "subgoal" | "task";
  /** Joint values to reach before the task and before an empty-handed retry. */
  readonly startJoints: readonly number[] | undefined;
  /** How many rows of a chunk should run before the next one takes over. */
  readonly stepsPerChunk: number;
  /** Its server may deal out rows that it kept from an earlier observation, so the warm-up's must be dropped. */
  readonly keepsRows?: boolean;
  /**
   * One call at a time. Connects if it must. Rejects with a `FaultError`: `policyUnreachable` or `policyInvalid`.
   * The caller keeps the deadline; an abort drops the connection, so that a late reply answers nothing.
   */
  infer(observation: Observation, signal: AbortSignal): Promise<Actions>;
  /** Drops the connection, which is all the reset that the protocol has. */
  reset(): void;
}
