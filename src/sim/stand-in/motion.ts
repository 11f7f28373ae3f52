import {
  add,
  clamp,
  distance,
  fromAxisAngle,
  multiply,
  norm,
  type Pose,
  type Quaternion,
  scale,
  subtract,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import { across } from "../scenes.js";
import type { Aim } from "./sight.js";

export const CHUNK_ROWS = 16;
const ROW_SECONDS = 0.05;

const SPEED = { across: 0.15, upDown: 0.14, turn: 1.2 };
const ACCELERATION = { shift: 1.0, turn: 6 };
/** Speed over the distance left, in 1/s. */
const GAIN = 6;
const ARRIVED_METRES = 0.005;

/** The fingers count as closed below the first and as open above the second; a cube gives 40 to 57 mm. */
export const CLOSED_METRES = 0.058;
export const OPEN_METRES = 0.07;

/** Where the tool should go, and the height that it keeps on the way. */
export interface Move extends Aim {
  readonly travelHeight: number;
  /** Across the table, if it is to go slower than usual. */
  readonly metresPerSecond?: number;
}

export interface Hand {
  readonly tool: Pose;
  readonly openingMetres: number;
}

/** Without a move, the arm stays where it is. */
export interface Intent {
  readonly move: Move | undefined;
  readonly closed: boolean;
}

export interface Step {
  readonly shift: Vec3;
  readonly turn: Vec3;
}

interface Sample {
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly spin: Vec3;
}

const STILL: Vec3 = [0, 0, 0];

const pointingDown = (yaw: number): Quaternion => multiply(fromAxisAngle([0, 0, yaw]), fromAxisAngle([0, Math.PI, 0]));
const limit = (v: Vec3, most: number): Vec3 => (norm(v) > most ? scale(v, most / norm(v)) : v);
const ramp = (value: number, from: number, to: number): number => clamp((value - from) / (to - from), 0, 1);

const angleLeft = (tool: Pose, aim: Aim): number => norm(turnBetween(tool.rotation, pointingDown(aim.yaw)));

export const raised = ({ position, yaw }: Aim, metres: number): Aim => ({
  position: add(position, [0, 0, metres]),
  yaw,
});
export const straightTo = (aim: Aim): Move => ({ ...aim, travelHeight: 0 });
export const arrived = (tool: Pose, aim: Aim): boolean =>
  distance(tool.position, aim.position) < ARRIVED_METRES && angleLeft(tool, aim) < 0.06;

/** Rises before it travels, and comes down through a funnel once it is over the goal and turned for it. */
function wantedVelocity(tool: Pose, move: Move): Vec3 {
  const [x, y] = subtract(move.position, tool.position);
  const height = tool.position[2];
  const astray = across(move.position, tool.position) + 0.06 * angleLeft(tool, move);
  const floor = move.position[2] + Math.max(0, move.travelHeight - move.position[2]) * ramp(astray, 0.012, 0.04);
  const clear = Math.max(ramp(height, move.travelHeight - 0.04, move.travelHeight - 0.015), ramp(astray, 0.03, 0.02));
  const sideways = scale(limit([GAIN * x, GAIN * y, 0], move.metresPerSecond ?? SPEED.across), clear);
  return add(sideways, [0, 0, clamp(GAIN * (floor - height), -SPEED.upDown, SPEED.upDown)]);
}

/** Turns moves into chunks. Each starts at the observed pose, at the speed that the last chunk had there. */
export class Motion {
  #last: Sample[] = [];

  plan(observed: Pose, move: Move | undefined): Step[] {
    const away = (sample: Sample) => distance(sample.position, observed.position);
    const [nearest] = this.#last.filter((sample) => away(sample) < 0.01).sort((a, b) => away(a) - away(b));
    let velocity = nearest?.velocity ?? STILL;
    let spin = nearest?.spin ?? STILL;
    let tool = observed;
    this.#last = [{ position: tool.position, velocity: STILL, spin: STILL }];
    return Array.from({ length: CHUNK_ROWS }, () => {
      const wanted = move ? wantedVelocity(tool, move) : STILL;
      const turnLeft = move ? turnBetween(tool.rotation, pointingDown(move.yaw)) : STILL;
      // Low down, a turning hand would sweep its neighbours away.
      const free = move && norm(turnLeft) > 0.25 ? ramp(tool.position[2], 0.04, 0.07) : 1;
      const wantedSpin = scale(limit(scale(turnLeft, GAIN), SPEED.turn), free);
      velocity = add(velocity, limit(subtract(wanted, velocity), ACCELERATION.shift * ROW_SECONDS));
      spin = add(spin, limit(subtract(wantedSpin, spin), ACCELERATION.turn * ROW_SECONDS));
      const step = { shift: scale(velocity, ROW_SECONDS), turn: scale(spin, ROW_SECONDS) };
      tool = { position: add(tool.position, step.shift), rotation: multiply(fromAxisAngle(step.turn), tool.rotation) };
      this.#last.push({ position: tool.position, velocity, spin });
      return step;
    });
  }
}
