import type { SettingProblem } from "../parts.js";
import type { OutputSettings, ReflexSettings } from "../reflex/settings.js";
import { lacking } from "../ros/stated.js";

export const GRIPPER_DRIVERS = ["topic", "gripperCommand", "parallelGripperCommand", "franka", "armJoint"] as const;
export type GripperDriver = (typeof GRIPPER_DRIVERS)[number];

export const GOAL_SECONDS = 5;
export const STEADY_SECONDS = 0.4;
/** The Franka Hand's rated continuous force. */
const FRANKA_NEWTONS = 70;

/** The config's `ros.gripper`, which documents each key. */
export interface RosGripperSettings {
  readonly driver: GripperDriver;
  readonly topic: string | undefined;
  readonly openPosition: number | undefined;
  readonly closedPosition: number | undefined;
  readonly joint: string | undefined;
  readonly stateTopic: string | undefined;
  readonly maxEffort: number | undefined;
  readonly squeezeMetres: number | undefined;
  readonly speedMetresPerS: number;
  readonly timeoutSeconds: number | undefined;
  readonly retries: number;
}

export interface FingerSettings extends Pick<ReflexSettings, "gripper" | "limits"> {
  readonly ros: { readonly gripper: RosGripperSettings };
}

const ENDS = ["openPosition", "closedPosition"] as const;
const NEEDS: Record<GripperDriver, readonly (keyof RosGripperSettings)[]> = {
  topic: ["topic", ...ENDS],
  gripperCommand: ["topic", ...ENDS, "maxEffort"],
  parallelGripperCommand: ["topic", ...ENDS, "joint", "maxEffort"],
  franka: ["topic", "joint", "maxEffort"],
  armJoint: ["joint", ...ENDS],
};

export function gripperProblems({ ros: { gripper } }: FingerSettings): SettingProblem[] {
  const { driver, stateTopic, squeezeMetres, openPosition, closedPosition, maxEffort = 0 } = gripper;
  const takesPositions = driver === "topic" || driver === "armJoint";
  const felt = stateTopic ?? squeezeMetres ?? (takesPositions ? gripper.timeoutSeconds : undefined);
  const needed = felt === undefined ? NEEDS[driver] : [...NEEDS[driver], "joint" as const];
  const problems = lacking(Object.fromEntries(needed.map((key) => [`ros.gripper.${key}`, gripper[key]])));
  const wrong = (key: keyof RosGripperSettings, message: string): void => {
    problems.push({ where: `ros.gripper.${key}`, message });
  };
  if (openPosition !== undefined && openPosition === closedPosition) {
    wrong("closedPosition", "must differ from openPosition.");
  }
  if (squeezeMetres !== undefined && !takesPositions) {
    wrong("squeezeMetres", `does nothing for the ${driver} driver. Remove it, and cap the force with maxEffort.`);
  }
  if (driver === "franka" && maxEffort > FRANKA_NEWTONS) {
    wrong("maxEffort", `must be at most ${FRANKA_NEWTONS}, the newtons that a Franka Hand can keep up.`);
  }
  return problems;
}

/** A position topic takes every opening, unless the cell file says otherwise. Any other gripper gets steady goals. */
export function gripOutputOf({ gripper, ros }: FingerSettings): Pick<OutputSettings, "gripSteadySeconds"> {
  const streams = ros.gripper.driver === "topic" && ros.gripper.topic !== undefined;
  return { gripSteadySeconds: gripper.steadySeconds ?? (streams ? 0 : STEADY_SECONDS) };
}
