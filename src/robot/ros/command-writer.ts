import type { Command } from "../reflex/buffers.js";
import { type Cdr, createCdr } from "./cdr.js";
import { FingerScale } from "./finger-scale.js";
import type { Publisher, RosNode } from "./node.js";
import { type RosCellSettings, stated } from "./settings.js";
import type { RosClock } from "./wall-clock.js";

const MESSAGE_BYTES = 32_768;
/** Reliable matches every subscriber. Each command replaces the one before, so only the newest is worth resending. */
const QUALITY = { depth: 1, reliable: true };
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
    this.#values = new Float64Array(reflex.command.tail.length * (1 + 3 * reflex.jointNames.length));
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

  /** Call after every step and tick. */
  publish(): void {
    const { send, openingMetres, restarted } = this.#command;
    if (!send) return;
    this.#send(this.#arm, this.#settings.arm.output === "trajectory" ? this.#writeTrajectory() : this.#writePose());
    if (openingMetres === undefined || (openingMetres === this.#sentOpening && !restarted)) return;
    this.#send(this.#gripper, this.#cdr.writeValue(this.#bytes, this.#fingers.positionFor(openingMetres)));
    this.#sentOpening = openingMetres;
  }

  #send(publisher: Publisher, length: number): void {
    publisher.publish(this.#bytes.subarray(0, length));
  }

  #writeTrajectory(): number {
    const { tail, tailLength, positions } = this.#command;
    const joints = positions.length;
    const values = this.#values;
    for (let index = 0; index < tailLength; index++) {
      const point = tail[index] as (typeof tail)[number];
      const start = index * (1 + 3 * joints);
      values[start] = point.afterSeconds;
      values.set(point.positions, start + 1);
      values.set(point.velocities, start + 1 + joints);
      values.set(point.accelerations, start + 1 + 2 * joints);
    }
    return this.#cdr.writeTrajectory(this.#bytes, values, tailLength);
  }

  #writePose(): number {
    const { position, rotation } = this.#command.tool;
    this.#values.set([...position, rotation.x, rotation.y, rotation.z, rotation.w]);
    return this.#cdr.writePose(this.#bytes, this.#values, this.#clock.toStamp(this.#command.at));
  }
}
