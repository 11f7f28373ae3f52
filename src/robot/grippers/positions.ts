// Grippers that take a bare position: over a topic of their own, or as one more joint of the arm's command.
import { createCdr } from "../ros/cdr.js";
import type { RosHost } from "../ros/hardware.js";
import type { Publisher } from "../ros/node.js";
import { stated } from "../ros/stated.js";
import { FingerScale } from "./finger-scale.js";
import type { TurnedGripper } from "./goals.js";
import { GOAL_SECONDS } from "./settings.js";
import { CLEAR_METRES, MOVED_METRES, mayHold, millimetres } from "./travel.js";

/** A squeeze follows the fingers in steps, so that their noise sends nothing. */
const STEP_METRES = 0.0005;
/** Of the widest gap: what keeps a grip that this process did not make, where no squeeze is stated. */
const KEEPING_SHARE = 0.1;

/** The gap to ask for now: the goal, as far as the squeeze allows. It also notices fingers that do not open. */
class Setpoint {
  metres: number | undefined;
  #goal = 0;
  #opening: { readonly from: number; readonly until: number } | undefined;

  constructor(
    private readonly host: RosHost,
    private readonly timeoutSeconds: number | undefined,
  ) {}

  aim(goal: number): void {
    const from = this.host.reflex.sample.openingMetres ?? Number.NaN;
    this.metres = this.#allowed(goal);
    this.#goal = goal;
    const until = this.host.clock.now() + (this.timeoutSeconds ?? Number.POSITIVE_INFINITY);
    const opens = goal > from + 2 * CLEAR_METRES && from < this.host.settings.gripper.maxOpeningMetres / 2;
    this.#opening = opens ? (this.#opening ?? { from, until }) : undefined;
  }

  /** Whether `metres` has changed. */
  turn(sending: boolean): boolean {
    if (!sending || this.metres === undefined) {
      this.#opening = undefined;
      this.#goal = this.metres ?? 0;
      return false;
    }
    this.#checkOpening();
    const allowed = this.#allowed(this.#goal);
    if (!(allowed < this.metres && (allowed === this.#goal || allowed < this.metres - STEP_METRES))) return false;
    this.metres = allowed;
    return true;
  }

  #allowed(goal: number): number {
    const { squeezeMetres } = this.host.settings.ros.gripper;
    const gap = this.host.reflex.sample.openingMetres;
    if (squeezeMetres === undefined) return goal;
    // With no gap to go by, it squeezes no harder than it did.
    return Math.max(goal, gap === undefined ? (this.metres ?? 0) : gap - squeezeMetres);
  }

  #checkOpening(): void {
    const { host } = this;
    if (this.#opening === undefined) return;
    const { from, until } = this.#opening;
    const moved = (host.reflex.sample.openingMetres ?? from) > from + MOVED_METRES;
    if (!moved && host.clock.now() < until) return;
    this.#opening = undefined;
    if (moved) return;
    const told = `${this.timeoutSeconds} s after they were told to open (ros.gripper.timeoutSeconds)`;
    host.raise("gripperFault", `the fingers are still at ${millimetres(from)}, ${told}. Is their controller active?`);
  }
}

/** A forward position controller with one joint. */
export class TopicGripper implements TurnedGripper {
  readonly reading = undefined;
  readonly #topic: string;
  readonly #publisher: Publisher;
  readonly #scale: FingerScale;
  readonly #setpoint: Setpoint;
  readonly #cdr = createCdr([]);
  readonly #bytes = Buffer.alloc(64);

  constructor(host: RosHost) {
    const { topic, timeoutSeconds } = host.settings.ros.gripper;
    this.#topic = stated(topic, "ros.gripper.topic");
    this.#publisher = host.node.advertise("std_msgs/msg/Float64MultiArray", this.#topic, { depth: 1, reliable: true });
    this.#scale = new FingerScale(host.settings);
    this.#setpoint = new Setpoint(host, timeoutSeconds);
  }

  missing(): string[] {
    if (this.#publisher.subscriptionCount > 0) return [];
    return [`${this.#topic} (ros.gripper.topic) has no subscriber. Is its controller active?`];
  }

  move(openingMetres: number): void {
    this.#setpoint.aim(openingMetres);
    this.#publish();
  }

  turn(sending: boolean): void {
    if (this.#setpoint.turn(sending)) this.#publish();
  }

  #publish(): void {
    const position = this.#scale.positionFor(this.#setpoint.metres as number);
    this.#publisher.publish(this.#bytes.subarray(0, this.#cdr.writeValue(this.#bytes, position)));
  }
}

/** Every message of the arm's carries this joint, so what it says between goals is what keeps the grip. */
export class ArmJointGripper implements TurnedGripper {
  readonly reading = undefined;
  readonly armJoint: { readonly name: string; readonly position: number | undefined };
  readonly #host: RosHost;
  readonly #setpoint: Setpoint;
  /** What stands in for a goal while the arm is driven without one. */
  #kept: number | undefined;
  /** The gap when sending last ended. */
  #leftAt: number | undefined;

  constructor(host: RosHost) {
    const { joint, timeoutSeconds = GOAL_SECONDS } = host.settings.ros.gripper;
    const scale = new FingerScale(host.settings);
    const wanted = (): number | undefined => this.#setpoint.metres ?? this.#kept ?? this.#keeping();
    this.#host = host;
    this.#setpoint = new Setpoint(host, timeoutSeconds);
    this.armJoint = {
      name: stated(joint, "ros.gripper.joint"),
      get position() {
        const metres = wanted();
        return metres === undefined ? undefined : scale.positionFor(metres);
      },
    };
  }

  /** The joints' feed names a joint that is not there. */
  missing(): string[] {
    return [];
  }

  move(openingMetres: number): void {
    this.#setpoint.aim(openingMetres);
  }

  turn(sending: boolean): void {
    const { sample, command } = this.#host.reflex;
    this.#setpoint.turn(sending);
    if (sending || command.send) {
      this.#kept ??= this.#keeping();
      this.#leftAt = sample.openingMetres;
    } else if (this.#wereMoved(sample.openingMetres)) {
      this.#setpoint.metres = this.#kept = this.#leftAt = undefined;
    }
  }

  /** Away from what they were told, so by someone else. The next message must not snap them back. */
  #wereMoved(gap = Number.NaN): boolean {
    const told = this.#setpoint.metres ?? this.#kept ?? Number.NaN;
    const off = Math.abs((this.#leftAt ?? Number.NaN) - told);
    if (Math.abs(gap - told) < off) this.#leftAt = gap;
    return Math.abs(gap - told) > off + CLEAR_METRES;
  }

  /** A servo that is told to be where it is lets go, so fingers that may hold something are told a little less. */
  #keeping(): number | undefined {
    const { gripper, ros } = this.#host.settings;
    const gap = this.#host.reflex.sample.openingMetres;
    if (gap === undefined || !mayHold(gap, gripper)) return gap;
    return Math.max(gap - (ros.gripper.squeezeMetres ?? KEEPING_SHARE * gripper.maxOpeningMetres), 0);
  }
}
