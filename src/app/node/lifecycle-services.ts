import type { RosNode } from "../../robot/ros/node.js";
import { type Lifecycle, type LifecycleState, STATE_IDS, TRANSITIONS, type Transition } from "./lifecycle.js";

interface Labelled {
  readonly id: number;
  readonly label: string;
}

const stateOf = (label: LifecycleState): Labelled => ({ id: STATE_IDS[label], label });

const describe = ({ id, label, from, to }: Transition): object => ({
  transition: { id, label },
  start_state: stateOf(from),
  goal_state: stateOf(to),
});

/** What `ros2 lifecycle`, launch and lifecycle managers expect of a managed node. */
export function serveLifecycle(node: RosNode, lifecycle: Lifecycle): void {
  const events = node.advertise("lifecycle_msgs/msg/TransitionEvent", "~/transition_event", {
    depth: 10,
    reliable: true,
  });
  lifecycle.onTransition((transition) =>
    events.publish({ ...describe(transition), timestamp: BigInt(Date.now()) * 1_000_000n }),
  );
  node.answer("lifecycle_msgs/srv/GetState", "~/get_state", async () => ({ current_state: stateOf(lifecycle.state) }));
  node.answer<{ transition: Labelled }>("lifecycle_msgs/srv/ChangeState", "~/change_state", async ({ transition }) => ({
    success: await lifecycle.change(transition.label || transition.id),
  }));
  node.answer("lifecycle_msgs/srv/GetAvailableStates", "~/get_available_states", async () => ({
    available_states: Object.entries(STATE_IDS).map(([label, id]) => ({ id, label })),
  }));
  const list = (name: string, transitions: () => readonly Transition[]): void =>
    node.answer("lifecycle_msgs/srv/GetAvailableTransitions", name, async () => ({
      available_transitions: transitions().map(describe),
    }));
  list("~/get_available_transitions", () => lifecycle.available);
  list("~/get_transition_graph", () => TRANSITIONS);
}
