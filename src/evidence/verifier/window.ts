import { Refusal } from "../../core/errors.js";
import type { Camera, Frame } from "../../core/frames.js";
import { suggest } from "../../core/suggest.js";
import type { CameraFeed } from "../../perception/camera-feed.js";

/** A scene camera and a wrist camera, of those that the cell has. Throws a `Refusal`. */
export function verifierPair(cameras: readonly Camera[], sceneCamera: string | undefined): Camera[] {
  const scenes = cameras.filter(({ mount }) => mount === "scene");
  const scene = scenes.find(({ name }) => sceneCamera === undefined || name === sceneCamera);
  if (scene === undefined && sceneCamera !== undefined) {
    const names = scenes.map(({ name }) => name);
    throw new Refusal("badConfig", `verifier.sceneCamera is not a scene camera. ${suggest(sceneCamera, names)}`);
  }
  return [scene, cameras.find(({ mount }) => mount === "wrist")].filter((camera) => camera !== undefined);
}

/** One moment's frames. The first is the main camera's; one whose camera was out is missing. */
export type Pair = readonly [Frame, ...Frame[]];

/** The last few moments since it was made, a stride apart. It keeps frames as received, and reads no pixel. */
export class SlidingWindow {
  #kept: Pair[] = [];

  /** @param feeds the main camera's first. */
  constructor(
    private readonly feeds: readonly CameraFeed[],
    private readonly since: number,
    private readonly pairs: number,
    private readonly strideSeconds: number,
  ) {}

  /** Call it once a stride. An outage empties the window, since the pairs would no longer be a stride apart. */
  slide(now: number): void {
    const pair = this.#newest(now);
    if (pair === undefined) this.#kept = [];
    else if (pair[0].observedAt !== this.#kept.at(-1)?.[0].observedAt)
      this.#kept = [...this.#kept, pair].slice(-this.pairs);
  }

  /** Oldest first, and ending with the newest frames; undefined until it is full. */
  read(now: number): Pair[] | undefined {
    const newest = this.#newest(now);
    if (newest === undefined) return undefined;
    const earlier = this.#kept.filter(([{ observedAt }]) => observedAt < newest[0].observedAt - this.strideSeconds / 2);
    const window = [...earlier, newest].slice(-this.pairs);
    return window.length === this.pairs ? window : undefined;
  }

  #newest(now: number): Pair | undefined {
    const [main, ...others] = this.feeds.map((feed): Frame | undefined => {
      const frame = feed.frames.at(-1);
      const sound = frame && frame.observedAt >= this.since && feed.outage(now) === undefined;
      return sound ? { ...frame, depth: undefined } : undefined;
    });
    return main && [main, ...others.filter((frame) => frame !== undefined)];
  }
}
