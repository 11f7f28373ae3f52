import type { Frame, Image, Intrinsics } from "../../core/frames.js";
import { intrinsicsOf, UnknownLens } from "./camera-info.js";
import { type CameraSettings, isRectified } from "./camera-settings.js";
import { silenceOf } from "./camera-silence.js";
import { BadImage, colourOf, depthOf, type PictureMessage } from "./images.js";
import { type CameraInfoMessage, type Messages, type RosNode, secondsOf } from "./node.js";
import type { RosClock } from "./wall-clock.js";

/** A bag has no graph. */
export type CameraNode = Pick<RosNode, "subscribe"> & Partial<Pick<RosNode, "graph">>;

interface Waiting {
  readonly image: Image;
  readonly stamp: number;
  readonly observedAt: number;
  readonly cancel: () => void;
}

const SILENT = "sent nothing.";
/** Half a frame at 30 Hz. */
const PAIR_SECONDS = 0.017;
const DEPTH_WAIT_SECONDS = 0.06;
const KEPT_DEPTHS = 3;
/** Further than this from the arm's time, a stamp comes from another clock. */
const MAX_LEAD_SECONDS = 0.25;
const MAX_FIRST_AGE_SECONDS = 2;

/** Not `image_decompressed`, which is what a republisher's raw output is often called. */
const typeOf = (topic: string, compressed = /(^|[/_])compressed(Depth)?$/.test(topic)) =>
  compressed ? "sensor_msgs/msg/CompressedImage" : "sensor_msgs/msg/Image";

/** Turns one camera's topics into frames. A bad message is dropped, so that the camera goes stale. */
export class CameraTopics {
  readonly #name: string;
  readonly #node: CameraNode;
  readonly #topics: CameraSettings;
  readonly #clock: RosClock;
  readonly #emit: (frame: Frame) => void;
  readonly #warn: (text: string) => void;
  /** By topic: why it has not yet given anything usable. */
  readonly #lacking = new Map<string, string>();
  /** By topic. */
  readonly #subscribed = new Map<string, { readonly key: string; readonly type: string }>();
  readonly #warned = new Set<string>();
  #info: CameraInfoMessage | undefined;
  #depths: PictureMessage[] = [];
  #waiting: Waiting | undefined;

  constructor(
    node: CameraNode,
    name: string,
    topics: CameraSettings,
    clock: RosClock,
    listeners: { emit(frame: Frame): void; warn(text: string): void },
  ) {
    this.#name = name;
    this.#node = node;
    this.#topics = topics;
    this.#clock = clock;
    this.#emit = listeners.emit;
    this.#warn = listeners.warn;
    const { imageTopic, infoTopic, depthTopic } = topics;
    const quality = { depth: 2, reliable: topics.reliability === "reliable" };
    const listen = <T extends keyof Messages>(
      key: string,
      topic: string,
      type: T,
      take: (message: Messages[T]) => void,
    ) => {
      this.#subscribed.set(topic, { key, type });
      this.#lacking.set(topic, SILENT);
      node.subscribe(type, topic, quality, take);
    };
    listen("imageTopic", imageTopic, typeOf(imageTopic, topics.compressed), (message) => this.#onColour(message));
    if (depthTopic) listen("depthTopic", depthTopic, typeOf(depthTopic), (message) => this.#onDepth(message));
    if (infoTopic) {
      listen("infoTopic", infoTopic, "sensor_msgs/msg/CameraInfo", (message) => {
        this.#info = message;
        this.#explain(infoTopic, "has no image to go with.");
      });
    }
  }

  /** A line for each topic that the cell still waits for. */
  missing(): string[] {
    const { graph } = this.#node;
    const reliable = this.#topics.reliability === "reliable";
    return [...this.#subscribed].flatMap(([topic, { key, type }]) => {
      const why = this.#lacking.get(topic);
      const cause = why === SILENT && graph ? ` ${silenceOf(graph, topic, type, reliable, this.#name)}` : "";
      return why === undefined ? [] : [`${topic} (cameras.${this.#name}.${key}) ${why}${cause}`];
    });
  }

  close(): void {
    this.#waiting?.cancel();
  }

  #onColour(message: PictureMessage): void {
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

  #onDepth(message: PictureMessage): void {
    this.#depths = [message, ...this.#depths].slice(0, KEPT_DEPTHS);
    this.#explain(this.#topics.depthTopic ?? "", "has no colour image with the same stamp.");
    if (this.#waiting && this.#depthAt(this.#waiting.stamp)) this.#flush();
  }

  #depthAt(stamp: number): PictureMessage | undefined {
    return this.#depths.find(({ header }) => Math.abs(secondsOf(header) - stamp) <= PAIR_SECONDS);
  }

  #flush(): void {
    if (this.#waiting === undefined) return;
    const { image, stamp, observedAt, cancel } = this.#waiting;
    this.#waiting = undefined;
    cancel();
    const { infoTopic = "", depthTopic = "", rectifyForPolicy } = this.#topics;
    const [info, paired] = [this.#info, this.#depthAt(stamp)];
    // Unstamped images all match each other, so a depth image serves once.
    this.#depths = this.#depths.filter((message) => message !== paired);
    const intrinsics = info && this.#read(infoTopic, () => this.#intrinsicsOf(info, image));
    const straightened = rectifyForPolicy && info && intrinsics?.distortion && intrinsicsOf(info, image, true);
    const depth = paired && this.#read(depthTopic, () => depthOf(paired, image));
    this.#emit({
      ...image,
      camera: this.#name,
      observedAt,
      intrinsics,
      depth,
      policyIntrinsics: straightened || undefined,
    });
  }

  /** A cell file that says nothing of the lens goes on working with one that cannot be read. */
  #intrinsicsOf(info: CameraInfoMessage, image: Image): Intrinsics | undefined {
    const { rectified, rectifyForPolicy, infoTopic } = this.#topics;
    try {
      return intrinsicsOf(info, image, isRectified(this.#topics));
    } catch (error) {
      if (!(error instanceof UnknownLens) || rectified === false || rectifyForPolicy) throw error;
      this.#warnOnce("lens", `${infoTopic} ${error.message} Its distortion is ignored.`);
      return intrinsicsOf(info, image, true);
    }
  }

  #warnOnce(about: string, text: string): void {
    if (!this.#warned.has(about)) this.#warn(text);
    this.#warned.add(about);
  }

  #read<T>(topic: string, read: () => T): T | undefined {
    try {
      const value = read();
      this.#lacking.delete(topic);
      return value;
    } catch (error) {
      if (!(error instanceof BadImage)) throw error;
      if (this.#lacking.has(topic)) this.#lacking.set(topic, error.message);
      else this.#warnOnce(topic, `${topic} ${error.message} Such messages are dropped.`);
      return undefined;
    }
  }

  #explain(topic: string, why: string): void {
    if (this.#lacking.get(topic) === SILENT) this.#lacking.set(topic, why);
  }
}
