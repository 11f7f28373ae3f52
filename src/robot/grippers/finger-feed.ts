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
  #opening = Number.NaN;
  #heardAt = Number.NEGATIVE_INFINITY;

  constructor(
    settings: FingerSettings,
    private readonly clock: Pick<Clock, "now">,
    private readonly gripper?: Pick<Gripper, "reading">,
  ) {
    ({ joint: this.joint, stateTopic: this.stateTopic } = settings.ros.gripper);
    this.#scale = this.joint === undefined ? undefined : new FingerScale(settings);
  }

  /** False while an opening that should be there is not. */
  get complete(): boolean {
    const measures = this.joint !== undefined || this.gripper?.reading?.openingMetres !== undefined;
    return !measures || this.#recentOpening() !== undefined;
  }

  /** In the joint's own units. */
  hear(position: number, _effort: number, at: number): void {
    this.#opening = this.#scale?.openingAt(position) ?? Number.NaN;
    this.#heardAt = at;
  }

  fill(sample: Sample): void {
    const own = this.gripper?.reading;
    const recent = this.#isRecent(own?.observedAt);
    sample.openingMetres = this.#recentOpening();
    sample.grip[0] = recent ? Number(own?.effort) : Number.NaN;
    sample.grip[1] = recent ? Number(own?.detected) : Number.NaN;
  }

  #isRecent(at = Number.NEGATIVE_INFINITY): boolean {
    return this.clock.now() - at <= AGE_SECONDS;
  }

  #recentOpening(): number | undefined {
    if (this.#isRecent(this.#heardAt)) return this.#opening;
    const own = this.gripper?.reading;
    return this.#isRecent(own?.observedAt) ? own?.openingMetres : undefined;
  }
}
