import { ANSWERS, type CellStatus, ORDER_NAMES, type Order, type OrderName } from "../../core/operator.js";
import type { Answered } from "../protocol.js";
import type { Connection } from "./connection.js";
import { byId, toast } from "./dom.js";

/** A tap that was meant for what stood there a moment ago must not answer a new question. */
const READ_MS = 600;

export function tell(answer: Answered): boolean {
  toast(answer.ok ? answer.message : answer.error.message, answer.ok ? "good" : "bad");
  return answer.ok;
}

/**
 * The orders. Each has its own button in a fixed place, and Escape is the only shortcut. The focus never rests on a
 * button that has been used, where a stray Space or Enter would use it again.
 */
export class Buttons {
  readonly #connection: Connection;
  readonly #task = byId<HTMLInputElement>("task");
  readonly #buttons = new Map<OrderName, HTMLButtonElement>();
  #status: CellStatus | undefined;
  #reading: number | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
    // A finger that slides or lingers makes no click, so a click counts only if no pointer made it.
    byId("stop").addEventListener("pointerdown", () => this.#stop());
    byId("stop").addEventListener("click", ({ detail }) => detail === 0 && this.#stop());
    addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && this.#stop(), { capture: true });
    this.#task.addEventListener("input", () => this.#refresh());
    for (const name of ORDER_NAMES) {
      const button = document.querySelector<HTMLButtonElement>(`button[data-order="${name}"]`);
      if (button === null) continue;
      this.#buttons.set(name, button);
      button.addEventListener("click", () => this.#give(name));
      button.addEventListener("pointerdown", (event) => event.preventDefault());
      button.addEventListener("keydown", (event) => event.repeat && event.key !== "Tab" && event.preventDefault());
    }
  }

  /** Without a status, as when the link is down, only Stop works. */
  update(status: CellStatus | undefined): void {
    if (status?.question?.id !== this.#status?.question?.id) {
      clearTimeout(this.#reading);
      this.#reading = setTimeout(() => {
        this.#reading = undefined;
        this.#refresh();
      }, READ_MS);
    }
    this.#status = status;
    this.#refresh();
  }

  #refresh(): void {
    for (const [name, button] of this.#buttons) {
      const unready = name === "task" ? this.#task.value.trim() === "" : isAnswer(name) && this.#reading !== undefined;
      const usable = this.#status?.allowed.includes(name) === true && !unready;
      if (!usable) button.blur();
      button.disabled = !usable;
    }
  }

  async #stop(): Promise<void> {
    byId("stop").focus();
    const answer = this.#connection.stop();
    toast("Stopping…", "warn");
    tell(await answer);
  }

  async #give(name: OrderName): Promise<void> {
    if (name === "name") return;
    let order: Order;
    if (name === "task") order = { order: name, task: this.#task.value.trim() };
    else if (isAnswer(name)) order = { order: name, question: this.#status?.question?.id };
    else order = { order: name };
    byId("task-panel").focus({ preventScroll: true });
    tell(await this.#connection.give(order));
  }
}

const isAnswer = (name: OrderName): name is (typeof ANSWERS)[number] => ANSWERS.some((answer) => answer === name);
