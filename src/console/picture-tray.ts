import type { Image } from "../core/frames.js";
import { type Post, type RawPicture, slotOf } from "./link.js";
import type { PictureLabel } from "./protocol.js";

/** The least time between two pictures of one slot. */
const GAP_MS = { live: 90, policy: 190, before: 0, after: 0 } as const;
/** Copying is the reflex thread's only work on a picture, so large cameras get a lower rate. */
const MAX_BYTES_PER_MS = 40_000;

/**
 * Keeps the newest picture of each slot, by reference. While someone watches, it hands them to the console's thread
 * one at a time, so that none can queue up there.
 */
export class PictureTray {
  readonly #post: Post;
  /** In the order of their turns. */
  readonly #waiting = new Map<string, RawPicture>();
  readonly #sentAt = new Map<string, number>();
  #watched = false;
  #busy = false;
  #freeAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(post: Post) {
    this.#post = post;
  }

  put(label: PictureLabel, image: Image): void {
    this.#waiting.set(slotOf(label), { label, image });
    if (this.#watched) this.#plan();
  }

  watch(watched: boolean): void {
    this.#watched = watched;
    this.#plan();
  }

  encoded(): void {
    this.#busy = false;
    this.#plan();
  }

  #dueAt([slot, { label }]: readonly [string, RawPicture]): number {
    return Math.max(this.#freeAt, (this.#sentAt.get(slot) ?? Number.NEGATIVE_INFINITY) + GAP_MS[label.role]);
  }

  #plan(): void {
    clearTimeout(this.#timer);
    if (!this.#watched || this.#busy || this.#waiting.size === 0) return;
    const next = [...this.#waiting].reduce((first, other) => (this.#dueAt(other) < this.#dueAt(first) ? other : first));
    this.#timer = setTimeout(() => this.#send(...next), Math.max(0, this.#dueAt(next) - performance.now()));
  }

  #send(slot: string, { label, image: { width, height, encoding, stride, data } }: RawPicture): void {
    // Others still read the frame, so the other thread gets a copy.
    const copy = new Uint8Array(data);
    const now = performance.now();
    this.#waiting.delete(slot);
    this.#sentAt.set(slot, now);
    this.#freeAt = now + copy.length / MAX_BYTES_PER_MS;
    this.#busy = true;
    const image = { width, height, encoding, stride, data: copy };
    this.#post({ type: "picture", picture: { label, image } }, [copy.buffer]);
  }
}
