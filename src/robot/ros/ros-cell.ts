import { setTimeout as wallSleep } from "node:timers/promises";
import { brakeToRest } from "../../core/braking.js";
import type { Cell } from "../../core/cell.js";
import { withDeadline } from "../../core/clock.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Camera, Frame } from "../../core/frames.js";
import { Listeners } from "../../core/listeners.js";
import type { Chunk } from "../../core/reflex.js";
import { Goals } from "../grippers/goals.js";
import type { Part } from "../parts.js";
import type { Command } from "../reflex/buffers.js";
import { NativeReflex } from "../reflex/native-reflex.js";
import { shadowReflex } from "../reflex/unbounded.js";
import { hearUrdf, readArm } from "./arm.js";
import { QUEUE_DEPTH } from "./body-feed.js";
import { CameraRig } from "./camera-rig.js";
import { createCdr } from "./cdr.js";
import { examineParts, muted, type PartReport } from "./examine.js";
import { type Hardware, openHardware, outputOf, type RosHost } from "./hardware.js";
import type { RosNode } from "./node.js";
import { openRosNode } from "./rclnodejs.js";
import { Receipts } from "./receipts.js";
import { Safety } from "./safety/safety.js";
import { NO_SAFETY, type SafetySettings } from "./safety/settings.js";
import type { RosCellSettings } from "./settings.js";
import { shadowHardware } from "./shadow.js";
import { SimClock } from "./sim-clock.js";
import { type RosClock, WallClock, wallSeconds } from "./wall-clock.js";

const TICK_MS = 10;
/** Less than `pawl ctl` waits, so that no resume takes hold after its sender has given up. */
const RECOVER_SECONDS = 8;

export type Warn = (text: string) => void;

export type CellSettings = RosCellSettings & { readonly ros: { readonly safety: SafetySettings } };

export interface CellOptions {
  /** For `examine`: the cell gets no publisher, and can send no goal. */
  readonly mute?: boolean;
  /** Something else drives: the cell has no arm, gripper or safety topics, and its reflex has no limits. */
  readonly shadow?: boolean;
  /** Its text, in place of the file `robot.urdf`. */
  readonly urdf?: string | undefined;
}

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
  readonly shadow: boolean;

  readonly #settings: CellSettings;
  readonly #warn: Warn;
  readonly #hardware: Hardware;
  readonly #goals: Goals;
  readonly #safety: Safety;
  readonly #parts: ReadonlyMap<string, Part>;
  readonly #mute: boolean;
  readonly #frames = new Listeners<Frame>();
  #receipts: Receipts | undefined;
  #ticker: NodeJS.Timeout | undefined;
  /** The reflex is stepped only once every signal is there, so that a slow discovery latches nothing. */
  #live = false;
  /** A lost signal has been raised, and the reflex has not had its turn since. */
  #lossQueued = false;
  #closing: Promise<void> | undefined;

  /** Joins the ROS graph. `warn` hears of dropped messages and of errors in callbacks. */
  static async create(
    settings: CellSettings,
    warn: Warn = process.emitWarning,
    options: CellOptions = {},
  ): Promise<RosCell> {
    const node = await openRosNode(settings.ros.nodeName);
    try {
      return await RosCell.on(node, settings, warn, options);
    } catch (error) {
      node.close();
      throw error;
    }
  }

  /** On a node that is already open. It waits for the URDF, if that comes from a topic. */
  static async on(node: RosNode, settings: CellSettings, warn: Warn, options: CellOptions = {}): Promise<RosCell> {
    const urdf = options.urdf ?? (await hearUrdf(node, settings, warn));
    return new RosCell(node, settings, warn, { ...options, urdf });
  }

  constructor(
    joined: RosNode,
    settings: CellSettings,
    warn: Warn,
    { mute = false, shadow = false, urdf }: CellOptions = {},
  ) {
    const node = mute ? muted(joined) : joined;
    this.#mute = mute || shadow;
    const { ros } = settings;
    const { description } = readArm(settings, urdf);
    this.node = node;
    this.shadow = shadow;
    this.#settings = settings;
    this.#warn = warn;
    this.clock = ros.useSimTime || node.useSimTime ? this.#followSimulator() : new WallClock();
    const makings = [description, settings, outputOf(settings), this.clock] as const;
    this.reflex = shadow ? shadowReflex(...makings) : new CheckedReflex(() => this.#checkChunk(), ...makings);
    const { clock, reflex } = this;
    const raise: RosHost["raise"] = (code, detail) => reflex.raise(code, detail);
    const host: RosHost = { node, settings, clock, reflex, warn, raise };
    const halted = (isSo: boolean): void => this.#hardware.arm.robotHalted?.(isSo);
    this.#safety = new Safety({ ...host, halted }, shadow ? NO_SAFETY : ros.safety);
    this.#hardware = (shadow ? shadowHardware : openHardware)(host, () => {
      this.#step();
      this.#receipts?.give(clock.toStamp(reflex.sample.observedAt));
    });
    this.#goals = new Goals(this.#hardware.gripper, host);
    const rig = new CameraRig({ ...host, description, emit: (frame) => this.#frames.tell(frame) });
    this.cameras = rig.cameras;
    const { feed, arm, gripper } = this.#hardware;
    const clockPart = { missing: () => this.#clockMissing() };
    this.#parts = new Map(
      Object.entries<Part>({ clock: clockPart, safety: this.#safety, joints: feed, arm, gripper, cameras: rig }),
    );
    node.onError((error) => this.#fail(error));
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  onFrame(listener: (frame: Frame) => void): () => void {
    return this.#frames.add(listener);
  }

  async start(): Promise<void> {
    const { startTimeoutSeconds, joints } = this.#settings.ros;
    this.#spin();
    const deadline = wallSeconds() + startTimeoutSeconds;
    await Promise.all([...this.#parts.values()].map((part) => part.start?.()));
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
    this.#safety.arm();
    this.tick();
  }

  /**
   * In place of `start`, on a mute cell. It starts every part, and reports on each once all are ready or
   * `ros.startTimeoutSeconds` is over. The reflex has a body from then on, if the joints come.
   */
  examine(): Promise<PartReport[]> {
    if (!this.#mute) throw new Error("Only a mute cell is examined.");
    this.#spin();
    this.#live = true;
    const safety = { missing: () => [...this.#safety.missing(), ...this.#safety.standing()] };
    return examineParts(
      new Map([...this.#parts, ["safety", safety]]),
      this.node,
      this.#settings.ros.startTimeoutSeconds,
    );
  }

  /** Before a stop is cleared. It moves nothing, and throws the `Refusal` of the first part that is not ready again. */
  async recover(): Promise<void> {
    if (!this.#live) return;
    const deadline = wallSeconds() + RECOVER_SECONDS;
    for (const [name, part] of this.#parts) {
      if (part.recover === undefined) continue;
      const late = (): Refusal => {
        const advice = part.missing().join(" ") || "Check it, and try again.";
        return new Refusal("stopped", `The cell's ${name} did not recover in ${RECOVER_SECONDS} s. ${advice}`);
      };
      await withDeadline(new WallClock(), deadline - wallSeconds(), part.recover(), late);
    }
  }

  /** Throws a `Refusal` while the arm's command topic has another publisher. */
  refuseRivals(): void {
    this.#hardware.arm.refuseRivals?.();
  }

  /** Has the reflex read its queue and notice silence. A timer calls it too. */
  tick(): void {
    try {
      if (this.clock instanceof SimClock) this.clock.watch();
      this.#safety.watch();
      if (!this.#live) return;
      this.#send(this.reflex.tick(), false);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Moves a servo arm to its park and releases its torque. It says why, if the arm must keep it. */
  async park(): Promise<string | undefined> {
    return this.#hardware.park ? this.#hardware.park() : "its own driver has charge of its torque";
  }

  close(): Promise<void> {
    this.#closing ??= this.#brakeAndLeave();
    return this.#closing;
  }

  async #brakeAndLeave(): Promise<void> {
    try {
      if (this.reflex.body() === undefined) return;
      // By the wall, since a simulator's clock may stand still.
      await brakeToRest(this.clock, this.reflex, { pause: () => wallSleep(2 * TICK_MS) });
      await this.#hardware.leave?.();
    } finally {
      clearInterval(this.#ticker);
      this.#receipts?.close();
      for (const part of this.#parts.values())
        await Promise.resolve(part.close?.()).catch((error) => this.#warn(messageOf(error)));
      this.node.close();
    }
  }

  #followSimulator(): SimClock {
    const clock = new SimClock(this.#settings.ros.clockTimeoutSeconds, (detail) => {
      if (this.#live) this.reflex.raise("jointsStale", detail);
    });
    // A mute cell does not hold a simulator back for the one that drives.
    if (!this.#mute) this.#receipts = new Receipts(this.node);
    clock.onJob = (work, kind) => {
      // Not by default, since a policy's answer may itself wait for simulated time. A script's turn always may.
      if (kind === "pixels" || (kind !== "script" && this.#settings.ros.clockWaitsForModels))
        this.#receipts?.withhold(work);
    };
    const cdr = createCdr([]);
    // As deep as the joints' queue: after a stall the two drain together, and no sample looks old.
    this.node.subscribeRaw("rosgraph_msgs/msg/Clock", "/clock", { depth: QUEUE_DEPTH, reliable: false }, (bytes) => {
      const time = cdr.readClock(bytes);
      if (time !== undefined) clock.set(time);
    });
    return clock;
  }

  #spin(): void {
    this.node.spin();
    this.#ticker = setInterval(() => {
      if (this.clock instanceof SimClock) this.clock.watch();
      if (!this.#receipts?.hasLeft(this.clock.toStamp(this.clock.now()))) this.tick();
    }, TICK_MS);
  }

  #clockMissing(): string[] {
    return this.clock instanceof SimClock && !this.clock.started ? ["/clock (use_sim_time) sent nothing."] : [];
  }

  #missing(): string[] {
    return [...this.#parts.values()].flatMap((part) => part.missing());
  }

  #step(): void {
    if (!this.#live) return;
    // A simulator that keeps step with Pawl may leave the timer no tick at all.
    if (this.#receipts) this.#safety.watch();
    const command = this.reflex.step();
    this.#send(command, true);
    if (command.send && !this.#mute) this.#requireSignals();
  }

  #send(command: Command, sampled: boolean): void {
    this.#lossQueued = false;
    if (this.#mute) return;
    this.#hardware.arm.send(command);
    this.#goals.follow(command, sampled);
  }

  #checkChunk(): void {
    this.#safety.enforce();
    this.#requireSignals();
  }

  /** Without its wrench or its gripper's state, the reflex would move with a limit or a trigger switched off. */
  #requireSignals(): void {
    const { feed, gripper } = this.#hardware;
    if (feed.complete || this.#lossQueued || this.reflex.stop()) return;
    this.#lossQueued = true;
    this.reflex.raise("jointsStale", [...feed.missing(), ...gripper.missing()].join(" "));
  }

  #fail(error: unknown): void {
    if (this.reflex.stop()?.code === "internalError") return;
    this.reflex.raise("internalError", messageOf(error));
    this.#warn(error instanceof Error ? (error.stack ?? error.message) : messageOf(error));
  }
}
