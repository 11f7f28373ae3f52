import { messageOf, Refusal } from "../../core/errors.js";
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

export interface TaskHandlers {
  /** Throws a `Refusal` at once for an instruction that is not understood; the promise may reject with one too. */
  run(instruction: string): Promise<object>;
  heard(status: Status): void;
}

/** The daemon's side of the node: one task at a time from `~/task`, `~/status`, `~/stop` and `~/clear_stop`. */
export class TaskServer {
  readonly #cell: RosCell;
  readonly #handlers: TaskHandlers;
  readonly #status: Publisher;
  readonly #unsubscribe: () => void;
  #running: Promise<void> | undefined;
  #closing = false;

  /** The cell must have started. */
  constructor(cell: RosCell, handlers: TaskHandlers) {
    const { node, reflex } = cell;
    this.#cell = cell;
    this.#handlers = handlers;
    this.#status = node.advertise("std_msgs/msg/String", "~/status", STATUS_QUALITY);
    this.#unsubscribe = reflex.onEvent((event) => {
      if (event.type === "fault" && event.fault.response === "stop") this.#say({ event: "stop" });
    });
    // Not latched: a task published before the daemon started must never move the arm.
    node.subscribe("std_msgs/msg/String", "~/task", { depth: 8, reliable: true }, ({ data }) => this.#take(data));
    node.serve("~/stop", () => this.#stop());
    node.serve("~/clear_stop", () => this.#clearStop());
    this.#say({ event: "ready" });
  }

  /** Takes no more tasks, and waits for the result of the one that runs. The caller has raised the stop. */
  async close(): Promise<void> {
    this.#closing = true;
    await this.#running;
    this.#unsubscribe();
    this.#say({ event: "closing" });
  }

  #take(task: string): void {
    try {
      this.#checkFree();
      this.#running = this.#handlers.run(task).then(
        (result) => this.#end({ event: "result", task, result }),
        (error) => this.#end({ event: "refused", task, error: this.#causeOf(error) }),
      );
      this.#say({ event: "accepted", task });
    } catch (error) {
      this.#say({ event: "refused", task: task.slice(0, ECHO_LENGTH), error: this.#causeOf(error) });
    }
  }

  #checkFree(): void {
    if (this.#closing) throw new Refusal("closing", "The daemon is shutting down.");
    if (this.#running) throw new Refusal("busy", "A task is running. Wait for its result, or call ~/stop.");
    const stop = this.#cell.reflex.stop();
    if (stop) throw new Refusal("stopped", `A stop is latched (${stop.code}). Call ~/clear_stop first.`);
    this.#cell.refuseRivals();
  }

  #end(status: Omit<Status, "state" | "stop">): void {
    this.#running = undefined;
    this.#say(status);
  }

  #causeOf(error: unknown): Cause {
    if (error instanceof Refusal) return { code: error.code, message: error.message };
    this.#cell.reflex.raise("internalError", messageOf(error));
    return { code: "internalError", message: messageOf(error) };
  }

  #stop(): TriggerReply {
    this.#cell.reflex.raise("interrupted", "~/stop was called");
    // The stop is latched and its braking published before the reply goes.
    this.#cell.tick();
    const stop = this.#cell.reflex.stop();
    return { success: stop !== undefined, message: stop?.message ?? "The stop did not latch." };
  }

  #clearStop(): TriggerReply {
    const { reflex } = this.#cell;
    if (reflex.stop() === undefined) return { success: true, message: "No stop is latched." };
    if (this.#closing) return { success: false, message: "The daemon is shutting down." };
    if (this.#running) return { success: false, message: "The stopped task is still ending. Wait for its result." };
    reflex.clearStop();
    this.#cell.tick();
    const again = reflex.stop();
    if (again) return { success: false, message: again.message };
    this.#say({ event: "cleared" });
    return { success: true, message: "The stop is cleared. Nothing moves until the next task." };
  }

  #say(news: Omit<Status, "state" | "stop">): void {
    const fault = this.#cell.reflex.stop();
    const stop = fault && { code: fault.code, message: fault.message };
    const status: Status = { ...news, state: stop ? "stopped" : this.#running ? "running" : "idle", stop };
    this.#status.publish({ data: JSON.stringify(status) });
    this.#handlers.heard(status);
  }
}
