// Commands as a model writes them, and the figures in which it is told of the cell.
import type { CommandLayout } from "../../core/agent.js";
import { compose, fromAxisAngle, invert, multiply, NO_ROTATION, type Pose } from "../../core/geometry.js";

export const EMBODIMENTS = ["cell", "droid"] as const;

/** From the Robotiq 2F-85's `base_link` to the middle of its open pads. */
const DROID_PADS_METRES = 0.131;
const QUARTER_TURN = Math.PI / 2;
const BINARY = { open: 0, closed: 1 };

export function layoutOf(
  embodiment: (typeof EMBODIMENTS)[number],
  space: CommandLayout["space"],
  fingerAxis: "x" | "y",
): CommandLayout {
  const shared = { space, quaternion: "xyzw", gripper: BINARY } as const;
  if (embodiment === "cell")
    return { ...shared, frame: { position: [0, 0, 0], rotation: NO_ROTATION }, frameName: "the grasp point" };
  // Its x axis points to the fingertips, and the fingers close along its y.
  const roll = fromAxisAngle([0, 0, fingerAxis === "y" ? 0 : -QUARTER_TURN]);
  const rotation = multiply(roll, fromAxisAngle([0, -QUARTER_TURN, 0]));
  return { ...shared, frame: { position: [0, 0, -DROID_PADS_METRES], rotation }, frameName: "the gripper's base_link" };
}

/** Further digits cost tokens and say nothing. */
export const rounded = (values: readonly number[]): number[] => values.map((value) => Number(value.toFixed(4)) + 0);

const axesOf = ({ quaternion }: CommandLayout) => [...quaternion] as ("w" | "x" | "y" | "z")[];

export function valueNames(layout: CommandLayout, joints: readonly { readonly name: string }[]): string[] {
  const pose = ["x", "y", "z", ...axesOf(layout).map((axis) => `q${axis}`)];
  return [...(layout.space === "pose" ? pose : joints.map(({ name }) => name)), "gripper"];
}

export const poseValues = (layout: CommandLayout, { position, rotation }: Pose): number[] =>
  rounded([...position, ...axesOf(layout).map((axis) => rotation[axis])]);

/** The commanded frame's pose, with the tool there. */
export const handValues = (layout: CommandLayout, tool: Pose): number[] =>
  poseValues(layout, compose(tool, layout.frame));

/** The reverse of `handValues`. The quaternion is normalised. */
export function toolOf(layout: CommandLayout, [x = 0, y = 0, z = 0, ...parts]: readonly number[]): Pose {
  const length = Math.hypot(...parts);
  const rotation = { ...NO_ROTATION };
  for (const [i, axis] of axesOf(layout).entries()) rotation[axis] = (parts[i] as number) / length;
  return compose({ position: [x, y, z], rotation }, invert(layout.frame));
}
