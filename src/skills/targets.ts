// A chunk's rows as absolute targets, and the arithmetic on them. A Cartesian target is x, y, z and a quaternion.
import { add, distance, fromAxisAngle, interpolate, multiply, type Pose, type Vec3 } from "../core/geometry.js";
import type { Actions } from "../core/policy.js";

export type Target = readonly number[];
type Space = Actions["space"];

const vectorAt = (values: readonly number[], at: number): Vec3 => values.slice(at, at + 3) as unknown as Vec3;
const targetOf = ({ position, rotation: { w, x, y, z } }: Pose): Target => [...position, w, x, y, z];

export function poseOf(target: Target): Pose {
  const [w = 1, x = 0, y = 0, z = 0] = target.slice(3);
  return { position: vectorAt(target, 0), rotation: { w, x, y, z } };
}

/** A relative chunk is summed from the arm as its own observation saw it, just as the reflex would. */
export function targetsOf({ space, relativeTo, rows }: Actions): Target[] {
  if (relativeTo === undefined) return rows.map(({ values }) => values);
  let { joints, tool } = relativeTo;
  return rows.map(({ values }) => {
    if (space === "joint") {
      joints = joints.map((value, joint) => value + (values[joint] ?? Number.NaN));
      return joints;
    }
    const rotation = multiply(fromAxisAngle(vectorAt(values, 3)), tool.rotation);
    tool = { position: add(tool.position, vectorAt(values, 0)), rotation };
    return targetOf(tool);
  });
}

/** `share` of the way from one to the other. A rotation takes the shortest turn, whatever the quaternions' signs. */
export function between(space: Space, from: Target, to: Target, share: number): Target {
  if (space === "cartesian") return targetOf(interpolate(poseOf(from), poseOf(to), share));
  return from.map((value, joint) => value + share * ((to[joint] ?? value) - value));
}

/** As the guard measures a step: the tool's way in metres, or the farthest joint's in radians. */
export function gap(space: Space, from: Target, to: Target): number {
  if (space === "cartesian") return distance(vectorAt(from, 0), vectorAt(to, 0));
  return Math.max(...from.map((value, joint) => Math.abs(value - (to[joint] ?? Number.NaN))));
}
