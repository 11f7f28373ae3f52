import type { Pose } from "./geometry.js";
import type { OrientedBox } from "./grounding.js";
import type { MoveOrder } from "./skills.js";

/** `refused` means that nothing moved. To have arrived says nothing of any effect. */
export type Arrival =
  | { readonly status: "reached" | "skipped" }
  | { readonly status: "refused" | "blocked" | "timeout" | "aborted"; readonly why: string };

export interface Tolerance {
  /** Of the widest joint error, once the arm has settled. */
  readonly radians?: number | undefined;
  /** For settling, beyond the move's own time. */
  readonly seconds?: number | undefined;
}

/** Geometric moves through the guard. Each resolves at rest, and only those that say so change the grip. */
export interface Motions {
  /** Joint values near the present ones that put the tool there. Moves nothing. */
  solve(pose: Pose): readonly number[] | undefined;
  /** Along a line in joint space. */
  toPose(pose: Pose, order: MoveOrder, tolerance?: Tolerance): Promise<Arrival>;
  toJoints(joints: readonly number[], order: MoveOrder, tolerance?: Tolerance): Promise<Arrival>;
  line(pose: Pose, order: MoveOrder): Promise<Arrival>;
  /** Above the box with the present rotation, and settled. `skipped` if the hand is well placed already. */
  approach(box: OrientedBox, order: MoveOrder): Promise<Arrival>;
  /** Opens, comes down on the box, closes and lifts. It is refused while the fingers may hold something. */
  grasp(box: OrientedBox, order: MoveOrder): Promise<Arrival>;
  /** Lifts straight up, travels, descends, opens and withdraws. `held` is the thing's box from before its grasp. */
  place(target: OrientedBox, relation: "in" | "on", held: OrientedBox | undefined, order: MoveOrder): Promise<Arrival>;
}
