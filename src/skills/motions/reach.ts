import {
  type Box,
  clamp,
  distance,
  interpolate,
  norm,
  type Pose,
  subtract,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import type { ArmModel, ArmPart } from "../../core/motions.js";
import { minimise } from "../../perception/calibration/least-squares.js";
import { widestGap } from "../moves.js";

export interface Workspace extends Box {
  readonly tableHeightMetres: number;
  readonly keepOut: Readonly<Record<string, Box>>;
}

type Joints = readonly number[];

/** A turn of one radian weighs as much as this shift. */
const METRES_PER_RADIAN = 0.2;
/** Pulls a spare joint towards where it is, too weakly to move the tool. */
const STAY_WEIGHT = 1e-3;
/** The guard stops a joint 2 mrad short of its range. */
const RANGE_MARGIN_RADIANS = 0.004;
const SOLVED = { metres: 0.001, radians: 0.01 };
/** Between the points at which a path is checked. The guard still checks all that lies between. */
const STRIDE = { metres: 0.05, radians: 0.2 };
/** More than this within a stride is a leap to another posture, which no straight line makes. */
const LEAP_RADIANS = 1;
/** The guard slides along a boundary, so a move that only grazes one still arrives. */
const GRAZE_METRES = 0.002;

const spot = (position: Vec3): string => `(${position.map((value) => value.toFixed(2)).join(", ")}) m`;

/** Negative inside the box. */
function gapTo({ minMetres, maxMetres }: Box, point: Vec3): number {
  const beyond = point.map((value, i) => Math.max((minMetres[i] as number) - value, value - (maxMetres[i] as number)));
  const widest = Math.max(...beyond);
  return widest <= 0 ? widest : Math.hypot(...beyond.map((value) => Math.max(value, 0)));
}

/** Says where the arm can go, before anything is sent. It replaces none of the guard's checks. */
export class Reach {
  /** Each with how much room a point has before it. */
  readonly #bounds: readonly (readonly [what: string, room: (point: Vec3) => number])[];

  constructor(
    private readonly arm: ArmModel,
    workspace: Workspace,
  ) {
    this.#bounds = [
      ["go below the table", (point) => point[2] - workspace.tableHeightMetres],
      ["leave the workspace", (point) => -gapTo(workspace, point)],
      ...Object.entries(workspace.keepOut).map(
        ([name, box]) => [`enter the keep-out box "${name}"`, (point: Vec3) => gapTo(box, point)] as const,
      ),
    ];
  }

  /** Joint values near `from`, and within their ranges, that put the tool there. */
  solve(pose: Pose, from: Joints): Joints | undefined {
    const { arm } = this;
    const errors = (joints: Joints): [shift: Vec3, turn: Vec3] => {
      const { position, rotation } = arm.toolAt(joints);
      return [subtract(pose.position, position), turnBetween(rotation, pose.rotation)];
    };
    const inRange = (joints: Joints): Joints =>
      arm.ranges.map(({ lower, upper }, i) =>
        clamp(joints[i] as number, lower + RANGE_MARGIN_RADIANS, upper - RANGE_MARGIN_RADIANS),
      );
    const residuals = (joints: Joints): number[] => {
      const [shift, turn] = errors(joints);
      const beyond = inRange(joints).map((value, i) => value - (joints[i] as number));
      const moved = joints.map((value, i) => STAY_WEIGHT * (value - (from[i] as number)));
      return [...shift, ...turn.map((radians) => METRES_PER_RADIAN * radians), ...beyond, ...moved];
    };
    const joints = inRange(minimise(residuals, from));
    const [shift, turn] = errors(joints);
    return norm(shift) < SOLVED.metres && norm(turn) < SOLVED.radians ? joints : undefined;
  }

  /** Why the tool cannot go along straight lines through these poses. */
  lineProblem(from: Joints, poses: readonly Pose[]): string | undefined {
    return [...this.strides(from, poses)].find((stride) => typeof stride === "string");
  }

  /** The joint values at each point of such lines that is checked. Text is their problem, and comes last. */
  *strides(from: Joints, poses: readonly Pose[]): Generator<Joints | string, void> {
    const start = this.arm.partsAt(from);
    let [joints, last] = [from, this.arm.toolAt(from)];
    for (const pose of poses) {
      const way = `on the way to ${spot(pose.position)}`;
      const turn = norm(turnBetween(last.rotation, pose.rotation));
      const strides = Math.ceil(
        Math.max(distance(last.position, pose.position) / STRIDE.metres, turn / STRIDE.radians),
      );
      if (!Number.isFinite(strides)) return yield "the pose is not made of finite numbers";
      for (let stride = 1; stride <= strides; stride++) {
        const next = this.solve(interpolate(last, pose, stride / strides), joints);
        if (next === undefined || widestGap(next, joints) > LEAP_RADIANS) return yield outOfReach(pose);
        const breach = this.#breach(start, next);
        if (breach) return yield `${breach} ${way}`;
        joints = next;
        yield joints;
      }
      last = pose;
    }
  }

  /** Why the arm cannot go along a line in joint space. */
  jointProblem(from: Joints, to: Joints): string | undefined {
    const { arm } = this;
    if (to.length !== from.length) return `${to.length} joint values were given, and the arm has ${from.length} joints`;
    for (const [i, { name, lower, upper }] of arm.ranges.entries()) {
      const value = to[i] as number;
      if (!(Number.isFinite(value) && value >= lower && value <= upper))
        return `${name} cannot go to ${value}: its range is ${lower} to ${upper}`;
    }
    const gap = widestGap(from, to);
    // Only a joint without a range can be asked for so much.
    if (gap > 4 * Math.PI) return "a joint would make more than two turns";
    const start = arm.partsAt(from);
    const strides = Math.ceil(gap / (STRIDE.radians / 4));
    for (let stride = 1; stride <= strides; stride++) {
      const between = from.map((value, i) => value + (stride / strides) * ((to[i] as number) - value));
      const breach = this.#breach(start, between);
      if (breach) return `${breach} on the way to ${spot(arm.toolAt(to).position)}`;
    }
    return undefined;
  }

  /** As in the guard, a part that starts beyond a limit may stay there or come back. */
  #breach(start: readonly ArmPart[], joints: Joints): string | undefined {
    for (const [i, { name, centre, radiusMetres }] of this.arm.partsAt(joints).entries()) {
      const before = (start[i] as ArmPart).centre;
      const [what] =
        this.#bounds.find(([, room]) => room(centre) < Math.min(radiusMetres, room(before)) - GRAZE_METRES) ?? [];
      if (what) return `${name} would ${what}`;
    }
    return undefined;
  }
}

export const outOfReach = ({ position }: Pose): string =>
  `${spot(position)} is out of the arm's reach with that rotation of the hand`;
