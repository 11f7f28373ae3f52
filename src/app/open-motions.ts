import type { Cell } from "../core/cell.js";
import type { Motions } from "../core/motions.js";
import { armModel } from "../robot/reflex/arm-model.js";
import type { NativeReflex } from "../robot/reflex/native-reflex.js";
import { GuardedMotions } from "../skills/motions/guarded-motions.js";
import { Reach } from "../skills/motions/reach.js";
import { Moves } from "../skills/moves.js";
import type { Config } from "./config/schema.js";

/** Pawl's own moves: the plain ones of recovery, and the checked ones that are built on them. */
export function openMotions(
  { clock, reflex }: Pick<Cell, "clock"> & { readonly reflex: NativeReflex },
  { limits, recovery, gripper, robot, workspace, steering }: Config,
): { mover: Moves; reach: Reach; motions: Motions } {
  const share = limits.speedScale * recovery.speedShare;
  const mover = new Moves(clock, reflex, {
    metresPerS: share * limits.toolSpeedMetresPerS,
    radPerS: share * limits.jointVelocityRadPerS,
    maxOpeningMetres: gripper.maxOpeningMetres,
    toolOnly: reflex.output.kind === "setpoint" && reflex.output.space === "cartesian",
  });
  const reach = new Reach(armModel(reflex, robot), workspace);
  const motions = new GuardedMotions(clock, reflex, mover, reach, {
    ...steering,
    maxOpeningMetres: gripper.maxOpeningMetres,
    emptyBelowMetres: gripper.emptyBelowMetres,
    tableHeightMetres: workspace.tableHeightMetres,
    toolRadiusMetres: robot.toolRadiusMetres,
  });
  return { mover, reach, motions };
}
