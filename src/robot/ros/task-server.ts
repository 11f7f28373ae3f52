import { messageOf, Refusal } from "../../core/errors.js";
import type { Controls } from "../../core/operator.js";
import type { Outcome } from "../../core/progress.js";
import type { Publisher, TriggerReply } from "./node.js";
import type { RosCell } from "./ros-cell.js";

/** The planner refuses a longer task; its echo is cut short. */
const ECHO_LENGTH = 2000;
/** A subscriber that joins later gets the recent messages, ending with the present state. */
const STATUS_QUALITY = { depth: 16, reliable: true, latched: true };

/** One message on `~/status`. */
export interface Status {
  readonly event: "ready" | "accepted" | "refused" | "result" | "stop" | "cleared" | "closing";
  readonly state: "idle" | "running" | "stopped";
  /** The latched stop. */
  readonly stop: Cause | undefined;
  readonly task?: string;
  readonly result?: RunResult;
  readonly error?: Cause;
}

interface Cause {
  readonly code: string;
  readonly message: string;
}

/** All that `pawl run --json` prints, of which these are read here. */
export interface RunResult {
  readonly outcome: Outcome;
  readonly pointer: number;
  readonly cause?: Cause;
}

type Event = Omit<Status, "state" | "stop">;

export interface Served extends Controls {
  /** `accepted`, `result` and `cleared`, whoever gave the order. */
  onRun(listener: (event: Event) => void): () => void;
}

/** Why an order was not taken. Anything but a refusal is a fault in Pawl, and stops the arm. */
export function causeOf(error: unknown, { reflex }: RosCell): Cause {
  if (!(error instanceof Refusal)) {
    reflex.raise("internalError", messageOf(error));
    return { code: "internalError", message: messageOf(error) };
  }
  const { code, message } = error;
  return { code, message: code === "stopped" ? message.replace("Clear it", "Call ~/clear_stop") : message };
}

/** The operator's orders as plain topics and services, which need no type of Pawl's own. */
export class TaskServer {
  readonly #cell: RosCell;
  readonly #operator: Served;
  readonly #heard: (status: Status) => void;
  readonly #status: Publisher;
  readonly #unsubscribe: readonly (() => void)[];
  /** From `accepted` to `result`, so a paused task counts. */
  #running: boolean;

  /** The operator must have started. */
  constructor(cell: RosCell, operator: Served, heard: (status: Status) => void) {
    const { node, reflex } = cell;
    this.#cell = cell;
    this.#operator = operator;
    this.#heard = heard;
    this.#running = operator.status().state === "running";
    this.#status = node.advertise("std_msgs/msg/String", "~/status", STATUS_QUALITY);
    this.#unsubscribe = [
      reflex.onEvent((event) => {
        if (event.type === "fault" && event.fault.response === "stop") this.#say({ event: "stop" });
      }),
      operator.onRun((event) => {
        this.#running = event.event === "accepted";
        this.#say(event);
      }),
    ];
    // Not latched: a task published before the daemon started must never move the arm.
    node.subscribe("std_msgs/msg/String", "~/task", { depth: 8, reliable: true }, ({ data }) => void this.#take(data));
    node.serve("~/stop", async () => this.#stop());
    node.serve("~/clear_stop", () => this.#clearStop());
    node.serve("~/reset", () => this.#reply(() => this.#reset()));
    for (const order of ["pause", "resume"] as const)
      node.serve(`~/${order}`, () => this.#reply(() => operator.give({ order }, `~/${order}`)));
    this.#say({ event: "ready" });
  }

  /** After the operator has closed. */
  close(): void {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    this.#say({ event: "closing" });
  }

  async #take(task: string): Promise<void> {
    try {
      await this.#operator.give({ order: "task", task }, "~/task");
    } catch (caught) {
      const error = causeOf(caught, this.#cell);
      // Clients count on `accepted` for every task that was understood.
      if (error.code === "noWitness") this.#say({ event: "accepted", task }, true);
      this.#say({ event: "refused", task: task.slice(0, ECHO_LENGTH), error });
    }
  }

  /** The stop is latched and its braking published by the time that `give` returns. */
  #stop(): TriggerReply {
    void this.#operator.give({ order: "stop" }, "~/stop");
    const stop = this.#cell.reflex.stop();
    const idle = this.#cell.shadow ? " But this Pawl is a shadow: it has NOT stopped the arm." : "";
    return { success: stop !== undefined, message: `${stop?.message ?? "The stop did not latch."}${idle}` };
  }

  async #clearStop(): Promise<TriggerReply> {
    try {
      await this.#operator.give({ order: "clear" }, "~/clear_stop");
      return { success: true, message: "The stop is cleared. Nothing moves until the next task." };
    } catch (error) {
      const { code, message } = causeOf(error, this.#cell);
      return { success: code === "noStop", message };
    }
  }

  /** It clears before it cancels, so that a stop which comes meanwhile stays latched. */
  async #reset(): Promise<string> {
    const give = (order: "clear" | "cancel"): Promise<string> => this.#operator.give({ order }, "~/reset");
    if (this.#operator.status().stop) await give("clear");
    if (this.#operator.status().state === "running")
      throw new Refusal("busy", "A task is running. Pause or stop it first.");
    await give("cancel").catch((error) => {
      if (!(error instanceof Refusal && error.code === "noTask")) throw error;
    });
    const { stop } = this.#operator.status();
    if (stop) throw new Refusal("stopped", stop.message);
    return "No stop is latched and no task is unfinished. The arm keeps its grip.";
  }

  async #reply(work: () => Promise<string>): Promise<TriggerReply> {
    try {
      return { success: true, message: await work() };
    } catch (error) {
      return { success: false, message: causeOf(error, this.#cell).message };
    }
  }

  #say(event: Event, running = this.#running): void {
    const fault = this.#operator.status().stop;
    const stop = fault && { code: fault.code, message: fault.message };
    const status: Status = { ...event, state: stop ? "stopped" : running ? "running" : "idle", stop };
    this.#status.publish({ data: JSON.stringify(status) });
    this.#heard(status);
  }
}
