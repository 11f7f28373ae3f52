import type { RosGripperSettings } from "../grippers/settings.js";
import type { SettingProblem } from "../parts.js";
import type { ReflexSettings } from "../reflex/settings.js";
import type { SerialSettings } from "../serial/settings.js";
import { type CameraSettings, cameraProblems } from "./camera-settings.js";
import { hardwareProblems } from "./hardware.js";
import type { Reliability } from "./node.js";
import type { ArmSettings } from "./outputs/settings.js";
import { lacking } from "./stated.js";

/** The config's `ros` section, which documents each key. */
export interface RosSettings {
  readonly nodeName: string;
  readonly useSimTime: boolean;
  readonly startTimeoutSeconds: number;
  readonly clockTimeoutSeconds: number;
  readonly clockWaitsForModels?: boolean;
  readonly descriptionTopic?: string | undefined;
  readonly joints: { readonly topic: string; readonly reliability: Reliability; readonly effortIsTorque: boolean };
  readonly wrench: {
    readonly topic: string | undefined;
    readonly frame: "base" | "tool" | undefined;
    readonly reversed: boolean;
  };
  readonly arm: ArmSettings;
  readonly gripper: RosGripperSettings;
}

export interface RosCellSettings extends ReflexSettings {
  readonly robot: ReflexSettings["robot"] & {
    readonly urdf: string | undefined;
    readonly rootLink: string | undefined;
    readonly tipLink: string | undefined;
  };
  readonly ros: RosSettings;
  readonly serial: SerialSettings;
  readonly cameras: Readonly<Record<string, CameraSettings>>;
}

/** What a ROS cell must state although the embedded cell need not. */
export function rosProblems(settings: RosCellSettings): SettingProblem[] {
  const { robot, ros, cameras } = settings;
  return [
    ...lacking({ "robot.urdf": robot.urdf ?? ros.descriptionTopic, "robot.tipLink": robot.tipLink }),
    ...hardwareProblems(settings),
    ...lacking({ ...(ros.wrench.topic && { "ros.wrench.frame": ros.wrench.frame }) }),
    ...cameraProblems(cameras),
  ];
}
