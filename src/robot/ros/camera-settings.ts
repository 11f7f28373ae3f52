import type { Camera } from "../../core/frames.js";
import type { Pose, Quaternion, Vec3 } from "../../core/geometry.js";
import type { SettingProblem } from "../parts.js";
import type { Reliability } from "./node.js";

/** An entry of the config's `cameras`, which documents each key. */
export interface CameraSettings extends Pick<Camera, "mount" | "noiseFree" | "betweenFingers"> {
  readonly positionMetres: Vec3 | undefined;
  readonly rotation: Quaternion | undefined;
  readonly tfFrame: string | undefined;
  readonly imageTopic: string;
  readonly compressed: boolean | undefined;
  readonly rectified: boolean | undefined;
  readonly rectifyForPolicy: boolean;
  readonly infoTopic: string | undefined;
  readonly depthTopic: string | undefined;
  readonly reliability: Reliability;
}

export const statedPose = ({ positionMetres: position, rotation }: CameraSettings): Pose | undefined =>
  position && rotation && { position, rotation };

export const isRectified = (camera: Pick<CameraSettings, "rectified" | "imageTopic">): boolean =>
  camera.rectified ?? !/image_raw(?!.*(rect|undist))/.test(camera.imageTopic);

export function cameraProblems(cameras: Readonly<Record<string, CameraSettings>>): SettingProblem[] {
  return Object.entries(cameras).flatMap(([name, camera]) => {
    const { mount, positionMetres, rotation, tfFrame, betweenFingers, rectifyForPolicy, infoTopic } = camera;
    const halfPose = "is missing. State both positionMetres and rotation, or neither.";
    const rules: [key: keyof CameraSettings, broken: unknown, message: string][] = [
      ["rotation", positionMetres && !rotation, halfPose],
      ["positionMetres", rotation && !positionMetres, halfPose],
      [
        "tfFrame",
        tfFrame && (positionMetres ?? rotation),
        "gives a second pose. Keep it, or positionMetres and rotation.",
      ],
      ["betweenFingers", betweenFingers && mount !== "wrist", "is for a wrist camera. Remove it, or change the mount."],
      [
        "rectifyForPolicy",
        rectifyForPolicy && (!infoTopic || isRectified(camera)),
        "needs a distorted picture and its CameraInfo. Set rectified: false and infoTopic, or remove it.",
      ],
    ];
    return rules
      .filter(([, broken]) => broken)
      .map(([key, , message]) => ({ where: `cameras.${name}.${key}`, message }));
  });
}
