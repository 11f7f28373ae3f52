import type { SettingProblem } from "../parts.js";
import type { ReflexSettings } from "../reflex/settings.js";
import { lacking } from "../ros/stated.js";

/** The config's `ros.gripper`, which documents each key. */
export interface RosGripperSettings {
  readonly topic: string | undefined;
  readonly openPosition: number | undefined;
  readonly closedPosition: number | undefined;
  readonly joint: string | undefined;
  readonly stateTopic: string | undefined;
}

export interface FingerSettings extends Pick<ReflexSettings, "gripper"> {
  readonly ros: { readonly gripper: RosGripperSettings };
}

export function gripperProblems({ ros: { gripper } }: FingerSettings): SettingProblem[] {
  const problems = lacking({
    "ros.gripper.topic": gripper.topic,
    "ros.gripper.openPosition": gripper.openPosition,
    "ros.gripper.closedPosition": gripper.closedPosition,
    ...(gripper.stateTopic && { "ros.gripper.joint": gripper.joint }),
  });
  if (gripper.openPosition !== undefined && gripper.openPosition === gripper.closedPosition) {
    problems.push({ where: "ros.gripper.closedPosition", message: "must differ from openPosition." });
  }
  return problems;
}
