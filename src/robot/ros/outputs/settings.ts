import type { SettingProblem } from "../../parts.js";
import type { Drive } from "../../reflex/settings.js";
import { lacking } from "../stated.js";

/** The config's `ros.arm`, which documents each key. */
export interface ArmSettings {
  readonly output: "trajectory" | "pose";
  readonly topic: string | undefined;
  readonly allowOtherPublishers: boolean;
  readonly followingRadians: number;
  readonly followingMetres: number;
  readonly poseLeadMetres: number;
  readonly poseSpeedScale: number;
}

export const armProblems = (arm: ArmSettings): SettingProblem[] => lacking({ "ros.arm.topic": arm.topic });

export function driveOf(arm: ArmSettings): Drive {
  if (arm.output === "trajectory") return { kind: "trajectory", followingTolerance: arm.followingRadians };
  return {
    kind: "setpoint",
    space: "cartesian",
    maxLead: arm.poseLeadMetres,
    speedScale: arm.poseSpeedScale,
    followingTolerance: arm.followingMetres,
  };
}
