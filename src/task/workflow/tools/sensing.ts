// The `robot.*` tools that move nothing.

import type { Sight } from "../../../core/eyes.js";
import type { Camera, PlainFrame } from "../../../core/frames.js";
import { clamp } from "../../../core/geometry.js";
import type { Body } from "../../../core/reflex.js";
import { suggest } from "../../../core/suggest.js";
import { type Definitions, define, ToolError } from "./define.js";
import type { ToolParts } from "./parts.js";
import { writeIntrinsics } from "./pictures.js";
import { armId, name, writePose } from "./values.js";

const MAX_BODY_AGE_SECONDS = 0.5;

function bodyOf({ reflex, clock }: ToolParts): Body {
  const body = reflex.body();
  if (body !== undefined && clock.now() - body.observedAt <= MAX_BODY_AGE_SECONDS) return body;
  throw new ToolError("jointsStale", "The arm's joints have fallen silent. Check its driver.");
}

/** From 0 for closed to 1 for open. Fingers that cannot be measured are taken to be as they were told. */
function fractionOf({ openingMetres, gripperCommand }: Body, { maxOpeningMetres }: ToolParts): number {
  return openingMetres === undefined
    ? Number(gripperCommand === "open")
    : clamp(openingMetres / maxOpeningMetres, 0, 1);
}

export function gripperOf(parts: ToolParts) {
  const body = bodyOf(parts);
  return { position: fractionOf(body, parts), grip: body.grip };
}

export function cameraLacking({ eyes }: ToolParts, camera: string | number, input: string): string | undefined {
  const names = eyes.cameras.map((known) => known.name);
  if (typeof camera === "number" ? camera < names.length : names.includes(camera)) return undefined;
  const step = typeof camera === "number" ? `It has ${names.length}, counted from 0.` : suggest(camera, names);
  return `The input ${input} is no camera of this cell. ${step}`.trim();
}

/** One that `cameraLacking` has passed. */
export const cameraOf = ({ eyes }: ToolParts, camera: string | number): Camera =>
  eyes.cameras.find((known, index) => camera === index || camera === known.name) as Camera;

async function rgbOf({ width, height, encoding, stride, data }: PlainFrame, { pixels }: ToolParts) {
  const packed = encoding === "rgb8" && data.length === 3 * width * height;
  const image = { width, height, encoding, stride, data };
  const rgb = packed ? data : await pixels.policyImage(image, { size: width, height, fit: "stretch" });
  return { width, height, encoding: "rgb8", data: rgb };
}

async function writeCamera({ name, mount }: Camera, { frame, pose }: Sight, parts: ToolParts) {
  const { width, height, depth, intrinsics } = frame;
  const lens = intrinsics?.distortion && { distortion: intrinsics.distortion };
  return {
    name,
    mount,
    rgb: await rgbOf(frame, parts),
    ...(depth && { depth: { width, height, data: depth.data, metresPerUnit: depth.metresPerUnit, ...lens } }),
    ...(intrinsics && { intrinsics: writeIntrinsics(intrinsics) }),
    ...(pose && { pose: writePose(pose) }),
  };
}

const toolPose = define({ inputs: { arm_id: armId }, run: (parts) => ({ pose: writePose(bodyOf(parts).tool) }) });

export const SENSING: Definitions = {
  "robot.get_observation": define({
    inputs: {},
    async run(parts, _, { signal }) {
      const { eyes, reflex } = parts;
      const see = async (camera: Camera) => writeCamera(camera, await eyes.look(camera, signal), parts);
      const cameras = await Promise.all(eyes.cameras.map(see));
      const body = bodyOf(parts);
      const arm = {
        joint_state: { positions: [...body.joints], names: [...reflex.jointNames] },
        gripper_fraction: fractionOf(body, parts),
        ee_pose: writePose(body.tool),
      };
      // GaP's connector says `arms`, and its steered graphs read `arm_states`.
      return { cameras, arms: [arm], arm_states: [arm] };
    },
  }),
  "robot.get_camera_pose": define({
    inputs: { camera_name: name },
    lacks: (parts, { camera_name }) => camera_name && cameraLacking(parts, camera_name, "camera_name"),
    async run(parts, { camera_name }, { signal }) {
      const { pose } = await parts.eyes.look(cameraOf(parts, camera_name), signal);
      if (pose !== undefined) return { pose: writePose(pose) };
      throw new ToolError("cellLacks", `The camera "${camera_name}" is not calibrated. Run pawl calibrate camera.`);
    },
  }),
  "robot.get_ee_pose": toolPose,
  "robot.get_gripper_pose": toolPose,
  "robot.get_gripper": define({ inputs: { arm_id: armId }, run: gripperOf }),
};
