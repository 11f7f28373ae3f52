import { Refusal } from "../../../core/errors.js";
import type { Command } from "../../reflex/buffers.js";
import type { Parameters } from "./parameters.js";

/** Where a stop leaves an arm that the reflex is not commanding. */
export interface Rest {
  readonly joints: readonly number[];
  /** Where a moving arm comes to rest if it brakes until `until`. */
  readonly braked: readonly number[];
  readonly until: number;
}

/** One kind of controller: what it must be set to, and the messages that it takes. */
export interface Controller {
  /** Changes nothing. Throws a `Refusal` for a controller that cannot be driven safely. */
  check(parameters: Parameters): Promise<void>;
  /** Puts the controller in the mode that Pawl needs. It comes after `check`, and only from a cell that will drive. */
  prepare?(parameters: Parameters): Promise<void>;
  /** Keeps what it needs of each command that the reflex sends. Not every one is written. */
  take(command: Command): void;
  /** In place of a command. */
  stand(rest: Rest, now: number): void;
  /** The length of the newest message, or zero if there can be none. */
  write(bytes: Buffer): number;
  /** One more message is due, although no command has come since the last. */
  readonly behind?: boolean;
}

export const badController = (parameters: Parameters, text: string): Refusal =>
  new Refusal("badController", `${parameters.node} (ros.arm.node) ${text}`);

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let largest = 0;
  for (let index = 0; index < a.length; index++) {
    largest = Math.max(largest, Math.abs((a[index] as number) - (b[index] as number)));
  }
  return largest;
}

/** Throws unless the controller has each of Pawl's joints and, if `whole`, no other. */
export function requireJoints(
  parameters: Parameters,
  theirs: readonly string[],
  ours: readonly string[],
  whole: boolean,
): void {
  const absent = ours.filter((name) => !theirs.includes(name));
  const extra = whole ? theirs.filter((name, index) => !ours.includes(name) || theirs.indexOf(name) < index) : [];
  if (absent.length > 0) {
    throw badController(
      parameters,
      `does not drive ${absent.join(", ")}: its joints are ${theirs.join(", ")}. Check ros.arm.topic and the URDF.`,
    );
  }
  if (extra.length > 0) {
    throw badController(
      parameters,
      `also drives ${extra.join(", ")}, and takes no command that leaves a joint out. ` +
        "For a gripper's joint, set ros.gripper.driver to armJoint; otherwise give the arm a controller of its own.",
    );
  }
}
