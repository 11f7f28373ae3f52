import { FaultError } from "../core/faults.js";
import {
  clamp,
  conjugate,
  fromAxisAngle,
  multiply,
  NO_ROTATION,
  rotate,
  scale,
  subtract,
  turnBetween,
  type Vec3,
} from "../core/geometry.js";
import type { Actions } from "../core/policy.js";
import type { Body, ChunkRow } from "../core/reflex.js";
import { ofJoint, type Preset } from "./preset.js";
import { ROTATION_COLUMNS, rotationOf } from "./rotations.js";

/** Takes a chunk's rows in order, each without its gripper value. */
type Converter = (units: readonly number[]) => readonly number[];

/** The motion's values, then the gripper's. */
export const columnsOf = ({ actions }: Preset, body: Body): number =>
  (actions.space === "joint" ? body.joints.length : 3 + ROTATION_COLUMNS[actions.rotation]) + 1;

const vector = ([x = 0, y = 0, z = 0]: readonly number[]): Vec3 => [x, y, z];

function jointConverter({ actions, joints }: Preset): Converter {
  return (units) =>
    units.map((unit, joint) => {
      const angle = unit * actions.radiansPerUnit * ofJoint(joints.radiansPerUnit, joint);
      return actions.mode === "absolute" ? angle + ofJoint(joints.zeroRadians, joint) : angle;
    });
}

function cartesianConverter({ actions, frames }: Preset, body: Body): Converter {
  const { rotation: form, metresPerUnit, radiansPerUnit } = actions;
  let hand = multiply(body.tool.rotation, frames.toolRotation);
  return (units) => {
    const point = scale(vector(units), metresPerUnit);
    const angles = units.slice(3).map((unit) => (form === "quaternionXyzw" ? unit : unit * radiansPerUnit));
    if (actions.mode === "absolute") {
      const { w, x, y, z } = multiply(rotationOf(form, angles), conjugate(frames.toolRotation));
      return [...subtract(point, frames.baseMetres), w, x, y, z];
    }
    const turn = form === "axisAngle" ? vector(angles) : turnBetween(NO_ROTATION, rotationOf(form, angles));
    if (actions.frame === "base") return [...point, ...turn];
    // Each step is along the axes of the hand as the steps before have left it.
    const step = [...rotate(hand, point), ...rotate(hand, turn)];
    hand = multiply(hand, fromAxisAngle(turn));
    return step;
  };
}

/** A policy's rows, each `columnsOf` wide, in Pawl's units. Without `actions.clip` the guard sees all that was asked. */
export function actionsOf(
  rows: readonly (readonly number[])[],
  preset: Preset,
  body: Body,
  maxOpeningMetres: number,
): Actions {
  const { actions, gripper } = preset;
  const { clip = Number.POSITIVE_INFINITY } = actions;
  const motionOf = actions.space === "joint" ? jointConverter(preset) : cartesianConverter(preset, body);
  const convert = (row: readonly number[], index: number): ChunkRow => {
    const values = motionOf(row.slice(0, -1).map((unit) => clamp(unit, -clip, clip)));
    const grip = row.at(-1) ?? Number.NaN;
    if (![...row, ...values].every(Number.isFinite)) {
      const flaw = row.every(Number.isFinite) ? "is no motion in the preset's terms" : "is not finite";
      throw new FaultError("policyInvalid", `row ${index} of the actions ${flaw}: [${row.join(", ")}]`);
    }
    const closes = gripper.closed > gripper.open ? grip > gripper.threshold : grip < gripper.threshold;
    return { values, openingMetres: closes ? 0 : maxOpeningMetres };
  };
  return {
    stepSeconds: 1 / actions.rateHz,
    space: actions.space,
    relativeTo: actions.mode === "relative" ? { joints: body.joints, tool: body.tool } : undefined,
    rows: rows.map(convert),
  };
}
