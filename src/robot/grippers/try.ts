import type { Clock } from "../../core/clock.js";
import type { AcceptedGoal } from "../ros/node.js";
import type { Ending } from "./servers.js";

/** One goal on its way through an action server, as a state that can be read without waiting. */
export class Try {
  state: "sent" | "rejected" | "accepted" | "ended" | "cancelled" = "sent";
  /** When the state began. */
  at: number;
  ending: Ending | undefined;
  error: unknown;
  #accepted: AcceptedGoal<Ending> | undefined;
  #unwanted = false;

  constructor(
    sending: Promise<AcceptedGoal<Ending> | undefined>,
    readonly closes: boolean,
    private readonly clock: Pick<Clock, "now">,
  ) {
    this.at = clock.now();
    this.#follow(sending).catch((error) => {
      this.error = error;
      this.#enter("rejected");
    });
  }

  get over(): boolean {
    return this.state !== "sent" && this.state !== "accepted";
  }

  /** Now, or as soon as it is accepted. */
  cancel(): void {
    if (this.state === "accepted") this.#accepted?.cancel();
    this.#unwanted = true;
  }

  async #follow(sending: Promise<AcceptedGoal<Ending> | undefined>): Promise<void> {
    this.#accepted = await sending;
    if (this.#accepted === undefined) return this.#enter("rejected");
    this.#enter("accepted");
    if (this.#unwanted) this.cancel();
    const { status, result } = await this.#accepted.ended;
    this.ending = result;
    this.#enter(status === "cancelled" ? "cancelled" : "ended");
  }

  #enter(state: Try["state"]): void {
    this.state = state;
    this.at = this.clock.now();
  }
}
