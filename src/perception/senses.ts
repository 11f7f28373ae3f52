import type { Cell } from "../core/cell.js";
import type { Frame } from "../core/frames.js";
import { distance, interpolate } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";
import { CameraFeed } from "./camera-feed.js";
import { type Shot, type View, viewFrom } from "./view.js";

const SAMPLE_SECONDS = 0.02;
const KEEP_BODIES = 300;
/** Of an arm that moved this far in so long a silence, nothing says where it was meanwhile. */
const GAP = { seconds: 0.5, metres: 0.005 };

const isGap = (before: Body, after: Body): boolean =>
  after.observedAt - before.observedAt > GAP.seconds &&
  distance(before.tool.position, after.tool.position) > GAP.metres;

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

  /** Undefined for a frame with no calibration, or with no shot. */
  view({ camera }: CameraFeed, frame: Frame): View<Frame> | undefined {
    const shot = this.shot(frame);
    return shot && viewFrom(camera, shot);
  }

  /** Undefined for a frame from before the oldest joint sample, or from a gap in them. */
  shot<F extends Frame>(frame: F): Shot<F> | undefined {
    const index = this.#bodies.findLastIndex((body) => body.observedAt <= frame.observedAt);
    const before = this.#bodies[index];
    if (before === undefined) return undefined;
    const after = this.#bodies[index + 1];
    if (after && frame.observedAt > before.observedAt && isGap(before, after)) return undefined;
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
