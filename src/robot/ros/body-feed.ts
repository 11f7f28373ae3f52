import type { FingerFeed } from "../grippers/finger-feed.js";
import type { Feed } from "../parts.js";
import type { Sample } from "../reflex/buffers.js";
import { type Cdr, createCdr } from "./cdr.js";
import type { RosNode } from "./node.js";
import type { RosCellSettings, RosSettings } from "./settings.js";
import { SimClock } from "./sim-clock.js";
import type { RosClock } from "./wall-clock.js";
import { ZeroSamples } from "./zero-samples.js";

/** A quarter of a second at 1 kHz. Anything older is stale by the time it is read. */
export const QUEUE_DEPTH = 250;
const BATCH = 32;

/** Merges the joint, gripper and wrench topics into the reflex's sample, and calls `step` for each whole one. */
export class BodyFeed implements Feed {
  readonly #ros: RosSettings;
  readonly #sample: Sample;
  readonly #clock: RosClock;
  readonly #step: () => void;
  readonly #cdr: Cdr;
  readonly #fingers: FingerFeed;
  readonly #forceAgeSeconds: number;
  /** The arm's joints, then the gripper's. */
  readonly #names: readonly string[];
  readonly #joints: number;
  readonly #decoded: Float64Array;
  readonly #positions: Float64Array;
  readonly #zeros: ZeroSamples;
  readonly #force = new Float64Array(3);
  /** Bits by joint: ever seen, and seen since the last whole sample. */
  #seen = 0;
  #fresh = 0;
  #oldestAt = Number.POSITIVE_INFINITY;
  #forceAt = Number.NEGATIVE_INFINITY;
  /** By topic: whether its last message could be read. */
  readonly #readable = new Map<string, boolean>();

  constructor(
    node: Pick<RosNode, "subscribeRaw">,
    settings: RosCellSettings,
    clock: RosClock,
    reflex: { readonly jointNames: readonly string[]; readonly sample: Sample },
    fingers: FingerFeed,
    step: () => void,
  ) {
    const { joints, wrench } = settings.ros;
    this.#ros = settings.ros;
    this.#sample = reflex.sample;
    this.#clock = clock;
    this.#step = step;
    this.#fingers = fingers;
    this.#forceAgeSeconds = settings.limits.sampleAgeSeconds;
    this.#joints = reflex.jointNames.length;
    this.#names = [...reflex.jointNames, ...(fingers.joint === undefined ? [] : [fingers.joint])];
    this.#cdr = createCdr(this.#names);
    this.#decoded = new Float64Array(1 + 2 * this.#names.length);
    this.#positions = this.#decoded.subarray(1);
    this.#zeros = new ZeroSamples(settings.limits.sampleAgeSeconds);

    // Samples carry simulated time forward, and a batch would let it pass with no turn for anything else.
    const batch = clock instanceof SimClock ? 1 : BATCH;
    const quality = { depth: QUEUE_DEPTH, reliable: joints.reliability === "reliable", batch };
    for (const topic of new Set([joints.topic, fingers.stateTopic ?? joints.topic])) {
      node.subscribeRaw("sensor_msgs/msg/JointState", topic, quality, (bytes) => this.#onJoints(topic, bytes));
    }
    const wrenchTopic = wrench.topic;
    if (wrenchTopic !== undefined) {
      // Only the newest force is used, and best effort matches every publisher.
      node.subscribeRaw("geometry_msgs/msg/WrenchStamped", wrenchTopic, { depth: 1, reliable: false }, (bytes) =>
        this.#onWrench(wrenchTopic, bytes),
      );
    }
  }

  /** A line for each declared signal that is not there now. */
  missing(): string[] {
    const { joints, gripper, wrench } = this.#ros;
    const line = (key: string, topic: string, otherwise: string): string => {
      const readable = this.#readable.get(topic);
      const why = readable === undefined ? "sent nothing." : readable ? otherwise : "sends malformed messages.";
      return `${topic} (${key}) ${why}`;
    };
    const lines: string[] = [];
    const unseen = this.#names.slice(0, this.#joints).filter((_, joint) => !(this.#seen & (1 << joint)));
    if (unseen.length > 0) {
      lines.push(line("ros.joints.topic", joints.topic, `has no position for ${unseen.join(", ")}. Check the URDF.`));
    } else if (joints.effortIsTorque && this.#sample.efforts.some(Number.isNaN)) {
      lines.push(line("ros.joints.effortIsTorque", joints.topic, "has no effort for some of the arm's joints."));
    }
    const late = "is late, or stamped by another clock than the arm's.";
    if (this.#fingers.joint !== undefined && !this.#fingers.complete) {
      const why = this.#seen >> this.#joints ? late : `has no position for ${gripper.joint}.`;
      lines.push(line("ros.gripper.joint", gripper.stateTopic ?? joints.topic, why));
    }
    if (wrench.topic !== undefined && !this.#hasForce()) lines.push(line("ros.wrench.topic", wrench.topic, late));
    return lines;
  }

  /** Whether the gripper's state and the wrench, where they are declared, are recent. */
  get complete(): boolean {
    return this.#fingers.complete && (this.#ros.wrench.topic === undefined || this.#hasForce());
  }

  #hasForce(): boolean {
    return this.#clock.now() - this.#forceAt <= this.#forceAgeSeconds;
  }

  #timeOf(stamp: number): number {
    return Math.min(this.#clock.fromStamp(stamp), this.#clock.now());
  }

  #onJoints(topic: string, bytes: Buffer): void {
    const decoded = this.#decoded;
    const present = this.#cdr.readJointState(bytes, decoded);
    this.#readable.set(topic, present !== undefined);
    if (present === undefined) return;
    const joints = this.#joints;
    const whole = (1 << joints) - 1;
    // A gripper's topic may be a slow copy of the whole robot's; its arm joints would arrive late.
    const arm = topic === this.#ros.joints.topic ? present & whole : 0;
    const stamp = decoded[0] as number;
    if (arm) this.#clock.observe(stamp);
    if (arm && !this.#zeros.believes(arm, this.#positions, this.#clock.now())) return;
    const at = this.#timeOf(stamp);
    if (present >> joints) {
      this.#seen |= 1 << joints;
      this.#fingers.hear(decoded[1 + joints] as number, decoded[1 + this.#names.length + joints] as number, at);
    }
    if (!arm) return;

    const sample = this.#sample;
    for (let joint = 0; joint < joints; joint++) {
      if (!(arm & (1 << joint))) continue;
      sample.positions[joint] = decoded[1 + joint] as number;
      if (this.#ros.joints.effortIsTorque) sample.efforts[joint] = decoded[1 + this.#names.length + joint] as number;
    }
    this.#oldestAt = (this.#fresh & ~arm) === 0 ? at : Math.min(this.#oldestAt, at);
    this.#seen |= arm;
    this.#fresh |= arm;
    if (this.#fresh !== whole) return;

    this.#fresh = 0;
    sample.observedAt = this.#oldestAt;
    this.#fingers.fill(sample);
    if (!this.#hasForce()) sample.force.fill(Number.NaN);
    this.#step();
  }

  #onWrench(topic: string, bytes: Buffer): void {
    const force = this.#force;
    const stamp = this.#cdr.readWrench(bytes, force);
    const readable = stamp !== undefined && force.every(Number.isFinite);
    this.#readable.set(topic, readable);
    if (!readable) return;
    const sign = this.#ros.wrench.reversed ? -1 : 1;
    for (let axis = 0; axis < 3; axis++) this.#sample.force[axis] = sign * (force[axis] as number);
    this.#forceAt = this.#timeOf(stamp);
  }
}
