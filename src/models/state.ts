import { clamp, toAxisAngle } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";
import type { Preset, StatePart } from "./preset.js";

/** The measured arm as the numbers that a policy was trained on. */
export function stateOf(
  body: Body,
  parts: readonly StatePart[],
  { gripper }: Preset,
  maxOpeningMetres: number,
): number[] {
  // Many grippers report nothing, and the command is then the best guess.
  const opening = body.openingMetres ?? (body.gripperCommand === "open" ? maxOpeningMetres : 0);
  const values: Record<StatePart, readonly number[]> = {
    joints: body.joints,
    toolPosition: body.tool.position,
    toolAxisAngle: toAxisAngle(body.tool.rotation),
    fingerPositions: [opening / 2, -opening / 2],
    gripper: [gripper.closed + (gripper.open - gripper.closed) * clamp(opening / maxOpeningMetres, 0, 1)],
  };
  return parts.flatMap((part) => values[part]);
}
