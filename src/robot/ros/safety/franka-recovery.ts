import { setTimeout as wallSleep } from "node:timers/promises";
import { withDeadline } from "../../../core/clock.js";
import { Refusal } from "../../../core/errors.js";
import type { ActionClient, RosNode } from "../node.js";
import { WallClock, wallSeconds } from "../wall-clock.js";
import type { Signal } from "./signal.js";
import { FRANKA_REFLEX } from "./topics.js";

const ANSWER_SECONDS = 5;
const SETTLE_SECONDS = 2;
const POLL_MS = 20;

/** Franka's error recovery, which is called only as a stop is cleared. */
export class FrankaRecovery {
  readonly #named: string;
  readonly #client: ActionClient<object, object>;

  constructor(
    node: Pick<RosNode, "action">,
    readonly state: Signal,
    action = "/action_server/error_recovery",
  ) {
    this.#named = `${action} (ros.safety.recoveryAction)`;
    this.#client = node.action("franka_msgs/action/ErrorRecovery", action);
  }

  missing(): string[] {
    return this.#client.available ? [] : [`${this.#named} has no server. Is the Franka driver running?`];
  }

  /** A reflex can shut the driver's hardware down before any state has told of it, so silence counts too. */
  get needed(): boolean {
    const { state } = this;
    return state.hazard()?.code === "robotStopped" && (state.value === FRANKA_REFLEX || state.lack() !== undefined);
  }

  async recover(): Promise<void> {
    const [absent] = this.missing();
    if (absent) throw new Refusal("stopped", absent);
    const refusal = (how: string): Refusal =>
      new Refusal("stopped", `${this.#named} ${how}. Free the arm and look in Desk, then try again.`);
    const ended = this.#client.send({}).then((goal) => goal?.ended);
    const late = (): Refusal => refusal(`did not answer in ${ANSWER_SECONDS} s`);
    const end = await withDeadline(new WallClock(), ANSWER_SECONDS, ended, late);
    if (end?.status !== "succeeded") throw refusal("could not recover the robot");

    const deadline = wallSeconds() + SETTLE_SECONDS;
    while (this.state.hazard() && wallSeconds() < deadline) await wallSleep(POLL_MS);
    const lack = this.state.lack();
    if (lack === undefined) return;
    throw new Refusal(
      "stopped",
      `The robot's error is cleared, but ${lack} Activate its hardware component and its controllers again ` +
        "(ros2 control set_hardware_component_state, then switch_controllers), and then try again.",
    );
  }
}
