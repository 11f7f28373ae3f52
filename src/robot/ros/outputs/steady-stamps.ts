import { clamp } from "../../../core/geometry.js";
import type { RosClock } from "../wall-clock.js";

/**
 * Stamps for a stream of trajectories. Pawl's estimate of the robot's clock creeps, and each microsecond of that would
 * shift the path under a moving controller, as a jolt. So the estimate is held while the arm moves.
 */
export class SteadyStamps {
  /** A whole second of the robot's, and the robot's time since then less the cell's. */
  #held: { readonly since: number; readonly shift: number } | undefined;

  /** @param playSeconds how far the held estimate may fall behind. Beyond that it is dragged along. */
  constructor(
    private readonly clock: Pick<RosClock, "knowsRobotTime" | "toStamp">,
    private readonly playSeconds: number,
  ) {}

  /** Whole seconds and the rest. Zero has a controller start on arrival, and turn delivery jitter into acceleration. */
  of(at: number, moving: boolean): [whole: number, fraction: number] {
    const { clock, playSeconds } = this;
    if (!moving || !clock.knowsRobotTime) this.#held = undefined;
    if (!clock.knowsRobotTime) return [0, 0];
    const since = this.#held?.since ?? Math.floor(clock.toStamp(at));
    const free = clock.toStamp(at, since) - at;
    const shift = clamp(this.#held?.shift ?? free, free - playSeconds, free + playSeconds);
    if (moving) this.#held = { since, shift };
    const seconds = at + shift;
    return [since + Math.floor(seconds), seconds - Math.floor(seconds)];
  }
}
