import { messageOf, Refusal } from "../../core/errors.js";
import type { Publisher } from "../../robot/ros/node.js";
import type { RosCell } from "../../robot/ros/ros-cell.js";
import { serveTaskAction } from "../../robot/ros/task-action.js";
import { type Served, type Status, TaskServer } from "../../robot/ros/task-server.js";
import type { Operator } from "../operator/operator.js";
import type { Session } from "../session.js";
import { Diagnostics } from "./diagnostics.js";
import { Lifecycle } from "./lifecycle.js";
import { serveLifecycle } from "./lifecycle-services.js";
import { managedControls } from "./managed-controls.js";
import { serveParameters } from "./parameter-services.js";

const DIAGNOSTICS_MS = 1000;

/** What the node asks of the command that runs it. */
export interface NodeHost {
  say(text: string): void;
  heard(status: Status): void;
  /** Stops the arm as a signal does, and resolves once any run has its result. */
  halt(why: string): Promise<void>;
  /** Lets the process exit. */
  end(why: string): void;
}

/** All that `pawl daemon` shows to ROS 2. Make it before the cell starts. */
export class DaemonNode {
  /** Every order must come through these, so that the lifecycle binds the console too. */
  readonly controls: Served;
  readonly #lifecycle: Lifecycle;
  readonly #state: Publisher;
  readonly #diagnostics: Diagnostics | undefined;
  readonly #unsubscribe: () => void;
  #timer: NodeJS.Timeout | undefined;
  #server: TaskServer | undefined;
  readonly #broughtUp: Promise<void> | undefined;
  #began = (_ready: Promise<void>): void => {};
  #closed = false;
  #shown = "";

  constructor(
    private readonly session: Session,
    private readonly cell: RosCell,
    private readonly operator: Operator,
    private readonly host: NodeHost,
  ) {
    const { node } = cell;
    const ready = new Promise<void>((resolve) => (this.#began = resolve));
    // `start` reports it.
    ready.catch(() => {});
    const lifecycle = new Lifecycle({
      configure: () => ready,
      // Latched, so that nothing takes the task up again by itself.
      deactivate: async () => operator.unfinished && operator.give({ order: "stop" }, "~/change_state"),
      shutdown: () => host.halt("the node was shut down"),
    });
    this.#lifecycle = lifecycle;
    this.controls = managedControls(operator, lifecycle);
    this.#state = node.advertise("std_msgs/msg/String", "~/state", { depth: 1, reliable: true, latched: true });
    this.#diagnostics = this.#ifInstalled(() => new Diagnostics(session, cell));
    const moving = (): boolean => operator.status().state === "running" || cell.reflex.body()?.atRest === false;
    serveParameters(node, session.config, moving);
    if (session.config.ros.autostart) this.#ifInstalled(() => serveLifecycle(node, lifecycle));
    else serveLifecycle(node, lifecycle);
    this.#unsubscribe = this.controls.onStatus(() => this.#show());
    lifecycle.onTransition(({ label, to }) => {
      if (label.startsWith("transition_")) host.say(`node     ${to}`);
      // The reply to the transition goes out first.
      if (to === "finalized") setImmediate(() => host.end("the node was shut down"));
    });
    this.#broughtUp = session.config.ros.autostart ? lifecycle.bringUp() : undefined;
  }

  /** Starts the operator, and then offers its orders. Rejects if the robot is not there. */
  async start(): Promise<void> {
    const ready = this.operator.start().then(() => this.#offerOrders());
    this.#began(ready);
    this.#show();
    this.#timer = setInterval(() => {
      this.#diagnostics?.measure();
      this.#diagnose();
    }, DIAGNOSTICS_MS);
    await ready;
    await this.#broughtUp;
  }

  /** After the operator has closed, and before the cell does. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await this.#lifecycle.change("shutdown");
    this.#show();
    this.#unsubscribe();
    this.#server?.close();
  }

  #offerOrders(): void {
    if (this.#closed) return;
    try {
      serveTaskAction(this.cell, this.controls, this.session);
    } catch (error) {
      if (!isTypeMissing(error)) throw error;
      this.host.say("note     No ~/execute_task action, since pawl_interfaces is not built. See docs/ros.md.");
    }
    this.#server = new TaskServer(this.cell, this.controls, (status) => this.host.heard(status));
  }

  #show(): void {
    const { state } = this.operator.status();
    const ending = this.#closed || ["shuttingdown", "finalized"].includes(this.#lifecycle.state);
    const held = state !== "starting" && state !== "stopped" && !this.#lifecycle.admits;
    const data = ending ? "closing" : held ? "inactive" : state;
    if (data === this.#shown) return;
    this.#shown = data;
    this.#state.publish({ data });
    this.#diagnose();
  }

  /** A report that cannot be made must not end the daemon. */
  #diagnose(): void {
    try {
      this.#diagnostics?.publish(this.operator.status(), this.#lifecycle.state);
    } catch (error) {
      this.session.log.warn(`/diagnostics was not published: ${messageOf(error)}`);
    }
  }

  #ifInstalled<T>(offer: () => T): T | undefined {
    try {
      return offer();
    } catch (error) {
      if (!isTypeMissing(error)) throw error;
      this.host.say(`warning  ${messageOf(error)}`);
      return undefined;
    }
  }
}

const isTypeMissing = (error: unknown): boolean => error instanceof Refusal && error.code === "typeMissing";
