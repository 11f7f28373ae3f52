// Whether the frames and boxes in the cell file agree with the arm.
import type { Camera } from "../../core/frames.js";
import {
  compose,
  invert,
  NO_ROTATION,
  norm,
  type Pose,
  type Quaternion,
  transform,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import type { Description } from "../../robot/description/description.js";
import { toolOf } from "../../robot/reflex/spec.js";
import type { Config } from "../config/schema.js";
import { type Check, failed, passed } from "./check.js";

/** As far as the guard lets the measured tool stray. */
const SLACK_METRES = 0.03;
const SAME_AXES_RADIANS = 0.1;

const formatPoint = (point: Vec3): string => `[${point.map((value) => value.toFixed(3)).join(", ")}]`;

export function checkWorkspace(tool: Pose, { workspace }: Config, { rootLink }: Description): Check {
  const { minMetres, maxMetres, tableHeightMetres, keepOut } = workspace;
  const inside = (low: Vec3, high: Vec3, slack: number): boolean =>
    tool.position.every(
      (value, axis) => value >= (low[axis] as number) - slack && value <= (high[axis] as number) + slack,
    );
  const at = `The tool is at ${formatPoint(tool.position)} in ${rootLink}`;
  const step = (key: string): string => `Correct ${key} or robot.toolOffsetMetres, or move the arm by hand.`;
  if (tool.position[2] < tableHeightMetres - SLACK_METRES)
    return failed("workspace", `${at}, below the table.`, step("workspace.tableHeightMetres"));
  if (!inside(minMetres, maxMetres, SLACK_METRES))
    return failed("workspace", `${at}, outside the workspace.`, step("workspace.minMetres, workspace.maxMetres"));
  const [box] = Object.entries(keepOut).find(([, box]) => inside(box.minMetres, box.maxMetres, 0)) ?? [];
  if (box !== undefined) return failed("workspace", `${at}, inside "${box}".`, step("workspace.keepOut"));
  return passed("workspace", `${at}, inside the workspace.`);
}

/** Pawl takes the wrench's axes from the cell file, so a wrong word turns every force. */
export function checkWrenchFrame(frameId: string, { ros, robot }: Config, description: Description): Check {
  const name = "wrench.frame";
  const link = description.links.get(frameId);
  if (link === undefined)
    return passed(name, `"${frameId}" is not in the URDF.`, `Make sure that its axes are the ${ros.wrench.frame}'s.`);
  const frame = link.joint < 0 ? "base" : link.joint === description.joints.length - 1 ? "tool" : undefined;
  if (frame !== ros.wrench.frame) {
    const step = frame ? `Set ros.wrench.frame: ${frame}.` : "Publish it along the base's or the tool's axes.";
    return failed(name, `The wrench is in "${frameId}", which is not fixed to the ${ros.wrench.frame}.`, step);
  }
  const axes: Quaternion = frame === "base" ? NO_ROTATION : toolOf(description, robot).rotation;
  const angle = norm(turnBetween(axes, link.pose.rotation));
  if (angle < SAME_AXES_RADIANS) return passed(name, `"${frameId}" has the ${frame}'s axes.`);
  const found = `The wrench is in "${frameId}", which is turned ${((180 * angle) / Math.PI).toFixed(0)}° from the ${frame}.`;
  const key = frame === "base" ? "robot.rootLink" : "robot.tipLink and robot.toolRollPitchYawRadians";
  return failed(name, found, `Publish it along the ${frame}'s axes, or check ${key}.`);
}

/** The commonest mistake is a camera's body frame (x forward) in place of its optical one. */
export function checkAim(name: string, mount: Camera["mount"], pose: Pose, tool: Pose, { workspace }: Config): Check {
  const { minMetres, maxMetres, tableHeightMetres } = workspace;
  const middle: Vec3 = [(minMetres[0] + maxMetres[0]) / 2, (minMetres[1] + maxMetres[1]) / 2, tableHeightMetres];
  const seen = invert(mount === "scene" ? pose : compose(tool, pose));
  const beyondFingers = transform(tool, [0, 0, 0.1]);
  // Within 60° of the axis, which is wider than any usual lens.
  const inView = (point: Vec3): boolean => transform(seen, point)[2] > 0.5 * norm(transform(seen, point));
  const subject = mount === "scene" ? "the table" : "the fingers";
  if ((mount === "scene" ? [middle, tool.position] : [beyondFingers]).some(inView))
    return passed(`camera.${name}.pose`, `It looks towards ${subject}.`);
  return failed(
    `camera.${name}.pose`,
    `By its pose, camera "${name}" looks away from ${subject}.`,
    `Give cameras.${name} the optical frame (x right, y down, z forward), or run pawl calibrate.`,
  );
}
