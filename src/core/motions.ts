import type { Pose, Vec3 } from "./geometry.js";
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

/** One of the spheres that the guard keeps inside the workspace. */
export interface ArmPart {
  readonly name: string;
  readonly centre: Vec3;
  readonly radiusMetres: number;
}

/** What it takes to check a move before it is sent. */
export interface ArmModel {
  readonly ranges: readonly { readonly name: string; readonly lower: number; readonly upper: number }[];
  toolAt(joints: readonly number[]): Pose;
  partsAt(joints: readonly number[]): readonly ArmPart[];
}

/** Geometric moves through the guard. Each resolves at rest, and only those that say so change the grip. */
export interface Motions {
  /** Joint values near the present ones that put the tool there. Moves nothing. */
  solve(pose: Pose): readonly number[] | undefined;
  /** Why the arm could not go through these joint values in turn, from where it is. Moves nothing. */
  problem(route: readonly (readonly number[])[]): string | undefined;
  /** Why the cell's height for an approach or a placement does not suit this arm, with the next step. Moves nothing. */
  misfit(height: "hoverMetres" | "travelMetres", from: readonly number[] | undefined): string | undefined;
  /** Along a line in joint space. */
  toPose(pose: Pose, order: MoveOrder, tolerance?: Tolerance): Promise<Arrival>;
  toJoints(joints: readonly number[], order: MoveOrder, tolerance?: Tolerance): Promise<Arrival>;
  line(pose: Pose, order: MoveOrder): Promise<Arrival>;
  /** Above the box with the present rotation, and settled. `skipped` if the hand is well placed already. */
  approach(box: OrientedBox, order: MoveOrder): Promise<Arrival>;
  /**
   * Opens, comes down on the box, closes and lifts. It is refused while the fingers may hold something. The hand is
   * turned so that the fingers keep clear of `others`.
   */
  grasp(box: OrientedBox, order: MoveOrder, others?: readonly OrientedBox[]): Promise<Arrival>;
  /**
   * Lifts straight up, travels, descends, opens and withdraws. `held` is the thing's box from before its grasp. In a
   * container it keeps clear of `taken`, or without that of where it last let go.
   */
  place(
    target: OrientedBox,
    relation: "in" | "on",
    held: OrientedBox | undefined,
    order: MoveOrder,
    taken?: readonly OrientedBox[],
  ): Promise<Arrival>;
}
