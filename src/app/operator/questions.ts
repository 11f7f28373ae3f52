import type { Clock } from "../../core/clock.js";
import { Refusal } from "../../core/errors.js";
import type { OpenQuestion } from "../../core/operator.js";
import type { Inquiry } from "../../task/inquiry.js";

/** An answer this soon after the last is the same tap twice, or a second person's answer to the same question. */
const ECHO_SECONDS = 2;

/** Numbers the questions, and keeps an answer from landing on any but its own. */
export class Questions {
  #current: Inquiry | undefined;
  #id = 0;
  #answeredAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly clock: Pick<Clock, "now">) {}

  show(inquiry: Inquiry): OpenQuestion {
    if (inquiry !== this.#current) this.#id += 1;
    this.#current = inquiry;
    return { id: this.#id, why: inquiry.why, text: inquiry.text };
  }

  /** Throws a `Refusal` for an answer that may have been meant for an earlier question. */
  accept(inquiry: Inquiry, id: number | undefined): void {
    const open = this.show(inquiry);
    const now = this.clock.now();
    if (id === undefined ? now - this.#answeredAt < ECHO_SECONDS : id !== open.id) {
      throw new Refusal("staleAnswer", `The open question is now number ${open.id}: ${open.text} Answer that one.`);
    }
    this.#answeredAt = now;
  }
}
