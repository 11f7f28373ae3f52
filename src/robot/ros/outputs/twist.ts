import { add, compose, norm, type Pose, scale, subtract, turnBetween, type Vec3 } from "../../../core/geometry.js";
import type { Command } from "../../reflex/buffers.js";
import { type Cdr, createCdr } from "../cdr.js";
import type { RosHost } from "../hardware.js";
import { stated } from "../stated.js";
import { badController, type Controller } from "./controller.js";
import { LINK_KEY, requireEnd } from "./links.js";
import type { Parameters } from "./parameters.js";
import { SERVO, Servo } from "./servo.js";
import { METRES_PER_RADIAN, toolGap } from "./tool-gap.js";

/** Low enough to be stable behind a quarter of a second of lag. */
const GAIN_PER_S = 4;
const NUDGE_SECONDS = 1e-3;
const RESTING_RAD_PER_S = 1e-3;
/** Servo adds twists to its own last command, so one that keeps pushing a blocked arm would wind it up. */
const LONGEST_PUSH_METRES = 0.01;
const STIRRED_METRES = 0.001;

type Twist = readonly [linear: Vec3, angular: Vec3];
const STILL: Twist = [
  [0, 0, 0],
  [0, 0, 0],
];

const rateBetween = (from: Pose, to: Pose, perSecond: number): Twist => [
  scale(subtract(to.position, from.position), perSecond),
  scale(turnBetween(from.rotation, to.rotation), perSecond),
];

/** MoveIt Servo in its twist mode: the command's own velocity, and a little more to close the gap to the arm. */
export class ServoTwistController implements Controller {
  readonly #servo: Servo;
  readonly #end: Pose;
  readonly #cdr: Cdr;
  readonly #values = new Float64Array(6);
  readonly #positions: number[] = [];
  readonly #velocities: number[] = [];
  /** Metres and radians a second: what one unit of a command means, and the most that may be sent. */
  #units = { linear: 1, angular: 1 };
  #caps = { linear: 0, angular: 0 };
  #recent: { readonly at: number; readonly pose: Pose }[] = [];
  #push: { readonly from: Pose; metres: number } | undefined;
  #at = 0;
  /** Since a stop, the command has come to rest. Only a restart moves the arm again. */
  #ended = false;

  constructor(private readonly host: RosHost) {
    this.#servo = new Servo(host, "twist");
    this.#end = requireEnd(host, stated(host.settings.ros.arm.controlledLink, LINK_KEY), LINK_KEY);
    this.#cdr = createCdr([], host.reflex.description.rootLink);
  }

  async check(parameters: Parameters): Promise<void> {
    const { limits, ros } = this.host.settings;
    const unit = await parameters.text(`${SERVO}command_in_type`);
    const linear = (await parameters.number(`${SERVO}scale.linear`)) ?? 0;
    const angular = (await parameters.number(`${SERVO}scale.rotational`)) ?? 0;
    const unitless = unit === "unitless" && linear > 0 && angular > 0;
    if (!unitless && unit !== "speed_units") {
      throw badController(parameters, `does not say how fast a twist is. Set ${SERVO}command_in_type to speed_units.`);
    }
    const aboutEnd = `${SERVO}apply_twist_commands_about_ee_frame`;
    if ((await parameters.flag(aboutEnd)) === false) {
      throw badController(parameters, `would turn the tool about another point. Set ${aboutEnd} to true.`);
    }
    const share = limits.speedScale * ros.arm.poseSpeedScale;
    this.#units = unitless ? { linear, angular } : { linear: 1, angular: 1 };
    this.#caps = {
      linear: Math.min(share * limits.toolSpeedMetresPerS, unitless ? linear : Infinity),
      angular: Math.min(share * limits.jointVelocityRadPerS, unitless ? angular : Infinity),
    };
    await this.#servo.check(parameters);
  }

  prepare(parameters: Parameters): Promise<void> {
    return this.#servo.prepare(parameters);
  }

  take({ at, positions, velocities, restarted }: Command): void {
    this.#servo.commanded(at);
    this.#at = at;
    let fastest = 0;
    for (let joint = 0; joint < positions.length; joint++) {
      this.#positions[joint] = positions[joint] as number;
      this.#velocities[joint] = velocities[joint] as number;
      fastest = Math.max(fastest, Math.abs(velocities[joint] as number));
    }
    if (restarted) [this.#recent, this.#push, this.#ended] = [[], undefined, false];
    if (this.host.reflex.stop() && fastest < RESTING_RAD_PER_S) this.#ended = true;
  }

  stand(_rest: unknown, now: number): void {
    this.#at = now;
    this.#ended = true;
  }

  write(bytes: Buffer): number {
    const [linear, angular] = this.#ended ? STILL : this.#twist();
    const [caps, units] = [this.#caps, this.#units];
    // One factor for both keeps the path. The margin keeps a rounded unitless value from passing 1.
    const share = Math.min(
      1,
      (0.999 * caps.linear) / (norm(linear) + 1e-12),
      (0.999 * caps.angular) / (norm(angular) + 1e-12),
    );
    this.#values.set([...scale(linear, share / units.linear), ...scale(angular, share / units.angular)]);
    return this.#cdr.writeTwist(bytes, this.#values, this.host.clock.toStamp(this.#at));
  }

  #twist(): Twist {
    const { reflex } = this.host;
    const endAt = (joints: number[]): Pose => compose(reflex.toolAt(joints), this.#end);
    const pose = endAt(this.#positions);
    const next = endAt(this.#positions.map((q, joint) => q + NUDGE_SECONDS * (this.#velocities[joint] as number)));
    const [linear, angular] = rateBetween(pose, next, 1 / NUDGE_SECONDS);
    const [shift, turn] = this.#correction(pose);
    return [add(linear, shift), add(angular, turn)];
  }

  #correction(pose: Pose): Twist {
    const { reflex } = this.host;
    const recent = this.#recent;
    const seconds = this.#at - (recent.at(-1)?.at ?? this.#at);
    recent.push({ at: this.#at, pose });
    const body = reflex.body();
    // Servo acts late, so the arm is compared with the command of that long ago.
    const dueAt = (body?.observedAt ?? this.#at) - this.#servo.latencySeconds;
    while ((recent[1]?.at ?? Infinity) <= dueAt + 1e-6) recent.shift();
    // A stop only brakes. It does not catch up.
    if (body === undefined || reflex.stop()) return STILL;

    const measured = compose(body.tool, this.#end);
    if (this.#push === undefined || toolGap(this.#push.from, measured) > STIRRED_METRES) {
      this.#push = { from: measured, metres: 0 };
    }
    if (this.#push.metres > LONGEST_PUSH_METRES) return STILL;
    const [shift, turn] = rateBetween(measured, recent[0]?.pose ?? pose, GAIN_PER_S);
    this.#push.metres += Math.max(norm(shift), METRES_PER_RADIAN * norm(turn)) * seconds;
    return [shift, turn];
  }
}
