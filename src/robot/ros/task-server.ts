import { messageOf, Refusal } from "../../core/errors.js";
import type { Controls } from "../../core/operator.js";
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
  readonly result?: object;
  readonly error?: Cause;
}

interface Cause {
  readonly code: string;
  readonly message: string;
}

type Event = Omit<Status, "state" | "stop">;

export interface Served extends Controls {
  /** `accepted`, `result` and `cleared`, whoever gave the order. */
  onRun(listener: (event: Event) => void): () => void;
}

/** The operator's ROS face: `~/task`, `~/status`, `~/stop` and `~/clear_stop`. */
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
      const error = this.#causeOf(caught);
      // Clients count on `accepted` for every task that was understood.
      if (error.code === "noWitness") this.#say({ event: "accepted", task }, true);
      this.#say({ event: "refused", task: task.slice(0, ECHO_LENGTH), error });
    }
  }

  #causeOf(error: unknown): Cause {
    if (!(error instanceof Refusal)) {
      this.#cell.reflex.raise("internalError", messageOf(error));
      return { code: "internalError", message: messageOf(error) };
    }
    const { code, message } = error;
    return { code, message: code === "stopped" ? message.replace("Clear it", "Call ~/clear_stop") : message };
  }

  /** The stop is latched and its braking published by the time that `give` returns. */
  #stop(): TriggerReply {
    void this.#operator.give({ order: "stop" }, "~/stop");
    const stop = this.#cell.reflex.stop();
    return { success: stop !== undefined, message: stop?.message ?? "The stop did not latch." };
  }

  async #clearStop(): Promise<TriggerReply> {
    try {
      await this.#operator.give({ order: "clear" }, "~/clear_stop");
      return { success: true, message: "The stop is cleared. Nothing moves until the next task." };
    } catch (error) {
      const { code, message } = this.#causeOf(error);
      return { success: code === "noStop", message };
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
