import type { Command, TimedPoint } from "../../reflex/buffers.js";
import { largestGap } from "./controller.js";

/** As in the reflex: a controller's spline between nearer points would magnify their rounding. */
export const SHORTEST_PIECE_SECONDS = 1e-4;

type State = Pick<TimedPoint, "positions" | "velocities" | "accelerations">;

/** Its time, and then the joints' positions, velocities and accelerations. */
export type Knot = Float64Array;

export const timeOf = (knot: Knot | undefined): number => knot?.[0] ?? Number.NEGATIVE_INFINITY;

/**
 * The path that the reflex has lately commanded, and the tail that follows. Each new plan changes only what comes after
 * its own time. So while a controller plays the part before that, it does not matter which message it has.
 */
export class Curve {
  readonly knots: Knot[] = [];
  readonly #spare: Knot[] = [];
  readonly #zeros: Float64Array;

  constructor(
    private readonly joints: number,
    private readonly keptSeconds: number,
  ) {
    this.#zeros = new Float64Array(joints);
  }

  take(command: Command): void {
    const { at, tail, tailLength, positions, velocities } = command;
    this.#cut(at);
    // A resting command may be a lead-in, whose one point the controller must be left to glide to.
    const moving = tailLength > 1 || largestGap(velocities, this.#zeros) > 0;
    if (moving || largestGap(positions, (tail[0] as TimedPoint).positions) > 0) this.#add(at, command);
    for (let index = 0; index < tailLength; index++) {
      const point = tail[index] as TimedPoint;
      this.#add(at + point.afterSeconds, point);
    }
  }

  /** The time of the last knot that is not at rest, if there is one. */
  get movesUntil(): number | undefined {
    for (let index = this.knots.length - 1; index >= 0; index--) {
      const knot = this.knots[index] as Knot;
      for (let joint = 0; joint < this.joints; joint++) if (knot[1 + this.joints + joint] !== 0) return timeOf(knot);
    }
    return undefined;
  }

  /** For a curve that has come to rest. */
  linger(now: number): void {
    const last = this.knots.at(-1) as Knot;
    this.restAt([...last.subarray(1, 1 + this.joints)], now, Math.max(timeOf(last), now));
  }

  restAt(joints: readonly number[], now: number, until: number): void {
    this.#cut(now);
    this.#add(until, { positions: Float64Array.from(joints), velocities: this.#zeros, accelerations: this.#zeros });
  }

  #cut(now: number): void {
    const { knots } = this;
    while (timeOf(knots.at(-1)) > now) this.#spare.push(knots.pop() as Knot);
    while (knots.length > 0 && timeOf(knots[0]) < now - this.keptSeconds) this.#spare.push(knots.shift() as Knot);
  }

  #add(time: number, { positions, velocities, accelerations }: State): void {
    // The later of two stays, so that the curve always ends at rest.
    const near = time - timeOf(this.knots.at(-1)) < SHORTEST_PIECE_SECONDS / 2;
    const knot = (near ? this.knots.pop() : this.#spare.pop()) ?? new Float64Array(1 + 3 * this.joints);
    knot[0] = time;
    knot.set(positions, 1);
    knot.set(velocities, 1 + this.joints);
    knot.set(accelerations, 1 + 2 * this.joints);
    this.knots.push(knot);
  }
}
