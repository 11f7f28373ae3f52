import { Refusal } from "../../core/errors.js";
import type { Camera } from "../../core/frames.js";
import type { Quaternion, Vec3 } from "../../core/geometry.js";
import type { OutputSettings, ReflexSettings } from "../reflex/settings.js";

export type Reliability = "reliable" | "bestEffort";

export interface CameraSettings extends Pick<Camera, "mount" | "noiseFree"> {
  readonly positionMetres: Vec3;
  readonly rotation: Quaternion;
  readonly imageTopic: string;
  readonly infoTopic: string | undefined;
  readonly depthTopic: string | undefined;
  readonly reliability: Reliability;
}

/** The config's `ros` section, which documents each key. */
export interface RosSettings {
  readonly nodeName: string;
  readonly useSimTime: boolean;
  readonly startTimeoutSeconds: number;
  readonly clockTimeoutSeconds: number;
  readonly joints: { readonly topic: string; readonly reliability: Reliability; readonly effortIsTorque: boolean };
  readonly wrench: {
    readonly topic: string | undefined;
    readonly frame: "base" | "tool" | undefined;
    readonly reversed: boolean;
  };
  readonly arm: {
    readonly output: "trajectory" | "pose";
    readonly topic: string | undefined;
    readonly allowOtherPublishers: boolean;
    readonly followingRadians: number;
    readonly followingMetres: number;
    readonly poseLeadMetres: number;
    readonly poseSpeedScale: number;
  };
  readonly gripper: {
    readonly topic: string | undefined;
    readonly openPosition: number | undefined;
    readonly closedPosition: number | undefined;
    readonly joint: string | undefined;
    readonly stateTopic: string | undefined;
  };
}

export interface RosCellSettings extends ReflexSettings {
  readonly robot: ReflexSettings["robot"] & {
    readonly urdf: string | undefined;
    readonly rootLink: string | undefined;
    readonly tipLink: string | undefined;
  };
  readonly ros: RosSettings;
  readonly cameras: Readonly<Record<string, CameraSettings>>;
}

/** What a ROS cell must state although the embedded cell need not. */
export function rosProblems({ robot, ros }: RosCellSettings): { where: string; message: string }[] {
  const { gripper, wrench } = ros;
  const needed = {
    "robot.urdf": robot.urdf,
    "robot.tipLink": robot.tipLink,
    "ros.arm.topic": ros.arm.topic,
    "ros.gripper.topic": gripper.topic,
    "ros.gripper.openPosition": gripper.openPosition,
    "ros.gripper.closedPosition": gripper.closedPosition,
    ...(gripper.stateTopic && { "ros.gripper.joint": gripper.joint }),
    ...(wrench.topic && { "ros.wrench.frame": wrench.frame }),
  };
  const problems = Object.entries(needed)
    .filter(([, value]) => value === undefined)
    .map(([where]) => ({ where, message: "is missing, and this ROS cell needs it. See docs/ros.md." }));
  if (gripper.openPosition !== undefined && gripper.openPosition === gripper.closedPosition) {
    problems.push({ where: "ros.gripper.closedPosition", message: "must differ from openPosition." });
  }
  return problems;
}

/** For a key that `rosProblems` asks for. */
export function stated<T>(value: T | undefined, key: string): T {
  if (value === undefined) throw new Refusal("badConfig", `${key} is missing, and this ROS cell needs it.`);
  return value;
}

export function outputOf({ arm, gripper, joints, wrench }: RosSettings): OutputSettings {
  const signals = {
    opening: gripper.joint !== undefined,
    effort: joints.effortIsTorque,
    wrench: wrench.topic === undefined ? ("none" as const) : stated(wrench.frame, "ros.wrench.frame"),
  };
  if (arm.output === "trajectory") return { kind: "trajectory", followingTolerance: arm.followingRadians, signals };
  return {
    kind: "setpoint",
    space: "cartesian",
    maxLead: arm.poseLeadMetres,
    speedScale: arm.poseSpeedScale,
    followingTolerance: arm.followingMetres,
    signals,
  };
}
