// For the served cell's controllers. It shares nothing with the reflex's.
import {
  compose,
  cross,
  fromAxisAngle,
  NO_ROTATION,
  type Pose,
  rotate,
  scale,
  subtract,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import { LINKS, TOOL_OFFSET_METRES } from "../arm.js";

/** A shift and a turn along the base's axes, or their rates. */
export interface Twist {
  readonly linear: Vec3;
  readonly angular: Vec3;
}

export const TOOL_MOUNT: Pose = { position: [0, 0, TOOL_OFFSET_METRES], rotation: NO_ROTATION };
const DAMPING = 1e-4;

/** Each link in the frame of the one before. */
export const linkPoses = (joints: readonly number[]): Pose[] =>
  LINKS.map(({ offsetMetres, axis }, i) => ({
    position: [0, 0, offsetMetres],
    rotation: fromAxisAngle(scale(axis, joints[i] as number)),
  }));

export const toolAt = (joints: readonly number[]): Pose => [...linkPoses(joints), TOOL_MOUNT].reduce(compose);

export const between = (from: Pose, to: Pose): Twist => ({
  linear: subtract(to.position, from.position),
  angular: turnBetween(from.rotation, to.rotation),
});

const inner = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, value, i) => sum + value * (b[i] as number), 0);

/** Gauss-Jordan, on rows that end in their right-hand side. A positive definite matrix needs no pivoting. */
function solve(rows: number[][]): number[] {
  rows.forEach((pivot, i) => {
    for (const row of rows) {
      const factor = row === pivot ? 0 : (row[i] as number) / (pivot[i] as number);
      for (let k = i; k < row.length; k++) row[k] = (row[k] as number) - factor * (pivot[k] as number);
    }
  });
  return rows.map((row, i) => (row.at(-1) as number) / (row[i] as number));
}

/** The least motion of the joints that gives the tool this one, by damped least squares. */
export function jointMotion(joints: readonly number[], { linear, angular }: Twist): number[] {
  const frames: Pose[] = [];
  for (const pose of [...linkPoses(joints), TOOL_MOUNT]) {
    const parent = frames.at(-1);
    frames.push(parent ? compose(parent, pose) : pose);
  }
  const tool = frames.at(-1) as Pose;
  const columns = LINKS.map((link, i) => {
    const { position, rotation } = frames[i] as Pose;
    const axis = rotate(rotation, link.axis);
    return [...cross(axis, subtract(tool.position, position)), ...axis];
  });
  const wanted = [...linear, ...angular];
  const rows = wanted.map((_, r) => columns.map((column) => column[r] as number));
  const weights = solve(
    rows.map((row, r) => [...rows.map((other, c) => inner(row, other) + (r === c ? DAMPING : 0)), wanted[r] as number]),
  );
  return columns.map((column) => inner(column, weights));
}

/** Slows all the joints alike, until none is faster than its motor. */
export function withinMotors(velocities: readonly number[]): number[] {
  const over = Math.max(
    1,
    ...LINKS.map(({ velocityRadPerS }, i) => Math.abs(velocities[i] as number) / velocityRadPerS),
  );
  return velocities.map((velocity) => velocity / over);
}

export const advanced = (joints: readonly number[], velocities: readonly number[], seconds: number): number[] =>
  joints.map((position, i) => position + seconds * (velocities[i] as number));
