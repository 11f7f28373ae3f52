import { setTimeout as wallSleep } from "node:timers/promises";
import type { Cell } from "../../core/cell.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Camera, Frame } from "../../core/frames.js";
import type { Chunk } from "../../core/reflex.js";
import { NativeReflex } from "../reflex/native-reflex.js";
import { readArm } from "./arm.js";
import { BodyFeed, QUEUE_DEPTH } from "./body-feed.js";
import { CameraTopics } from "./camera-topics.js";
import { createCdr } from "./cdr.js";
import { CommandWriter } from "./command-writer.js";
import type { RosNode } from "./node.js";
import { openRosNode } from "./rclnodejs.js";
import { outputOf, type RosCellSettings } from "./settings.js";
import { SimClock } from "./sim-clock.js";
import { type RosClock, WallClock, wallSeconds } from "./wall-clock.js";

const TICK_MS = 10;
/** Past this, the braking tail of the last message is left to finish the stop. */
const REST_SECONDS = 3;

export type Warn = (text: string) => void;

/** Lets the cell raise a fault ahead of each chunk, which the reflex then drops. */
class CheckedReflex extends NativeReflex {
  constructor(
    private readonly check: () => void,
    ...parts: ConstructorParameters<typeof NativeReflex>
  ) {
    super(...parts);
  }

  override follow(chunk: Chunk): void {
    this.check();
    super.follow(chunk);
  }
}

/** A robot behind ROS 2. */
export class RosCell implements Cell {
  readonly clock: RosClock;
  readonly reflex: NativeReflex;
  readonly cameras: readonly Camera[];
  /** For the daemon's own topics and services. */
  readonly node: RosNode;

  readonly #settings: RosCellSettings;
  readonly #warn: Warn;
  readonly #body: BodyFeed;
  readonly #writer: CommandWriter;
  readonly #feeds: readonly CameraTopics[];
  readonly #listeners = new Set<(frame: Frame) => void>();
  #ticker: NodeJS.Timeout | undefined;
  /** The reflex is stepped only once every signal is there, so that a slow discovery latches nothing. */
  #live = false;
  #closing: Promise<void> | undefined;

  /** Joins the ROS graph. `warn` hears of dropped messages and of errors in callbacks. */
  static async create(settings: RosCellSettings, warn: Warn = process.emitWarning): Promise<RosCell> {
    const node = await openRosNode(settings.ros.nodeName);
    try {
      return new RosCell(node, settings, warn);
    } catch (error) {
      node.close();
      throw error;
    }
  }

  constructor(node: RosNode, settings: RosCellSettings, warn: Warn) {
    const { ros } = settings;
    const { description } = readArm(settings);
    this.node = node;
    this.#settings = settings;
    this.#warn = warn;
    this.clock = ros.useSimTime || node.useSimTime ? this.#followSimulator() : new WallClock();
    this.reflex = new CheckedReflex(() => this.#requireSignals(), description, settings, outputOf(ros), this.clock);
    this.#writer = new CommandWriter(node, settings, this.clock, this.reflex, description.rootLink);
    this.#body = new BodyFeed(node, settings, this.clock, this.reflex, () => this.#step());

    const emit = (frame: Frame): void => {
      for (const listener of [...this.#listeners]) listener(frame);
    };
    const cameras = Object.entries(settings.cameras);
    this.#feeds = cameras.map(([name, topics]) => new CameraTopics(node, name, topics, this.clock, { emit, warn }));
    this.cameras = cameras.map(([name, { mount, noiseFree, positionMetres, rotation }]) => ({
      name,
      mount,
      noiseFree,
      pose: { position: positionMetres, rotation },
    }));
    node.onError((error) => this.#fail(error));
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  onFrame(listener: (frame: Frame) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async start(): Promise<void> {
    const { startTimeoutSeconds, joints } = this.#settings.ros;
    this.node.spin();
    this.#ticker = setInterval(() => this.tick(), TICK_MS);
    const deadline = wallSeconds() + startTimeoutSeconds;
    while (this.reflex.body() === undefined || !this.node.discovered) {
      if (this.#closing) throw new Refusal("interrupted", "Pawl was stopped while it waited for the robot.");
      this.refuseRivals();
      const sensed = this.reflex.body() !== undefined;
      const missing = sensed ? [] : this.#missing();
      this.#live = missing.length === 0;
      if (!sensed && wallSeconds() > deadline) {
        const lines = this.#live ? [`${joints.topic} (ros.joints.topic) has stopped, or its stamps are old.`] : missing;
        throw new Refusal(
          "signalMissing",
          `The robot was not ready within ${startTimeoutSeconds} s:\n  ${lines.join("\n  ")}\n` +
            "Check the topic names, ROS_DOMAIN_ID, and that its drivers are running.",
        );
      }
      await wallSleep(TICK_MS);
    }
    this.#live = true;
  }

  /** Throws a `Refusal` while the arm's command topic has another publisher. */
  refuseRivals(): void {
    this.#writer.refuseRivals();
  }

  /** Has the reflex read its queue and notice silence. A timer calls it too. */
  tick(): void {
    try {
      if (this.clock instanceof SimClock) this.clock.watch();
      if (!this.#live) return;
      this.reflex.tick();
      this.#writer.publish();
    } catch (error) {
      this.#fail(error);
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#brakeAndLeave();
    return this.#closing;
  }

  async #brakeAndLeave(): Promise<void> {
    try {
      if (this.reflex.body() === undefined) return;
      this.reflex.hold();
      const deadline = this.clock.now() + REST_SECONDS;
      do await wallSleep(2 * TICK_MS);
      while (!this.reflex.body()?.atRest && this.clock.now() < deadline);
    } finally {
      clearInterval(this.#ticker);
      for (const feed of this.#feeds) feed.close();
      this.node.close();
    }
  }

  #followSimulator(): SimClock {
    const clock = new SimClock(this.#settings.ros.clockTimeoutSeconds, (detail) => {
      if (this.#live) this.reflex.raise("jointsStale", detail);
    });
    const cdr = createCdr([]);
    // As deep as the joints' queue: after a stall the two drain together, and no sample looks old.
    this.node.subscribeRaw("rosgraph_msgs/msg/Clock", "/clock", { depth: QUEUE_DEPTH, reliable: false }, (bytes) => {
      const time = cdr.readClock(bytes);
      if (time !== undefined) clock.set(time);
    });
    return clock;
  }

  #missing(): string[] {
    const noClock = this.clock instanceof SimClock && !this.clock.started;
    return [
      ...(noClock ? ["/clock (use_sim_time) sent nothing."] : []),
      ...[this.#body, this.#writer, ...this.#feeds].flatMap((part) => part.missing()),
    ];
  }

  #step(): void {
    if (!this.#live) return;
    if (this.reflex.step().send) {
      this.#writer.publish();
      this.#requireSignals();
    } else {
      this.#writer.forgetOpening();
    }
  }

  /** Without its wrench or its gripper's state, the reflex would move with a limit or a trigger switched off. */
  #requireSignals(): void {
    if (!this.#body.complete && !this.reflex.stop()) this.reflex.raise("jointsStale", this.#body.missing().join(" "));
  }

  #fail(error: unknown): void {
    if (this.reflex.stop()?.code === "internalError") return;
    this.reflex.raise("internalError", messageOf(error));
    this.#warn(error instanceof Error ? (error.stack ?? error.message) : messageOf(error));
  }
}
