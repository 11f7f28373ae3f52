// The inverse of `actionsOf`: the row with which a policy would have asked for a motion.
import {
  add,
  conjugate,
  fromAxisAngle,
  multiply,
  type Quaternion,
  rotate,
  scale,
  subtract,
  toAxisAngle,
  turnBetween,
} from "../../core/geometry.js";
import type { Body } from "../../core/reflex.js";
import { ofJoint, type Preset } from "../../models/preset.js";
import { toEuler } from "../../models/rotations.js";

export type Posture = Pick<Body, "joints" | "tool">;

function jointUnits(from: Posture, to: Posture, { actions, joints }: Preset): number[] {
  return to.joints.map((angle, joint) => {
    const zero = actions.mode === "absolute" ? ofJoint(joints.zeroRadians, joint) : (from.joints[joint] as number);
    return (angle - zero) / (actions.radiansPerUnit * ofJoint(joints.radiansPerUnit, joint));
  });
}

function cartesianUnits({ tool: from }: Posture, { tool: to }: Posture, { actions, frames }: Preset): number[] {
  const perMetre = 1 / actions.metresPerUnit;
  const angles = (turn: Quaternion): readonly number[] =>
    actions.rotation === "quaternionXyzw"
      ? [turn.x, turn.y, turn.z, turn.w]
      : scale((actions.rotation === "euler" ? toEuler : toAxisAngle)(turn), 1 / actions.radiansPerUnit);
  if (actions.mode === "absolute")
    return [
      ...scale(add(to.position, frames.baseMetres), perMetre),
      ...angles(multiply(to.rotation, frames.toolRotation)),
    ];
  let [shift, turn] = [subtract(to.position, from.position), turnBetween(from.rotation, to.rotation)];
  if (actions.frame === "tool") {
    const intoHand = conjugate(multiply(from.rotation, frames.toolRotation));
    [shift, turn] = [rotate(intoHand, shift), rotate(intoHand, turn)];
  }
  return [...scale(shift, perMetre), ...angles(fromAxisAngle(turn))];
}

export function actionRow(from: Posture, to: Posture, closed: boolean, preset: Preset): number[] {
  const motion = (preset.actions.space === "joint" ? jointUnits : cartesianUnits)(from, to, preset);
  return [...motion, closed ? preset.gripper.closed : preset.gripper.open];
}
