import { add, clamp, multiply, toAxisAngle } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";
import { ofJoint, type Preset, type PresetState, type StatePart } from "./preset.js";
import { toEuler } from "./rotations.js";

const WIDTHS: Readonly<Record<Exclude<StatePart, "joints">, number>> = {
  toolPosition: 3,
  toolAxisAngle: 3,
  toolEuler: 3,
  toolQuaternionXyzw: 4,
  fingerPositions: 2,
  gripper: 1,
  zero: 1,
};

export const widthOf = (parts: readonly StatePart[], joints: number): number =>
  parts.reduce((width, part) => width + (part === "joints" ? joints : WIDTHS[part]), 0);

/** The measured arm as the numbers that a policy was trained on. */
export function stateOf(
  body: Pick<Body, "joints" | "tool" | "openingMetres" | "gripperCommand">,
  { parts, take }: PresetState,
  { gripper, joints, frames }: Preset,
  maxOpeningMetres: number,
): number[] {
  // Many grippers report nothing, and the command is then the best guess.
  const opening = body.openingMetres ?? (body.gripperCommand === "open" ? maxOpeningMetres : 0);
  const rotation = multiply(body.tool.rotation, frames.toolRotation);
  const values: Record<StatePart, readonly number[]> = {
    joints: body.joints.map((angle, i) => (angle - ofJoint(joints.zeroRadians, i)) / ofJoint(joints.radiansPerUnit, i)),
    toolPosition: add(body.tool.position, frames.baseMetres),
    toolAxisAngle: toAxisAngle(rotation),
    toolEuler: toEuler(rotation),
    toolQuaternionXyzw: [rotation.x, rotation.y, rotation.z, rotation.w],
    fingerPositions: [opening / 2, -opening / 2],
    gripper: [gripper.closed + (gripper.open - gripper.closed) * clamp(opening / maxOpeningMetres, 0, 1)],
    zero: [0],
  };
  const whole = parts.flatMap((part) => values[part]);
  return take?.map((index) => whole[index] ?? Number.NaN) ?? whole;
}
