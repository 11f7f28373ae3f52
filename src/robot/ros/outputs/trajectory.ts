import type { Command } from "../../reflex/buffers.js";
import { type Cdr, createCdr } from "../cdr.js";
import type { RosHost } from "../hardware.js";
import { type ArmJoint, JointRamp } from "./arm-joint.js";
import { badController, type Controller, type Rest, requireJoints } from "./controller.js";
import { Curve, type Knot, SHORTEST_PIECE_SECONDS, timeOf } from "./curve.js";
import type { Parameters } from "./parameters.js";
import { delayOf } from "./settings.js";
import { SteadyStamps } from "./steady-stamps.js";

/** A controller drops a trajectory that ends in the past, so each rests this long: a late stop still counts. */
const REST_SECONDS = 0.5;
const SHORTEST_GLIDE_SECONDS = 0.01;
/** Of the buffer: how far the stamps may lag the robot's clock while the arm moves. */
const STAMP_PLAY_SHARE = 0.25;
/** Twice what the longest buffer holds at 1 kHz. Beyond it, the oldest points are left out. */
const MAX_POINTS = 160;

/** ros2_control's joint trajectory controller, and UR's scaled one. */
export class TrajectoryController implements Controller {
  readonly #names: readonly string[];
  readonly #delay: number;
  readonly #cdr: Cdr;
  readonly #curve: Curve;
  readonly #ramp: JointRamp;
  readonly #stamps: SteadyStamps;
  readonly #values: Float64Array;
  #at = 0;
  #written = false;

  constructor(
    private readonly host: RosHost,
    private readonly armJoint: ArmJoint | undefined,
  ) {
    const { reflex, settings } = host;
    const { openPosition = 1, closedPosition = 0 } = settings.ros.gripper;
    this.#names = armJoint ? [...reflex.jointNames, armJoint.name] : reflex.jointNames;
    this.#delay = delayOf(settings.ros.arm);
    this.#cdr = createCdr(this.#names);
    this.#curve = new Curve(reflex.jointNames.length, this.#delay - SHORTEST_PIECE_SECONDS);
    this.#ramp = new JointRamp(Math.abs(openPosition - closedPosition) / settings.gripper.travelSeconds);
    this.#stamps = new SteadyStamps(host.clock, STAMP_PLAY_SHARE * settings.ros.arm.bufferSeconds);
    this.#values = new Float64Array((MAX_POINTS + 1) * (1 + 3 * this.#names.length));
  }

  /** So that the last message is a pure stop, which no delay can turn into motion. */
  get behind(): boolean {
    return (this.#curve.movesUntil ?? Infinity) < this.#at;
  }

  async check(parameters: Parameters): Promise<void> {
    const joints = await parameters.texts("joints");
    if (joints) requireJoints(parameters, joints, this.#names, !(await parameters.flag("allow_partial_joints_goal")));
    if ((await parameters.text("interpolation_method")) === "none") {
      throw badController(parameters, "would jump from point to point. Set its interpolation_method to splines.");
    }
    if ((await parameters.flag("interpolate_from_desired_state")) || (await parameters.flag("open_loop_control")))
      return;
    this.host.warn(
      `${parameters.node} (ros.arm.node) restarts each trajectory from the measured state, so the arm may stutter. ` +
        "Set its interpolate_from_desired_state (open_loop_control on Humble) to true.",
    );
  }

  take(command: Command): void {
    this.#at = command.at;
    this.#written = false;
    if (command.restarted) this.#ramp.forget();
    this.#curve.take(command);
  }

  stand({ braked, until }: Rest, now: number): void {
    this.#at = now;
    this.#written = false;
    this.#curve.restAt(braked, now, Math.max(until - this.#delay, now - this.#delay + SHORTEST_GLIDE_SECONDS));
  }

  write(bytes: Buffer): number {
    if (this.#written) {
      this.#at = this.host.clock.now();
      this.#curve.linger(this.#at);
    }
    this.#written = true;
    const at = this.#at;
    if (this.armJoint) {
      if (this.armJoint.position === undefined) return 0;
      this.#ramp.aim(this.armJoint.position, at);
    }
    const { knots } = this.#curve;
    let count = 0;
    for (let index = Math.max(knots.length - MAX_POINTS, 0); index < knots.length; index++) {
      const knot = knots[index] as Knot;
      this.#put(count++, knot, timeOf(knot));
    }
    const last = knots.at(-1) as Knot;
    this.#put(count++, last, Math.max(timeOf(last) + REST_SECONDS, this.armJoint ? this.#ramp.endsAt : 0));

    const [whole, fraction] = this.#stamps.of(at, this.#curve.movesUntil !== undefined);
    return this.#cdr.writeTrajectory(bytes, this.#values, count, whole, fraction);
  }

  /** The gripper's joint rests at every point, so that no spline carries it past its goal. */
  #put(index: number, knot: Knot, time: number): void {
    const values = this.#values;
    const width = this.#names.length;
    const start = index * (1 + 3 * width);
    if (this.armJoint) {
      const joints = width - 1;
      for (let block = 0; block < 3; block++) {
        values.set(knot.subarray(1 + block * joints, 1 + (block + 1) * joints), start + 1 + block * width);
      }
      values[start + width] = this.#ramp.at(time);
    } else {
      values.set(knot, start);
    }
    values[start] = time - this.#at + this.#delay;
  }
}
