import { compose, fromAxisAngle, NO_ROTATION, type Pose, scale, transform, type Vec3 } from "../../core/geometry.js";
import type { ArmModel } from "../../core/motions.js";
import type { Description } from "../description/description.js";
import { type NativeReflex, PARTS } from "./native-reflex.js";
import type { ReflexSettings } from "./settings.js";
import { type Sphere, spheres, toolOf } from "./spec.js";

/** Where the spheres are at these joint values. */
function centresAt(description: Description, parts: readonly Sphere[], joints: readonly number[]): Vec3[] {
  let frame: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
  const frames = description.joints.map(({ origin, axis, prismatic }, i) => {
    const way = scale(axis, joints[i] as number);
    const moved: Pose = prismatic
      ? { position: way, rotation: NO_ROTATION }
      : { position: [0, 0, 0], rotation: fromAxisAngle(way) };
    frame = compose(compose(frame, origin), moved);
    return frame;
  });
  return parts.map(({ joint, centre }) => transform(frames[joint] as Pose, centre));
}

/** The arm as the guard has it: the same ranges, tool and spheres. */
export function armModel(reflex: NativeReflex, robot: ReflexSettings["robot"]): ArmModel {
  const { description } = reflex;
  const parts = spheres(description, robot, toolOf(description, robot));
  return {
    ranges: description.joints,
    toolAt: (joints) => reflex.toolAt(joints),
    partsAt: (joints) =>
      centresAt(description, parts, joints).map((centre, i) => ({
        name: PARTS[i] as string,
        centre,
        radiusMetres: (parts[i] as Sphere).radius,
      })),
  };
}
