import type { Clock } from "../../core/clock.js";
import type { Gripper } from "../parts.js";
import type { Sample } from "../reflex/buffers.js";
import { FingerScale } from "./finger-scale.js";
import type { FingerSettings } from "./settings.js";

/** Some grippers report at 15 Hz, beside a 1 kHz arm. */
const AGE_SECONDS = 0.5;

/** The gripper's part of each sample, from its joint's state and from what its driver knows. */
export class FingerFeed {
  /** The name to look for in JointState, if any. */
  readonly joint: string | undefined;
  /** The JointState topic that carries it, if that is not the arm's. */
  readonly stateTopic: string | undefined;
  readonly #scale: FingerScale | undefined;
  readonly #maxEffort: number;
  readonly #ageSeconds: number;
  #opening = Number.NaN;
  #effort = Number.NaN;
  #heardAt = Number.NEGATIVE_INFINITY;

  constructor(
    settings: FingerSettings,
    private readonly clock: Pick<Clock, "now">,
    private readonly gripper?: Pick<Gripper, "reading">,
  ) {
    ({ joint: this.joint, stateTopic: this.stateTopic } = settings.ros.gripper);
    this.#scale = this.joint === undefined ? undefined : new FingerScale(settings);
    this.#ageSeconds = Math.max(AGE_SECONDS, settings.limits.sampleAgeSeconds);
    const { driver, maxEffort = Number.NaN } = settings.ros.gripper;
    // Franka's is always zero.
    this.#maxEffort = driver === "franka" ? Number.NaN : maxEffort;
  }

  /** False while an opening that should be there is not. */
  get complete(): boolean {
    const measures = this.joint !== undefined || this.gripper?.reading?.openingMetres !== undefined;
    return !measures || this.#recentOpening() !== undefined;
  }

  /** In the joint's own units. */
  hear(position: number, effort: number, at: number): void {
    this.#opening = this.#scale?.openingAt(position) ?? Number.NaN;
    this.#effort = Math.min(Math.abs(effort) / this.#maxEffort, 1);
    this.#heardAt = at;
  }

  fill(sample: Sample): void {
    const own = this.gripper?.reading;
    const recent = this.#isRecent(own?.observedAt);
    sample.openingMetres = this.#recentOpening();
    const heard = this.#isRecent(this.#heardAt);
    const readAt = heard ? this.#heardAt : Number(own?.observedAt);
    sample.grip[0] = (recent ? own?.effort : undefined) ?? (heard ? this.#effort : Number.NaN);
    sample.grip[1] = recent ? Number(own?.detected) : Number.NaN;
    sample.grip[2] =
      sample.openingMetres !== undefined && readAt < sample.observedAt ? sample.observedAt - readAt : Number.NaN;
  }

  #isRecent(at = Number.NEGATIVE_INFINITY): boolean {
    return this.clock.now() - at <= this.#ageSeconds;
  }

  #recentOpening(): number | undefined {
    if (this.#isRecent(this.#heardAt)) return this.#opening;
    const own = this.gripper?.reading;
    return this.#isRecent(own?.observedAt) ? own?.openingMetres : undefined;
  }
}
