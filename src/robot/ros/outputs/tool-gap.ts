import { distance, norm, type Pose, turnBetween } from "../../../core/geometry.js";

/** As in native/reflex/leash.hpp: a turn counts as the shift of a point about a hand's length from the tool. */
export const METRES_PER_RADIAN = 0.1;

export const toolGap = (a: Pose, b: Pose): number =>
  Math.max(distance(a.position, b.position), METRES_PER_RADIAN * norm(turnBetween(a.rotation, b.rotation)));
