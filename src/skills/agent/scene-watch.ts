import { type Clock, sleep } from "../../core/clock.js";
import type { Eyes } from "../../core/eyes.js";
import { FaultError } from "../../core/faults.js";
import type { Camera } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import type { Body } from "../../core/reflex.js";
import { widestGap } from "../moves.js";
import { resized } from "./pictures.js";

export interface WatchParts {
  readonly clock: Clock;
  readonly eyes: Eyes;
  readonly pixels: Pixels;
  body(): Body;
  readonly patienceSeconds: number;
  readonly settings: { readonly changedShare: number };
}

/** Small enough that a sensor's noise averages out. */
const SIDE_PIXELS = 96;
const CHANGED_LEVELS = 30;
const MOVED_RADIANS = 0.02;
const LOOK_AGAIN_SECONDS = 0.2;

/** The share of the pixels that differ, once a change of exposure is taken out. */
export function changedShare(before: Uint8Array, after: Uint8Array): number {
  if (before.length !== after.length) return 1;
  const total = (rgb: Uint8Array): number => rgb.reduce((sum, level) => sum + level, 1);
  const gain = total(before) / total(after);
  const differs = (at: number): boolean =>
    Math.abs(gain * (after[at] as number) - (before[at] as number)) > CHANGED_LEVELS;
  let changed = 0;
  for (let at = 0; at < before.length; at += 3) if (differs(at) || differs(at + 1) || differs(at + 2)) changed += 1;
  return (3 * changed) / before.length;
}

/** Tells whether the scene is still the one that a model was asked about, whatever it was shown of it. */
export class SceneWatch {
  constructor(private readonly parts: WatchParts) {}

  /** Gives the function that says what has changed since. Both reject with a `FaultError` for a camera that stays out. */
  async begin(signal: AbortSignal): Promise<() => Promise<string | undefined>> {
    const { eyes, body, settings } = this.parts;
    const glimpse = () => Promise.all(eyes.cameras.map((camera) => this.#glimpse(camera, signal)));
    const before = await glimpse();
    const then = body();
    return async () => {
      const after = await glimpse();
      const now = body();
      if (widestGap(then.joints, now.joints) > MOVED_RADIANS) return "the arm has been moved";
      if (then.grip !== now.grip) return `the fingers are ${now.grip}, and were ${then.grip}`;
      const changed = eyes.cameras.find(
        (_, i) => changedShare(before[i] as Uint8Array, after[i] as Uint8Array) > settings.changedShare,
      );
      return changed && `camera "${changed.name}" shows a change`;
    };
  }

  async #glimpse(camera: Camera, signal: AbortSignal): Promise<Uint8Array> {
    const { clock, eyes, pixels, patienceSeconds } = this.parts;
    const deadline = clock.now() + patienceSeconds;
    for (;;) {
      const { frame } = await eyes.look(camera, signal);
      // Close to the table, a wrist camera rightly sees next to nothing.
      if (camera.mount === "wrist" || !(await eyes.blank(frame)))
        return (await resized(frame, SIDE_PIXELS, pixels)).data;
      if (clock.now() > deadline) throw new FaultError("cameraLost", `camera "${camera.name}" is dark or covered`);
      await sleep(clock, LOOK_AGAIN_SECONDS);
    }
  }
}
