import type { ReflexEvent } from "../core/reflex.js";
import type { SupervisorParts } from "./run.js";

/** The longest time between two joint samples. */
const SLACK_SECONDS = 0.1;

/** How long the skill has kept the arm still, less the time in which it waited for a camera or a server. */
export class Stillness {
  #seconds = 0;
  #waited = 0;
  #triggeredAt = Number.NEGATIVE_INFINITY;
  #polledAt: number | undefined;

  constructor(private readonly parts: SupervisorParts) {}

  /** `noProgress` repeats for as long as nothing moves. */
  hear(event: ReflexEvent): void {
    if (event.type !== "trigger" || event.trigger !== "noProgress") return;
    const period = this.parts.settings.triggers.noProgressSeconds;
    if (event.at - this.#triggeredAt > period + SLACK_SECONDS) this.#seconds = 0;
    this.#seconds += Math.max(0, period - this.#waited);
    this.#waited = 0;
    this.#triggeredAt = event.at;
  }

  /** To be called at each tick. It is zero except just after a trigger, when the arm is known to be still. */
  poll(): number {
    const now = this.parts.clock.now();
    const last = this.#polledAt ?? now;
    if (this.parts.skill.state === "waiting") this.#waited += now - last;
    this.#polledAt = now;
    return this.#triggeredAt >= last ? this.#seconds : 0;
  }
}
