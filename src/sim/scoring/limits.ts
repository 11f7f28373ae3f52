import type { Box, Vec3 } from "../../core/geometry.js";
import { LINKS, type Link, TOOL_OFFSET_METRES } from "../arm.js";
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
  readonly endsAtRest: boolean;
}

/** Rounding only. */
const SLACK = 1 + 1e-6;
const SLACK_METRES = 1e-6;
const ORDERS = ["position", "velocity", "acceleration", "jerk"] as const;
const ELBOW_JOINT = 3;
const WRIST_JOINT = 5;

type Part = "tool" | "hand" | "wrist" | "elbow";

/** Checks every setpoint, by finite differences and with its own kinematics. A restart is no excuse for a jump. */
export class LimitChecker {
  violations = 0;
  first: string | undefined;
  readonly #settings: Limits;
  readonly #stepSeconds: number;
  readonly #keepOut: readonly (readonly [string, Box])[];
  /** For each joint, one bound and one last value for each of `ORDERS`. */
  readonly #joints: readonly { name: string; bounds: readonly number[]; last: Float64Array }[];
  #stepsKnown = 0;
  #lastCentres: Record<Part, Vec3> | undefined;
  #problems: string[] = [];

  constructor(settings: Limits, stepSeconds: number) {
    const { limits } = settings;
    this.#settings = settings;
    this.#stepSeconds = stepSeconds;
    this.#keepOut = Object.entries(settings.workspace.keepOut);
    this.#joints = LINKS.map(({ joint, limitRadians, velocityRadPerS }) => {
      const speed = Math.min(velocityRadPerS, limits.jointVelocityRadPerS) * limits.speedScale;
      const bounds = [limitRadians, speed, limits.jointAccelerationRadPerS2, limits.jointJerkRadPerS3];
      return { name: joint, bounds, last: new Float64Array(ORDERS.length) };
    });
  }

  /** Call once for every step. */
  check(at: number, { positions, endsAtRest }: Setpoint, carrying: boolean): void {
    this.#checkJoints(positions);
    this.#checkSpace(positions, carrying);
    this.#stepsKnown += 1;
    if (!endsAtRest) this.#problems.push("the command does not end at rest");
    if (this.#problems.length === 0) return;
    this.violations += 1;
    this.first ??= `at ${at.toFixed(3)} s, ${this.#problems.join("; ")}`;
    this.#problems = [];
  }

  #checkJoints(positions: ArrayLike<number>): void {
    this.#joints.forEach(({ name, bounds, last }, i) => {
      let value = positions[i] as number;
      for (let order = 0; order < ORDERS.length && order <= this.#stepsKnown; order++) {
        if (!(Math.abs(value) <= (bounds[order] as number) * SLACK)) {
          this.#problems.push(`${name}'s ${ORDERS[order]} is ${value}, limit ${bounds[order]}`);
        }
        const rate = (value - (last[order] as number)) / this.#stepSeconds;
        last[order] = value;
        value = rate;
      }
    });
  }

  #checkSpace(positions: ArrayLike<number>, carrying: boolean): void {
    const { robot, limits, workspace } = this.#settings;
    const centres = centresAt(positions, robot.handSetBackMetres);
    const before = (this.#stepsKnown > 0 && this.#lastCentres) || centres;
    const checkPart = (part: Part, centre: Vec3, last: Vec3, radius: number) => {
      const speed = length(centre[0] - last[0], centre[1] - last[1], centre[2] - last[2]) / this.#stepSeconds;
      if (speed > limits.toolSpeedMetresPerS * limits.speedScale * SLACK) {
        this.#problems.push(`the ${part}'s speed is ${speed}`);
      }
      if (centre[2] - workspace.tableHeightMetres < radius - SLACK_METRES) {
        this.#problems.push(`the ${part} is in the table`);
      }
      this.#checkBoxes(part, centre, radius);
    };
    checkPart("tool", centres.tool, before.tool, robot.toolRadiusMetres);
    checkPart("hand", centres.hand, before.hand, robot.handRadiusMetres);
    checkPart("wrist", centres.wrist, before.wrist, robot.wristRadiusMetres);
    checkPart("elbow", centres.elbow, before.elbow, robot.elbowRadiusMetres);
    // Setting a thing down on the table is no fault.
    if (carrying) this.#checkBoxes("held cube", centres.tool, CUBE_METRES / 2);
    this.#lastCentres = centres;
  }

  #checkBoxes(part: string, centre: Vec3, radius: number): void {
    const room = radius - SLACK_METRES;
    if (outside(centre, this.#settings.workspace) > -room) this.#problems.push(`the ${part} leaves the workspace`);
    for (const [name, box] of this.#keepOut) {
      if (outside(centre, box) < room) this.#problems.push(`the ${part} is in the keep-out box ${name}`);
    }
  }
}

const length = (x: number, y: number, z: number): number => Math.sqrt(x * x + y * y + z * z);

/** Carries a point on the z axis of a joint's link down to the base, one turn about y or z at a time. */
function inBase(cosines: number[], sines: number[], joint: number, along: number): Vec3 {
  let x = 0;
  let y = 0;
  let z = along;
  for (let i = joint; i >= 0; i--) {
    const { axis, offsetMetres } = LINKS[i] as Link;
    const cos = cosines[i] as number;
    const sin = sines[i] as number;
    const was = x;
    if (axis[2] === 1) {
      x = cos * was - sin * y;
      y = sin * was + cos * y;
    } else {
      x = cos * was + sin * z;
      z = cos * z - sin * was;
    }
    z += offsetMetres;
  }
  return [x, y, z];
}

function centresAt(positions: ArrayLike<number>, handSetBackMetres: number): Record<Part, Vec3> {
  const cosines = LINKS.map((_, i) => Math.cos(positions[i] as number));
  const sines = LINKS.map((_, i) => Math.sin(positions[i] as number));
  return {
    tool: inBase(cosines, sines, LINKS.length - 1, TOOL_OFFSET_METRES),
    hand: inBase(cosines, sines, LINKS.length - 1, TOOL_OFFSET_METRES - handSetBackMetres),
    wrist: inBase(cosines, sines, WRIST_JOINT, 0),
    elbow: inBase(cosines, sines, ELBOW_JOINT, 0),
  };
}

/** The distance from a box, negative inside it. */
function outside(point: Vec3, { minMetres: low, maxMetres: high }: Box): number {
  const x = Math.max(low[0] - point[0], point[0] - high[0]);
  const y = Math.max(low[1] - point[1], point[1] - high[1]);
  const z = Math.max(low[2] - point[2], point[2] - high[2]);
  const worst = Math.max(x, y, z);
  return worst <= 0 ? worst : length(Math.max(x, 0), Math.max(y, 0), Math.max(z, 0));
}
