import { Refusal } from "../../core/errors.js";
import type { Command } from "../reflex/buffers.js";
import { type Cdr, createCdr } from "./cdr.js";
import { FingerScale } from "./finger-scale.js";
import type { Publisher, RosNode } from "./node.js";
import { type RosCellSettings, stated } from "./settings.js";
import type { RosClock } from "./wall-clock.js";

const MESSAGE_BYTES = 32_768;
/** Reliable matches every subscriber. Each command replaces the one before, so only the newest is worth resending. */
const QUALITY = { depth: 1, reliable: true };
/** A controller drops a trajectory that ends in the past, so each rests this long: a late stop still counts. */
const REST_SECONDS = 0.5;
const ARM_TYPES = { trajectory: "trajectory_msgs/msg/JointTrajectory", pose: "geometry_msgs/msg/PoseStamped" };

/** Publishes the reflex's command. Nothing else in Pawl holds a publisher to the arm or the gripper. */
export class CommandWriter {
  readonly #settings: RosCellSettings["ros"];
  readonly #command: Command;
  readonly #clock: RosClock;
  readonly #cdr: Cdr;
  readonly #fingers: FingerScale;
  readonly #arm: Publisher;
  readonly #gripper: Publisher;
  readonly #bytes = Buffer.alloc(MESSAGE_BYTES);
  readonly #values: Float64Array;
  #sentOpening: number | undefined;

  constructor(
    node: RosNode,
    settings: RosCellSettings,
    clock: RosClock,
    reflex: { readonly jointNames: readonly string[]; readonly command: Command },
    baseFrame: string,
  ) {
    const { arm, gripper } = settings.ros;
    this.#settings = settings.ros;
    this.#command = reflex.command;
    this.#clock = clock;
    this.#cdr = createCdr(reflex.jointNames, baseFrame);
    this.#fingers = new FingerScale(settings);
    this.#values = new Float64Array((reflex.command.tail.length + 1) * (1 + 3 * reflex.jointNames.length));
    this.#arm = node.advertise(ARM_TYPES[arm.output], stated(arm.topic, "ros.arm.topic"), QUALITY);
    const gripperTopic = stated(gripper.topic, "ros.gripper.topic");
    this.#gripper = node.advertise("std_msgs/msg/Float64MultiArray", gripperTopic, QUALITY);
  }

  /** A line for each command topic that no controller listens to. */
  missing(): string[] {
    return Object.entries({ arm: this.#arm, gripper: this.#gripper })
      .filter(([, publisher]) => publisher.subscriptionCount === 0)
      .map(([part]) => {
        const { topic } = this.#settings[part as "arm" | "gripper"];
        return `${topic} (ros.${part}.topic) has no subscriber. Is its controller active?`;
      });
  }

  /** A stop binds only this process, so nothing else may command the arm. */
  refuseRivals(): void {
    const { topic, allowOtherPublishers } = this.#settings.arm;
    if (allowOtherPublishers || this.#arm.otherPublishers() === 0) return;
    throw new Refusal(
      "armTaken",
      `${topic} (ros.arm.topic) has another publisher, such as a second Pawl. End it; a killed node stays listed ` +
        "for about 20 s. If it is known to be idle, set ros.arm.allowOtherPublishers.",
    );
  }

  /** While the arm is idle, someone else may move the fingers, so the same opening is news again. */
  forgetOpening(): void {
    this.#sentOpening = undefined;
  }

  /** Call after every step and tick. */
  publish(): void {
    const { send, openingMetres } = this.#command;
    if (!send) return;
    this.#send(this.#arm, this.#settings.arm.output === "trajectory" ? this.#writeTrajectory() : this.#writePose());
    if (openingMetres !== undefined && openingMetres !== this.#sentOpening) {
      this.#send(this.#gripper, this.#cdr.writeValue(this.#bytes, this.#fingers.positionFor(openingMetres)));
    }
    this.#sentOpening = openingMetres;
  }

  #send(publisher: Publisher, length: number): void {
    publisher.publish(this.#bytes.subarray(0, length));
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
