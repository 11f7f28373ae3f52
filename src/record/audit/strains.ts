import {
  add,
  type Box,
  compose,
  distance,
  fromAxisAngle,
  NO_ROTATION,
  norm,
  type Pose,
  rotate,
  scale,
  transform,
  type Vec3,
} from "../../core/geometry.js";
import type { Description } from "../../robot/description/description.js";
import type { ReflexSettings } from "../../robot/reflex/settings.js";
import { spheres, toolOf } from "../../robot/reflex/spec.js";
import { type Path, STEP_SECONDS } from "./path.js";

/** A limit that the recorded motion is at or beyond. It only explains; whether it binds is the native guard's to show. */
export interface Strain {
  /** The config key. */
  readonly limit: string;
  /** The joint or the part. */
  readonly subject: string;
  /** A speed or an acceleration; or how far beyond a boundary, and then `allowed` is zero. */
  readonly value: number;
  readonly allowed: number;
  readonly unit: string;
}

const PARTS = ["the tool", "the held thing", "the hand", "the wrist", "the elbow"] as const;
const HELD = 1;
/** The guard cruises a little under a speed limit. */
const CRUISE_SHARE = 0.93;
/** Differences are taken over this many steps each way. */
const SPEED_STEPS = 2;
const ACCELERATION_STEPS = 5;

export const severity = ({ value, allowed }: Strain): number => value / (allowed || 1);

/** Negative inside. */
function distanceTo({ minMetres, maxMetres }: Box, point: Vec3): number {
  const beyond = (axis: 0 | 1 | 2): number => Math.max(minMetres[axis] - point[axis], point[axis] - maxMetres[axis]);
  const [x, y, z] = [beyond(0), beyond(1), beyond(2)];
  const most = Math.max(x, y, z);
  return most > 0 ? norm([Math.max(x, 0), Math.max(y, 0), Math.max(z, 0)]) : most;
}

/** Measures a path against the cell's limits. */
export class Strains {
  readonly #spheres: ReturnType<typeof spheres>;
  readonly #centres = new WeakMap<readonly number[], Vec3[]>();
  readonly #floor: number;
  /** `depth` is how far it reaches below the tool. */
  #held: { readonly radius: number; readonly depth: number } | undefined;

  constructor(
    private readonly description: Description,
    private readonly settings: ReflexSettings,
  ) {
    this.#spheres = spheres(description, settings.robot, toolOf(description, settings.robot));
    this.#floor = Math.max(settings.workspace.minMetres[2], settings.workspace.tableHeightMetres);
  }

  /** Of the guard's parts, with the tool's first. */
  centres(joints: readonly number[]): Vec3[] {
    const known = this.#centres.get(joints);
    if (known) return known;
    let frame: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
    const frames = this.description.joints.map(({ origin, axis, prismatic }, joint) => {
      const way = scale(axis, joints[joint] as number);
      frame = compose(frame, origin);
      frame = prismatic
        ? { ...frame, position: add(frame.position, rotate(frame.rotation, way)) }
        : compose(frame, { position: [0, 0, 0], rotation: fromAxisAngle(way) });
      return frame;
    });
    const centres = this.#spheres.map(({ joint, centre }) => transform(frames[joint] as Pose, centre));
    this.#centres.set(joints, centres);
    return centres;
  }

  /** At the path's present; one limit may come several times. */
  of(path: Path): Strain[] {
    const { holding, radiusMetres } = path.present;
    const joints = path.jointsAt(0);
    const height = (this.centres(joints)[0] as Vec3)[2] - this.#floor;
    const depth = Math.max(0, Math.min(height, radiusMetres / 2));
    this.#held = holding ? (this.#held ?? { radius: radiusMetres, depth }) : undefined;
    return [...this.#ofJoints(path), ...this.#ofSpeed(path), ...this.boundariesCrossed(joints)];
  }

  *#ofJoints(path: Path): Generator<Strain> {
    const { speedScale, jointVelocityRadPerS, jointAccelerationRadPerS2 } = this.settings.limits;
    for (const [joint, { name: subject, maxVelocity, prismatic }] of this.description.joints.entries()) {
      const at = (steps: number): number => path.jointsAt(steps)[joint] as number;
      const unit = prismatic ? "m" : "rad";
      const speed = Math.abs(at(SPEED_STEPS) - at(-SPEED_STEPS)) / (2 * SPEED_STEPS * STEP_SECONDS);
      const allowed = speedScale * Math.min(jointVelocityRadPerS, maxVelocity);
      if (speed > CRUISE_SHARE * allowed) {
        const limit = maxVelocity < jointVelocityRadPerS ? "robot.urdf" : "limits.jointVelocityRadPerS";
        yield { limit, subject, value: speed, allowed, unit: `${unit}/s` };
      }
      const bend = at(ACCELERATION_STEPS) - 2 * at(0) + at(-ACCELERATION_STEPS);
      const value = Math.abs(bend) / (ACCELERATION_STEPS * STEP_SECONDS) ** 2;
      if (value > jointAccelerationRadPerS2 && path.known(ACCELERATION_STEPS)) {
        const limit = "limits.jointAccelerationRadPerS2";
        yield { limit, subject, value, allowed: jointAccelerationRadPerS2, unit: `${unit}/s²` };
      }
    }
  }

  *#ofSpeed(path: Path): Generator<Strain> {
    const allowed = this.settings.limits.speedScale * this.settings.limits.toolSpeedMetresPerS;
    const before = this.centres(path.jointsAt(-SPEED_STEPS));
    const after = this.centres(path.jointsAt(SPEED_STEPS));
    for (const [part, subject] of PARTS.entries()) {
      const value = distance(before[part] as Vec3, after[part] as Vec3) / (2 * SPEED_STEPS * STEP_SECONDS);
      if (value <= CRUISE_SHARE * allowed) continue;
      yield { limit: "limits.toolSpeedMetresPerS", subject, value, allowed, unit: "m/s" };
    }
  }

  *boundariesCrossed(joints: readonly number[]): Generator<Strain> {
    for (const [joint, { name: subject, lower, upper, prismatic }] of this.description.joints.entries()) {
      const value = Math.max(lower - (joints[joint] as number), (joints[joint] as number) - upper);
      if (value > 0) yield { limit: "robot.urdf", subject, value, allowed: 0, unit: prismatic ? "m" : "rad" };
    }
    const { minMetres, maxMetres, tableHeightMetres, keepOut } = this.settings.workspace;
    const centres = this.centres(joints);
    const floor = this.#floor;
    for (const [part, subject] of PARTS.entries()) {
      const held = part === HELD ? this.#held : undefined;
      if (part === HELD && held === undefined) continue;
      const [x, y, z] = centres[part] as Vec3;
      const radius = held?.radius ?? this.#spheres[part]?.radius ?? 0;
      const depth = held?.depth ?? radius;
      const beyond: [string, number][] = [
        [tableHeightMetres < floor ? "workspace.minMetres" : "workspace.tableHeightMetres", floor - z + depth],
        ["workspace.minMetres", Math.max(minMetres[0] - x, minMetres[1] - y) + radius],
        ["workspace.maxMetres", Math.max(x - maxMetres[0], y - maxMetres[1], z - maxMetres[2]) + radius],
      ];
      for (const [name, box] of Object.entries(keepOut)) {
        beyond.push([`workspace.keepOut.${name}`, radius - distanceTo(box, [x, y, z])]);
      }
      for (const [limit, value] of beyond) if (value > 0) yield { limit, subject, value, allowed: 0, unit: "m" };
    }
  }
}
