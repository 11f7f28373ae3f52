import type { Pose } from "../../core/geometry.js";
import { MAX_JOINTS } from "../description/description.js";

// Both layouts are those of the structs in native/reflex/messages.hpp; the binding refuses any other length.
const MAX_TAIL_POINTS = 16;
const POINT_LENGTH = 1 + 3 * MAX_JOINTS;
const COMMAND_HEADER = 12;

/** One reading of the arm. A driver overwrites it in place and then calls `step`. NaN means "not measured". */
export class Sample {
  readonly buffer = new Float64Array(8 + 2 * MAX_JOINTS).fill(Number.NaN);
  /** Newtons, in the frame that `OutputSettings.signals.wrench` names. */
  readonly force = this.buffer.subarray(2, 5);
  /** In the order of `jointNames`, as are `efforts`. */
  readonly positions: Float64Array;
  readonly efforts: Float64Array;
  /** The gripper's effort; 1 or 0 for whether it detects something; and by how many seconds its opening is older. */
  readonly grip = this.buffer.subarray(5 + 2 * MAX_JOINTS);

  constructor(joints: number) {
    this.positions = this.buffer.subarray(5, 5 + joints);
    this.efforts = this.buffer.subarray(5 + MAX_JOINTS, 5 + MAX_JOINTS + joints);
  }

  /** On the cell's clock. */
  get observedAt(): number {
    return this.buffer[0] as number;
  }

  set observedAt(seconds: number) {
    this.buffer[0] = seconds;
  }

  get openingMetres(): number | undefined {
    return Number.isNaN(this.buffer[1]) ? undefined : this.buffer[1];
  }

  set openingMetres(metres: number | undefined) {
    this.buffer[1] = metres ?? Number.NaN;
  }
}

/** The joints' state at one moment. Between two points of a tail, jerk is constant. */
export class TimedPoint {
  readonly #values: Float64Array;
  readonly positions: Float64Array;
  readonly velocities: Float64Array;
  readonly accelerations: Float64Array;

  constructor(values: Float64Array, joints: number) {
    const part = (index: number): Float64Array => values.subarray(1 + index * MAX_JOINTS).subarray(0, joints);
    this.#values = values;
    this.positions = part(0);
    this.velocities = part(1);
    this.accelerations = part(2);
  }

  /** Counted from the command's `at`. */
  get afterSeconds(): number {
    return this.#values[0] as number;
  }
}

function poseAt(values: ArrayLike<number>, start: number): Pose {
  const at = (offset: number): number => values[start + offset] as number;
  return { position: [at(0), at(1), at(2)], rotation: { w: at(3), x: at(4), y: at(5), z: at(6) } };
}

/** What the arm may be told. Each `step` and `tick` overwrites it in place. */
export class Command {
  readonly buffer = new Float64Array(COMMAND_HEADER + (1 + MAX_TAIL_POINTS) * POINT_LENGTH);
  /** The commanded state at `at`. */
  readonly positions: Float64Array;
  readonly velocities: Float64Array;
  readonly accelerations: Float64Array;
  /** The first `tailLength` are what follows `at`: motion until the next sample is due, then braking to rest. */
  readonly tail: readonly TimedPoint[];

  constructor(joints: number) {
    const point = (index: number): TimedPoint =>
      new TimedPoint(this.buffer.subarray(COMMAND_HEADER + index * POINT_LENGTH), joints);
    const now = point(0);
    this.positions = now.positions;
    this.velocities = now.velocities;
    this.accelerations = now.accelerations;
    this.tail = Array.from({ length: MAX_TAIL_POINTS }, (_, index) => point(index + 1));
  }

  /** While false, publish nothing: the rest of this command is stale, and the arm keeps its last one. */
  get send(): boolean {
    return this.buffer[0] === 1;
  }

  /**
   * Its joints start from the measured ones, not from the command before, as at first and after a stop. A trajectory
   * then begins with a lead-in: one resting point, far enough ahead for the controller to glide there.
   */
  get restarted(): boolean {
    return this.buffer[1] === 1;
  }

  get at(): number {
    return this.buffer[2] as number;
  }

  /**
   * Undefined until a row has commanded the gripper since sending began; keep the last goal meanwhile.
   * Zero closes with the gripper's force.
   */
  get openingMetres(): number | undefined {
    return Number.isNaN(this.buffer[3]) ? undefined : this.buffer[3];
  }

  /** At least 1 in a command that is to be sent. */
  get tailLength(): number {
    return this.buffer[4] as number;
  }

  /** The tool's pose at `positions`. */
  get tool(): Pose {
    return poseAt(this.buffer, 5);
  }
}
