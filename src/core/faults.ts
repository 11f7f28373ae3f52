/** The rows of the fault table in `native/reflex/faults.hpp`, in its order. */
export const FAULT_CODES = [
  "nonFiniteTarget",
  "targetTooFar",
  "chunkTooOld",
  "sustainedClamping",
  "forceLimit",
  "notFollowing",
  "jointsStale",
  "jointsJumped",
  "outsideLimits",
  "leaseExpired",
  "queueFull",
  "policyUnreachable",
  "policyLate",
  "policyInvalid",
  "policyFailed",
  "cameraStale",
  "cameraLost",
  "interrupted",
  "internalError",
  "emergencyStop",
  "robotStopped",
  "controllerFault",
  "gripperFault",
] as const;
export type FaultCode = (typeof FAULT_CODES)[number];

/** Nothing is wrong with the arm or with what the policy said: a camera or the server is just not there. */
export const OUTAGES: readonly string[] = ["cameraLost", "policyUnreachable", "policyLate"];

export interface Fault {
  readonly code: FaultCode;
  /** `hold` drops the queued motion and brakes. `stop` does the same and latches. Both keep the grip. */
  readonly response: "hold" | "stop";
  /** The cause with its figures, then the next step. */
  readonly message: string;
}

/** Thrown by a part that cannot go on; whoever catches it raises the fault in the reflex. */
export class FaultError extends Error {
  override readonly name = "FaultError";

  constructor(
    readonly code: FaultCode,
    detail: string,
  ) {
    super(detail);
  }
}
