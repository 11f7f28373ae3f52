import { FaultError } from "../core/faults.js";
import { fromAxisAngle } from "../core/geometry.js";
import type { Actions } from "../core/policy.js";
import type { Body, ChunkRow } from "../core/reflex.js";
import type { Preset } from "./preset.js";

/** The motion's values, then the gripper's. */
export const columnsOf = ({ actions }: Preset, body: Body): number =>
  (actions.space === "joint" ? body.joints.length : 6) + 1;

/** A policy's rows, each `columnsOf` wide, in Pawl's units. Nothing is clipped: the guard sees what was asked for. */
export function actionsOf(
  rows: readonly (readonly number[])[],
  preset: Preset,
  body: Body,
  maxOpeningMetres: number,
): Actions {
  const { actions, gripper } = preset;
  const convert = (row: readonly number[], index: number): ChunkRow => {
    const values = motionOf(row.slice(0, -1), actions);
    const grip = row.at(-1) ?? Number.NaN;
    if (![...values, grip].every(Number.isFinite)) {
      throw new FaultError("policyInvalid", `row ${index} of the actions is not finite: [${row.join(", ")}]`);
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

function motionOf(
  units: readonly number[],
  { space, mode, metresPerUnit, radiansPerUnit }: Preset["actions"],
): number[] {
  if (space === "joint") return units.map((unit) => unit * radiansPerUnit);
  const values = units.map((unit, column) => unit * (column < 3 ? metresPerUnit : radiansPerUnit));
  if (mode === "relative") return values;
  // The quaternion would hide a turn that is not finite.
  if (!values.every(Number.isFinite)) return values;
  const [aboutX = 0, aboutY = 0, aboutZ = 0] = values.slice(3);
  const { w, x, y, z } = fromAxisAngle([aboutX, aboutY, aboutZ]);
  return [...values.slice(0, 3), w, x, y, z];
}
