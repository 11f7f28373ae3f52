import type { Order } from "../../core/operator.js";
import type { FromConsole } from "../link.js";
import type { Answered } from "../protocol.js";
import { LIMITS } from "./limits.js";

export const refused = (code: string, message: string): Answered => ({ ok: false, error: { code, message } });

/** Carries orders to the reflex's thread, in order. It drops no stop, yet lets no flood of them through. */
export class Orders {
  readonly #post: (message: FromConsole) => void;
  readonly #waiting = new Map<number, (answer: Answered) => void>();
  #tickets = 0;
  /** When the last order was sent, if it was a stop. */
  #stoppedAt = Number.NEGATIVE_INFINITY;
  #held: { readonly answer: Promise<Answered>; send(): void } | undefined;

  constructor(post: (message: FromConsole) => void) {
    this.#post = post;
  }

  give(order: Order, by: string): Promise<Answered> {
    if (order.order === "stop") return this.#stop(by);
    if (this.#waiting.size >= LIMITS.unansweredOrders)
      return Promise.resolve(refused("tooFast", "Too many orders still wait for an answer. Wait for them."));
    this.#held?.send();
    return this.#send(order, by);
  }

  answer(ticket: number, answer: Answered): void {
    this.#waiting.get(ticket)?.(answer);
    this.#waiting.delete(ticket);
  }

  #stop(by: string): Promise<Answered> {
    if (this.#held) return this.#held.answer;
    const waitMs = this.#stoppedAt + 1000 * LIMITS.stopGapSeconds - performance.now();
    if (waitMs <= 0) return this.#send({ order: "stop" }, by);
    let settle: (answer: Promise<Answered>) => void = () => {};
    const answer = new Promise<Answered>((resolve) => {
      settle = resolve;
    });
    const send = (): void => {
      clearTimeout(timer);
      this.#held = undefined;
      settle(this.#send({ order: "stop" }, by));
    };
    const timer = setTimeout(send, waitMs);
    this.#held = { answer, send };
    return answer;
  }

  #send(order: Order, by: string): Promise<Answered> {
    const ticket = ++this.#tickets;
    this.#stoppedAt = order.order === "stop" ? performance.now() : Number.NEGATIVE_INFINITY;
    this.#post({ type: "order", ticket, order, by });
    return new Promise((resolve) => this.#waiting.set(ticket, resolve));
  }
}
