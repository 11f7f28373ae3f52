import { basename } from "node:path";
import type { Cell } from "../../core/cell.js";
import type { Camera, Frame } from "../../core/frames.js";
import { Listeners } from "../../core/listeners.js";
import type { Body } from "../../core/reflex.js";
import type { Description } from "../../robot/description/description.js";
import { FingerFeed } from "../../robot/grippers/finger-feed.js";
import { FingerScale } from "../../robot/grippers/finger-scale.js";
import type { NativeReflex } from "../../robot/reflex/native-reflex.js";
import { unboundedReflex } from "../../robot/reflex/unbounded.js";
import { BodyFeed } from "../../robot/ros/body-feed.js";
import { CameraRig } from "../../robot/ros/camera-rig.js";
import { STATIC_TOPIC } from "../../robot/ros/camera-tf.js";
import { outputOf } from "../../robot/ros/hardware.js";
import type { RosCellSettings } from "../../robot/ros/settings.js";
import type { Bag } from "./bag.js";
import { BagClock } from "./bag-clock.js";
import { BagNode } from "./bag-node.js";
import { Fingers } from "./fingers.js";
import { Gaps } from "./gaps.js";

export interface BagCellSettings extends RosCellSettings {
  readonly audit: { readonly time: "stamps" | "log" };
}

/** A joint sample that the reflex took. */
export interface Sensed {
  readonly body: Body;
  /** Nothing says how the arm got here from the sample before. */
  readonly afterGap: boolean;
}

/** Controllers are often told to close a little past closed. */
const COMMAND_OVERSHOOT_SHARE = 0.25;

/** A bag as a cell. Its reflex gives the triggers and the gate, and has no limit that could stop either. */
export class BagCell implements Cell {
  readonly clock: BagClock;
  readonly reflex: NativeReflex;
  readonly cameras: readonly Camera[];
  readonly fingers: Fingers;
  readonly gaps = new Gaps();
  readonly #node: BagNode;
  readonly #body: BodyFeed;
  readonly #rig: CameraRig;
  readonly #frames = new Listeners<Frame>();
  #epoch = 0;
  #stepped = false;
  #broken = false;
  #lastAt: number | undefined;
  #sentGoal: number | undefined;

  constructor(
    private readonly bag: Bag,
    description: Description,
    private readonly settings: BagCellSettings,
    private readonly note: (text: string, key?: string) => void,
  ) {
    this.clock = new BagClock(settings.audit.time === "log", (seconds) =>
      this.#break(`the stamps jump by ${seconds.toFixed(2)} s, as when a clock is set or a simulator reset`),
    );
    this.reflex = unboundedReflex(description, settings, outputOf(settings).signals, this.clock);
    this.reflex.tap({ ruling: ({ epoch }) => this.enter(epoch) });
    this.fingers = new Fingers(settings.gripper);
    const node = new BagNode(bag, this.clock, (topic, why) =>
      note(`${topic} has messages that cannot be read: ${why}. They are dropped.`, topic),
    );
    this.#node = node;
    this.#body = new BodyFeed(node, settings, this.clock, this.reflex, new FingerFeed(settings, this.clock), () => {
      this.#stepped = true;
    });
    const emit = (frame: Frame): void => this.#frames.tell(frame);
    this.#rig = new CameraRig({ node, settings, description, clock: this.clock, emit, warn: note });
    this.cameras = this.#rig.cameras;
    this.#hearCommands();
  }

  onFrame(listener: (frame: Frame) => void): () => void {
    return this.#frames.add(listener);
  }

  /** Reads each camera's first calibration and the fixed transforms ahead of their time, since some come only once. */
  async start(): Promise<void> {
    const usesTf = Object.values(this.settings.cameras).some(({ tfFrame }) => tfFrame !== undefined);
    for await (const message of usesTf ? this.bag.messages([STATIC_TOPIC]) : []) await this.#node.deliver(message);
    for (const { infoTopic } of Object.values(this.settings.cameras)) {
      for await (const message of infoTopic ? this.bag.messages([infoTopic]) : []) {
        await this.#node.deliver(message);
        break;
      }
    }
  }

  async close(): Promise<void> {
    this.#rig.close();
  }

  /** The gripper's commands go in as chunks, which need the gate's epoch. */
  enter(epoch: number): void {
    // A chunk that was queued behind a rollback has been dropped.
    if (epoch !== this.#epoch) this.#sentGoal = undefined;
    this.#epoch = epoch;
  }

  /** A line for each signal of the body that is not there now. */
  bodyMissing(): string[] {
    return this.#body.missing();
  }

  /** A line for each camera topic that has given nothing usable so far. */
  camerasMissing(): string[] {
    return this.#rig.missing();
  }

  /** Plays the bag. Time moves on once the caller has taken a sample, and all that it set off has settled. */
  async *play(): AsyncGenerator<Sensed> {
    const { clock, gaps } = this;
    const damaged = (path: string, why: string): void =>
      gaps.add("file", clock.now(), clock.now(), `the rest of ${basename(path)} cannot be read: ${why}`);
    let lastLoggedAt = 0;
    for await (const message of this.bag.messages(this.#node.topics, damaged)) {
      lastLoggedAt = message.loggedAt;
      await this.#node.deliver(message);
      if (!this.#stepped) continue;
      this.#stepped = false;
      const sensed = this.#step();
      this.#node.catchUp();
      if (sensed) yield sensed;
      await clock.settle();
    }
    clock.loggedAt = lastLoggedAt;
    const silence = clock.jointsSilentSeconds;
    if (silence > this.settings.limits.sampleAgeSeconds) {
      gaps.add("joints", clock.now(), clock.now() + silence, "the joints end before the bag does");
    }
  }

  #hearCommands(): void {
    const { topic, openPosition = 1, closedPosition = 0 } = this.settings.ros.gripper;
    if (topic === undefined) return;
    const scale = new FingerScale(this.settings);
    this.#node.listen<{ data: ArrayLike<number> }>(topic, ({ data }) => {
      const position = data[0] ?? Number.NaN;
      const share = (position - closedPosition) / (openPosition - closedPosition);
      if (Math.abs(share - 0.5) <= 0.5 + COMMAND_OVERSHOOT_SHARE) {
        this.fingers.tell(scale.openingAt(position));
      } else {
        this.fingers.mistrust();
        this.note(`${topic} holds ${position}, which is no position of the fingers, so it is not used.`, topic);
      }
    });
  }

  #break(why: string): void {
    this.#broken = true;
    this.gaps.add("joints", this.#lastAt ?? 0, this.clock.now(), why);
  }

  #step(): Sensed | undefined {
    const { reflex, fingers, clock } = this;
    reflex.renewLease();
    reflex.step();
    const stop = reflex.stop();
    if (stop !== undefined) {
      this.#break(stop.message);
      reflex.clearStop();
      reflex.tick();
      this.enter(this.#epoch + 1);
    }
    const body = reflex.body();
    if (body === undefined || body.observedAt === this.#lastAt) return undefined;
    const at = body.observedAt;
    if (at - (this.#lastAt ?? at) > this.settings.limits.sampleAgeSeconds) this.#break("there is no joint sample");
    const afterGap = this.#broken;
    if (afterGap) this.#break("");
    this.#broken = false;
    this.#lastAt = at;

    fingers.feel(body.openingMetres);
    if (fingers.goalMetres !== this.#sentGoal) {
      this.#sentGoal = fingers.goalMetres;
      const rows = [{ values: body.joints, openingMetres: fingers.goalMetres }];
      const now = clock.now();
      reflex.follow({ epoch: this.#epoch, observedAt: now, startAt: now, stepSeconds: 0.02, space: "joint", rows });
    }
    return { body, afterGap };
  }
}
