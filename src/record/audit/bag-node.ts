import { messageOf } from "../../core/errors.js";
import { type Header, type Messages, type Quality, type RosNode, secondsOf } from "../../robot/ros/node.js";
import type { Bag } from "./bag.js";
import type { BagClock } from "./bag-clock.js";
import type { BagMessage } from "./bag-file.js";
import { COMPRESSED_IMAGE, decode, IMAGE } from "./decode.js";

interface EarlyImage {
  readonly at: number;
  readonly deliver: () => void;
}

/** An image may be logged this long before the joint sample of its own moment. */
const EARLY_SECONDS = 0.25;
const MAX_EARLY_IMAGES = 128;
const SILENCE_SECONDS = 0.1;

/** Hands a bag's messages to the feeds of a live cell, as ROS would. */
export class BagNode implements Pick<RosNode, "subscribe" | "subscribeRaw"> {
  readonly #takers = new Map<string, ((message: BagMessage) => void | Promise<void>)[]>();
  #early: EarlyImage[] = [];

  constructor(
    private readonly bag: Bag,
    private readonly clock: BagClock,
    private readonly warn: (topic: string, why: string) => void,
  ) {}

  get topics(): Iterable<string> {
    return this.#takers.keys();
  }

  subscribeRaw(_type: string, topic: string, _quality: Quality, callback: (bytes: Buffer) => void): void {
    this.#add(topic, ({ bytes }) => callback(bytes));
  }

  subscribe<T extends keyof Messages>(
    type: T,
    topic: string,
    _quality: Quality,
    callback: (message: Messages[T]) => void,
  ): void {
    this.listen<Messages[T] & { header: Header }>(topic, (message) => {
      if (type === IMAGE || type === COMPRESSED_IMAGE) this.#inTurn(secondsOf(message.header), () => callback(message));
      else callback(message);
    });
  }

  /** For any type that `decode` reads. */
  listen<T>(topic: string, callback: (message: T) => void): void {
    const type = this.bag.topics.get(topic)?.type ?? "";
    const malformed = (error: unknown): void => this.warn(topic, messageOf(error));
    this.#add(topic, ({ bytes }) => decode<T>(type, bytes).then(callback, malformed));
  }

  async deliver(message: BagMessage): Promise<void> {
    this.clock.loggedAt = message.loggedAt;
    for (const take of this.#takers.get(message.topic) ?? []) await take(message);
  }

  /** Delivers the images that the joints have caught up with, less those from a gap in the joints. */
  catchUp(): void {
    const now = this.clock.now();
    const due = this.#early.filter(({ at }) => at <= now);
    this.#early = this.#early.filter(({ at }) => at > now);
    for (const { at, deliver } of due) if (now - at <= EARLY_SECONDS) deliver();
  }

  #add(topic: string, take: (message: BagMessage) => void | Promise<void>): void {
    this.#takers.set(topic, [...(this.#takers.get(topic) ?? []), take]);
  }

  /** Only the joints move the clock, so an image that overtook them waits. */
  #inTurn(stamp: number, deliver: () => void): void {
    const { clock } = this;
    if (clock.startedAt === undefined) return;
    const { loggedAt } = clock;
    const at = clock.fromStamp(stamp);
    const lead = at - clock.now();
    if (lead > 0 && lead <= EARLY_SECONDS) {
      const later = (): void => {
        clock.loggedAt = loggedAt;
        deliver();
      };
      if (this.#early.length < MAX_EARLY_IMAGES) this.#early.push({ at, deliver: later });
    } else if (lead <= 0 || clock.jointsSilentSeconds < SILENCE_SECONDS) {
      deliver();
    }
  }
}
