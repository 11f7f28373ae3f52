import { Refusal } from "../../../core/errors.js";
import type { ArmOutput, Gripper } from "../../parts.js";
import type { Command } from "../../reflex/buffers.js";
import { type Cdr, createCdr } from "../cdr.js";
import type { RosHost } from "../hardware.js";
import type { Publisher } from "../node.js";
import { stated } from "../stated.js";
import type { RosClock } from "../wall-clock.js";
import type { ArmSettings } from "./settings.js";

const MESSAGE_BYTES = 32_768;
/** Reliable matches every subscriber. Each command replaces the one before, so only the newest is worth resending. */
const QUALITY = { depth: 1, reliable: true };
/** A controller drops a trajectory that ends in the past, so each rests this long: a late stop still counts. */
const REST_SECONDS = 0.5;
const ARM_TYPES = { trajectory: "trajectory_msgs/msg/JointTrajectory", pose: "geometry_msgs/msg/PoseStamped" };

/** Publishes the reflex's command. Nothing else in Pawl holds a publisher to the arm. */
class CommandWriter implements ArmOutput {
  readonly #settings: ArmSettings;
  readonly #command: Command;
  readonly #clock: RosClock;
  readonly #cdr: Cdr;
  readonly #arm: Publisher;
  readonly #bytes = Buffer.alloc(MESSAGE_BYTES);
  readonly #values: Float64Array;

  constructor({ node, settings, clock, reflex }: RosHost) {
    const { arm } = settings.ros;
    this.#settings = arm;
    this.#command = reflex.command;
    this.#clock = clock;
    this.#cdr = createCdr(reflex.jointNames, reflex.description.rootLink);
    this.#values = new Float64Array((reflex.command.tail.length + 1) * (1 + 3 * reflex.jointNames.length));
    this.#arm = node.advertise(ARM_TYPES[arm.output], stated(arm.topic, "ros.arm.topic"), QUALITY);
  }

  missing(): string[] {
    if (this.#arm.subscriptionCount > 0) return [];
    return [`${this.#settings.topic} (ros.arm.topic) has no subscriber. Is its controller active?`];
  }

  /** A stop binds only this process, so nothing else may command the arm. */
  refuseRivals(): void {
    const { topic, allowOtherPublishers } = this.#settings;
    if (allowOtherPublishers || this.#arm.otherPublishers() === 0) return;
    throw new Refusal(
      "armTaken",
      `${topic} (ros.arm.topic) has another publisher, such as a second Pawl. End it; a killed node stays listed ` +
        "for about 20 s. If it is known to be idle, set ros.arm.allowOtherPublishers.",
    );
  }

  send({ send }: Command): void {
    if (!send) return;
    const length = this.#settings.output === "trajectory" ? this.#writeTrajectory() : this.#writePose();
    this.#arm.publish(this.#bytes.subarray(0, length));
  }

  #writeTrajectory(): number {
    const { tail, tailLength, positions, at } = this.#command;
    const joints = positions.length;
    const stride = 1 + 3 * joints;
    const values = this.#values;
    for (let index = 0; index < tailLength; index++) {
      const point = tail[index] as (typeof tail)[number];
      const start = index * stride;
      values[start] = point.afterSeconds;
      values.set(point.positions, start + 1);
      values.set(point.velocities, start + 1 + joints);
      values.set(point.accelerations, start + 1 + 2 * joints);
    }
    const end = tailLength * stride;
    values.copyWithin(end, end - stride, end).fill(0, end + 1 + joints, end + stride);
    values[end] = (values[end] as number) + REST_SECONDS;

    // Unstamped, a trajectory starts on arrival, and the controller turns delivery jitter into acceleration.
    const clock = this.#clock;
    const whole = clock.knowsRobotTime ? Math.floor(clock.toStamp(at)) : 0;
    const fraction = clock.knowsRobotTime ? clock.toStamp(at, whole) : 0;
    return this.#cdr.writeTrajectory(this.#bytes, values, tailLength + 1, whole, fraction);
  }

  #writePose(): number {
    const { position, rotation } = this.#command.tool;
    this.#values.set([...position, rotation.x, rotation.y, rotation.z, rotation.w]);
    return this.#cdr.writePose(this.#bytes, this.#values, this.#clock.toStamp(this.#command.at));
  }
}

export const openOutput = (host: RosHost, _gripper: Gripper): ArmOutput => new CommandWriter(host);
