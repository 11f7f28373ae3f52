import {
  type Box,
  compose,
  distance,
  fromAxisAngle,
  NO_ROTATION,
  type Pose,
  scale,
  transform,
  type Vec3,
} from "../../core/geometry.js";
import { LINKS, TOOL_OFFSET_METRES } from "../arm.js";
import { CUBE_METRES } from "../scenes.js";

/** The config's own words, read here without the guard's help. */
export interface Limits {
  readonly robot: {
    readonly toolRadiusMetres: number;
    readonly handRadiusMetres: number;
    readonly handSetBackMetres: number;
    readonly wristRadiusMetres: number;
    readonly elbowRadiusMetres: number;
  };
  readonly limits: {
    readonly speedScale: number;
    readonly jointVelocityRadPerS: number;
    readonly jointAccelerationRadPerS2: number;
    readonly jointJerkRadPerS3: number;
    readonly toolSpeedMetresPerS: number;
  };
  readonly workspace: Box & { readonly tableHeightMetres: number; readonly keepOut: Readonly<Record<string, Box>> };
}

/** What the servos were told for one step. */
export interface Setpoint {
  readonly positions: ArrayLike<number>;
  /** It starts again from the measured state, so differences with the one before mean nothing. */
  readonly restarted: boolean;
  readonly endsAtRest: boolean;
}

interface Part {
  readonly name: string;
  readonly centre: Vec3;
  readonly radius: number;
}

/** Rounding only. */
const SLACK = 1 + 1e-6;
const SLACK_METRES = 1e-6;
const DERIVATIVES = ["velocity", "acceleration", "jerk"] as const;

/** Checks every setpoint, by finite differences and with its own kinematics. */
export class LimitChecker {
  violations = 0;
  first: string | undefined;
  readonly #settings: Limits;
  readonly #stepSeconds: number;
  /** The last positions, then as many of their derivatives as are known. */
  #last: number[][] = [];
  #lastParts: Part[] = [];

  constructor(settings: Limits, stepSeconds: number) {
    this.#settings = settings;
    this.#stepSeconds = stepSeconds;
  }

  /** Call once for every step. */
  check(at: number, setpoint: Setpoint, carrying: boolean): void {
    if (setpoint.restarted) [this.#last, this.#lastParts] = [[], []];
    const positions = Array.from(setpoint.positions);
    const problems = [...this.#jointProblems(positions), ...this.#spaceProblems(positions, carrying)];
    if (!setpoint.endsAtRest) problems.push("the command does not end at rest");
    if (problems.length === 0) return;
    this.violations += 1;
    this.first ??= `at ${at.toFixed(3)} s, ${problems.join("; ")}`;
  }

  #jointProblems(positions: number[]): string[] {
    const { limits } = this.#settings;
    const orders = [positions];
    for (const before of this.#last.slice(0, DERIVATIVES.length)) {
      const now = orders.at(-1) as number[];
      orders.push(now.map((value, i) => (value - (before[i] as number)) / this.#stepSeconds));
    }
    this.#last = orders;
    const problems: string[] = [];
    LINKS.forEach(({ joint, limitRadians, velocityRadPerS }, i) => {
      const speed = Math.min(velocityRadPerS, limits.jointVelocityRadPerS) * limits.speedScale;
      const bounds = [limitRadians, speed, limits.jointAccelerationRadPerS2, limits.jointJerkRadPerS3];
      orders.forEach((values, order) => {
        if (Math.abs(values[i] as number) <= (bounds[order] as number) * SLACK) return;
        problems.push(`${joint}'s ${DERIVATIVES[order - 1] ?? "position"} is ${values[i]}, limit ${bounds[order]}`);
      });
    });
    return problems;
  }

  #spaceProblems(positions: number[], carrying: boolean): string[] {
    const { limits, workspace } = this.#settings;
    const parts = this.#parts(positions, carrying);
    const problems: string[] = [];
    parts.forEach(({ name, centre, radius }, i) => {
      const room = radius - SLACK_METRES;
      const speed = distance(centre, this.#lastParts[i]?.centre ?? centre) / this.#stepSeconds;
      if (speed > limits.toolSpeedMetresPerS * limits.speedScale * SLACK) problems.push(`${name}'s speed is ${speed}`);
      if (outside(centre, workspace) > -room) problems.push(`${name} leaves the workspace`);
      // Setting a thing down on the table is no fault.
      if (name !== "the held cube" && centre[2] - workspace.tableHeightMetres < room) {
        problems.push(`${name} is in the table`);
      }
      for (const [label, box] of Object.entries(workspace.keepOut)) {
        if (outside(centre, box) < room) problems.push(`${name} is in the keep-out box ${label}`);
      }
    });
    this.#lastParts = parts;
    return problems;
  }

  #parts(positions: number[], carrying: boolean): Part[] {
    const { robot } = this.#settings;
    let frame: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
    const origins = LINKS.map(({ offsetMetres, axis }, i) => {
      const rotation = fromAxisAngle(scale(axis, positions[i] as number));
      frame = compose(frame, { position: [0, 0, offsetMetres], rotation });
      return frame.position;
    });
    const tool = transform(frame, [0, 0, TOOL_OFFSET_METRES]);
    const hand = transform(frame, [0, 0, TOOL_OFFSET_METRES - robot.handSetBackMetres]);
    return [
      { name: "the tool", centre: tool, radius: robot.toolRadiusMetres },
      { name: "the hand", centre: hand, radius: robot.handRadiusMetres },
      { name: "the wrist", centre: origins[5] as Vec3, radius: robot.wristRadiusMetres },
      { name: "the elbow", centre: origins[3] as Vec3, radius: robot.elbowRadiusMetres },
      ...(carrying ? [{ name: "the held cube", centre: tool, radius: CUBE_METRES / 2 }] : []),
    ];
  }
}

/** The distance from a box, negative inside it. */
function outside(point: Vec3, { minMetres, maxMetres }: Box): number {
  const gap = (axis: 0 | 1 | 2) => Math.max(minMetres[axis] - point[axis], point[axis] - maxMetres[axis]);
  const [x, y, z] = [gap(0), gap(1), gap(2)];
  const worst = Math.max(x, y, z);
  return worst <= 0 ? worst : Math.hypot(Math.max(x, 0), Math.max(y, 0), Math.max(z, 0));
}
