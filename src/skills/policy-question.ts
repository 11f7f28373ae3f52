import { messageOf } from "../core/errors.js";
import type { TurnQuestion } from "../core/turns.js";

const MAX_UNANSWERED = 3;

/** A turn's termination prompt, put while the arm moves and one call at a time. */
export class Questioning {
  yes = false;
  pending = false;
  readonly #over = new AbortController();
  #askedAtWindow = 0;
  #unanswered = 0;
  #why = "";

  constructor(private readonly question: TurnQuestion) {}

  /** Throws once several calls in a row have gone unanswered: the turn would then run blind to its end. */
  poll(window: number): void {
    if (this.#unanswered >= MAX_UNANSWERED) this.checkAnswered();
    const { everyWindows } = this.question;
    const due = Math.floor(window / everyWindows) > Math.floor(this.#askedAtWindow / everyWindows);
    if (!due || this.pending || this.yes) return;
    this.#askedAtWindow = window;
    void this.#ask();
  }

  /** Throws if the latest call went unanswered, since that is no "no". */
  checkAnswered(): void {
    if (this.#unanswered > 0) throw new Error(`termination_prompt went unanswered. ${this.#why}`);
  }

  end(): void {
    this.#over.abort();
  }

  async #ask(): Promise<void> {
    this.pending = true;
    try {
      this.yes = await this.question.ask(this.#over.signal);
      this.#unanswered = 0;
    } catch (error) {
      this.#unanswered += 1;
      this.#why = messageOf(error);
    }
    this.pending = false;
  }
}
