import type { Frame, Image } from "../../core/frames.js";
import type { CameraSettings } from "./camera-settings.js";
import { BadImage, colourOf, depthOf, intrinsicsOf } from "./images.js";
import { type CameraInfoMessage, type ImageMessage, type RosNode, secondsOf } from "./node.js";
import type { RosClock } from "./wall-clock.js";

type Topics = Pick<CameraSettings, "imageTopic" | "infoTopic" | "depthTopic" | "reliability">;

interface Waiting {
  readonly image: Image;
  readonly stamp: number;
  readonly observedAt: number;
  readonly cancel: () => void;
}

/** Half a frame at 30 Hz. */
const PAIR_SECONDS = 0.017;
const DEPTH_WAIT_SECONDS = 0.06;
const KEPT_DEPTHS = 3;
/** Further than this from the arm's time, a stamp comes from another clock. */
const MAX_LEAD_SECONDS = 0.25;
const MAX_FIRST_AGE_SECONDS = 2;

/** Turns one camera's topics into frames. A bad message is dropped, so that the camera goes stale. */
export class CameraTopics {
  readonly #name: string;
  readonly #topics: Topics;
  readonly #clock: RosClock;
  readonly #emit: (frame: Frame) => void;
  readonly #warn: (text: string) => void;
  /** By topic: why it has not yet given anything usable. */
  readonly #lacking = new Map<string, string>();
  readonly #warned = new Set<string>();
  #info: CameraInfoMessage | undefined;
  #depths: ImageMessage[] = [];
  #waiting: Waiting | undefined;

  constructor(
    node: Pick<RosNode, "subscribe">,
    name: string,
    topics: Topics,
    clock: RosClock,
    listeners: { emit(frame: Frame): void; warn(text: string): void },
  ) {
    this.#name = name;
    this.#topics = topics;
    this.#clock = clock;
    this.#emit = listeners.emit;
    this.#warn = listeners.warn;
    const { imageTopic, infoTopic, depthTopic } = topics;
    const quality = { depth: 2, reliable: topics.reliability === "reliable" };
    for (const topic of [imageTopic, infoTopic, depthTopic]) if (topic) this.#lacking.set(topic, "sent nothing.");
    node.subscribe("sensor_msgs/msg/Image", imageTopic, quality, (message) => this.#onColour(message));
    if (depthTopic) node.subscribe("sensor_msgs/msg/Image", depthTopic, quality, (message) => this.#onDepth(message));
    if (infoTopic) {
      node.subscribe("sensor_msgs/msg/CameraInfo", infoTopic, quality, (message) => {
        this.#info = message;
        this.#explain(infoTopic, "has no image to go with.");
      });
    }
  }

  /** A line for each topic that the cell still waits for. */
  missing(): string[] {
    return [...this.#lacking].map(([topic, why]) => `${topic} (cameras.${this.#name}) ${why}`);
  }

  close(): void {
    this.#waiting?.cancel();
  }

  #onColour(message: ImageMessage): void {
    const { imageTopic, depthTopic } = this.#topics;
    this.#flush();
    const stamp = secondsOf(message.header);
    const now = this.#clock.now();
    const age = now - this.#clock.fromStamp(stamp);
    const image = this.#read(imageTopic, () => {
      if (age < -MAX_LEAD_SECONDS || (age > MAX_FIRST_AGE_SECONDS && this.#lacking.has(imageTopic))) {
        const gap = `${Math.abs(age).toFixed(1)} s ${age < 0 ? "ahead of" : "behind"}`;
        throw new BadImage(`is stamped ${gap} the arm. Synchronise their clocks, and check use_sim_time.`);
      }
      return colourOf(message);
    });
    if (image === undefined) return;
    const cancel = this.#clock.after(DEPTH_WAIT_SECONDS, () => this.#flush());
    this.#waiting = { image, stamp, observedAt: now - Math.max(age, 0), cancel };
    if (depthTopic === undefined || this.#depthAt(stamp)) this.#flush();
  }

  #onDepth(message: ImageMessage): void {
    this.#depths = [message, ...this.#depths].slice(0, KEPT_DEPTHS);
    this.#explain(this.#topics.depthTopic ?? "", "has no colour image with the same stamp.");
    if (this.#waiting && this.#depthAt(this.#waiting.stamp)) this.#flush();
  }

  #depthAt(stamp: number): ImageMessage | undefined {
    return this.#depths.find(({ header }) => Math.abs(secondsOf(header) - stamp) <= PAIR_SECONDS);
  }

  #flush(): void {
    if (this.#waiting === undefined) return;
    const { image, stamp, observedAt, cancel } = this.#waiting;
    this.#waiting = undefined;
    cancel();
    const { infoTopic = "", depthTopic = "" } = this.#topics;
    const [info, paired] = [this.#info, this.#depthAt(stamp)];
    // Unstamped images all match each other, so a depth image serves once.
    this.#depths = this.#depths.filter((message) => message !== paired);
    const intrinsics = info && this.#read(infoTopic, () => intrinsicsOf(info, image));
    const depth = paired && this.#read(depthTopic, () => depthOf(paired, image));
    this.#emit({ ...image, camera: this.#name, observedAt, intrinsics, depth });
  }

  #read<T>(topic: string, read: () => T): T | undefined {
    try {
      const value = read();
      this.#lacking.delete(topic);
      return value;
    } catch (error) {
      if (!(error instanceof BadImage)) throw error;
      if (this.#lacking.has(topic)) {
        this.#lacking.set(topic, error.message);
      } else if (!this.#warned.has(topic)) {
        this.#warned.add(topic);
        this.#warn(`${topic} ${error.message} Such messages are dropped.`);
      }
      return undefined;
    }
  }

  #explain(topic: string, why: string): void {
    if (this.#lacking.get(topic) === "sent nothing.") this.#lacking.set(topic, why);
  }
}
