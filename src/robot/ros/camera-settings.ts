import type { Camera } from "../../core/frames.js";
import type { Quaternion, Vec3 } from "../../core/geometry.js";
import type { SettingProblem } from "../parts.js";
import type { Reliability } from "./node.js";

/** An entry of the config's `cameras`, which documents each key. */
export interface CameraSettings extends Pick<Camera, "mount" | "noiseFree"> {
  readonly positionMetres: Vec3;
  readonly rotation: Quaternion;
  readonly imageTopic: string;
  readonly infoTopic: string | undefined;
  readonly depthTopic: string | undefined;
  readonly reliability: Reliability;
}

export const cameraProblems = (_cameras: Readonly<Record<string, CameraSettings>>): SettingProblem[] => [];
