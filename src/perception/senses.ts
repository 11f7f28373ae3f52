import type { Cell } from "../core/cell.js";
import type { Frame } from "../core/frames.js";
import { interpolate } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";
import { CameraFeed } from "./camera-feed.js";
import { type Shot, type View, viewFrom } from "./view.js";

const SAMPLE_SECONDS = 0.02;
const KEEP_BODIES = 300;

/** The last few seconds of the body and of each camera, so that a frame can be paired with the arm as it then was. */
export class Senses {
  readonly feeds: readonly CameraFeed[];
  readonly #cell: Cell;
  readonly #bodies: Body[] = [];
  readonly #unsubscribe: () => void;
  #cancelTimer: () => void = () => {};

  constructor(cell: Cell, maxFrameAgeSeconds: number) {
    this.#cell = cell;
    this.feeds = cell.cameras.map((camera) => new CameraFeed(camera, maxFrameAgeSeconds));
    this.#unsubscribe = cell.onFrame((frame) => this.feed(frame.camera)?.add(frame, this.body()));
    this.#sample();
  }

  feed(camera: string): CameraFeed | undefined {
    return this.feeds.find((feed) => feed.camera.name === camera);
  }

  body(): Body | undefined {
    const body = this.#cell.reflex.body();
    if (body !== undefined && body.observedAt > (this.#bodies.at(-1)?.observedAt ?? Number.NEGATIVE_INFINITY)) {
      if (this.#bodies.push(body) > KEEP_BODIES) this.#bodies.shift();
    }
    return body;
  }

  /** The last sample up to that time. */
  bodyAt(time: number): Body | undefined {
    return this.#bodies.findLast((body) => body.observedAt <= time);
  }

  /** Undefined for a frame with no calibration, or from before the oldest joint sample. */
  view({ camera }: CameraFeed, frame: Frame): View<Frame> | undefined {
    const shot = this.shot(frame);
    return shot && viewFrom(camera, shot);
  }

  /** Undefined for a frame from before the oldest joint sample. */
  shot<F extends Frame>(frame: F): Shot<F> | undefined {
    const index = this.#bodies.findLastIndex((body) => body.observedAt <= frame.observedAt);
    const before = this.#bodies[index];
    if (before === undefined) return undefined;
    const after = this.#bodies[index + 1];
    const share = after ? (frame.observedAt - before.observedAt) / (after.observedAt - before.observedAt) : 0;
    return { frame, tool: interpolate(before.tool, (after ?? before).tool, share) };
  }

  close(): void {
    this.#cancelTimer();
    this.#unsubscribe();
  }

  #sample(): void {
    this.body();
    this.#cancelTimer = this.#cell.clock.after(SAMPLE_SECONDS, () => this.#sample());
  }
}
