import { Refusal } from "../../core/errors.js";
import type { CellStatus, OrderName } from "../../core/operator.js";
import type { Served } from "../../robot/ros/task-server.js";
import type { Lifecycle } from "./lifecycle.js";

/** Any other order may move the arm. */
const ALWAYS_TAKEN: readonly OrderName[] = ["stop", "pause", "clear", "cancel", "name"];

/** The operator behind a lifecycle. ROS, the console and `pawl ctl` all give their orders here. */
export function managedControls(operator: Served, lifecycle: Lifecycle): Served {
  const takes = (order: OrderName): boolean => lifecycle.admits || ALWAYS_TAKEN.includes(order);
  const shown = (status: CellStatus): CellStatus => ({ ...status, allowed: status.allowed.filter(takes) });
  return {
    status: () => shown(operator.status()),
    onRun: (listener) => operator.onRun(listener),
    onStatus(listener) {
      const undo = [
        operator.onStatus((status) => listener(shown(status))),
        lifecycle.onTransition(() => listener(shown(operator.status()))),
      ];
      return () => {
        for (const unsubscribe of undo) unsubscribe();
      };
    },
    async give(order, by) {
      if (takes(order.order)) return operator.give(order, by);
      if (lifecycle.state === "shuttingdown" || lifecycle.state === "finalized")
        throw new Refusal("closing", "The daemon is shutting down.");
      throw new Refusal("inactive", `The node is ${lifecycle.state}. Bring it to active with ros2 lifecycle set.`);
    },
  };
}
