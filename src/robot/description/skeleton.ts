import { compose, fromAxisAngle, NO_ROTATION, type Pose, scale, type Vec3 } from "../../core/geometry.js";
import type { Description } from "./description.js";

/** The base's frame and then each joint's, at these joint values. */
function framesOf({ joints }: Description, values: readonly number[]): Pose[] {
  let frame: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
  const frames = [frame];
  for (const [index, { origin, axis, prismatic }] of joints.entries()) {
    const motion = scale(axis, values[index] ?? 0);
    const moved: Pose = prismatic
      ? { position: motion, rotation: NO_ROTATION }
      : { position: [0, 0, 0], rotation: fromAxisAngle(motion) };
    frame = compose(compose(frame, origin), moved);
    frames.push(frame);
  }
  return frames;
}

export const skeletonOf = (description: Description, values: readonly number[]): Vec3[] =>
  framesOf(description, values).map(({ position }) => position);

/** The tool's pose, where there is no reflex to ask. */
export const toolOf = (description: Description, values: readonly number[]): Pose =>
  compose(framesOf(description, values).at(-1) as Pose, description.tip);
