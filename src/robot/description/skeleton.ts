import { compose, fromAxisAngle, NO_ROTATION, type Pose, scale, type Vec3 } from "../../core/geometry.js";
import type { Description } from "./description.js";

/** The base's origin and then each joint's, at these joint values. */
export function skeletonOf({ joints }: Description, values: readonly number[]): Vec3[] {
  let frame: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
  const points = [frame.position];
  for (const [index, { origin, axis, prismatic }] of joints.entries()) {
    const motion = scale(axis, values[index] ?? 0);
    const moved: Pose = prismatic
      ? { position: motion, rotation: NO_ROTATION }
      : { position: [0, 0, 0], rotation: fromAxisAngle(motion) };
    frame = compose(compose(frame, origin), moved);
    points.push(frame.position);
  }
  return points;
}
