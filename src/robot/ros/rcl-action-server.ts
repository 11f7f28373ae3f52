// An action server, over rclnodejs.
import type { Performer } from "./node.js";
import type { Link } from "./rcl-peers.js";

/** rclnodejs's `CancelResponse.ACCEPT`. */
const ACCEPT_CANCEL = 2;

interface RclServedGoal {
  readonly request: { toPlainObject(): unknown };
  readonly isCancelRequested: boolean;
  publishFeedback(feedback: unknown): void;
  succeed(): void;
  abort(): void;
  canceled(): void;
}

/** The methods that send a reply. Each throws, or rejects, if its client has gone. */
const REPLIERS = ["_executeGoalRequest", "_executeCancelRequest", "_sendResultResponse"] as const;

type Address = [node: object, type: string, name: string];

export type RclActionServerClass = new (
  ...parts: [
    ...Address,
    execute: (goal: RclServedGoal) => Promise<object>,
    onGoal: undefined,
    onAccepted: undefined,
    onCancel: (goal: RclServedGoal) => number,
  ]
) => Record<(typeof REPLIERS)[number], (...parts: unknown[]) => unknown>;

export function serveAction<Goal, Feedback>(
  Server: RclActionServerClass,
  address: Address,
  performer: Performer<Goal, Feedback>,
  link: Link,
): void {
  const cancellers = new WeakMap<RclServedGoal, AbortController>();
  const execute = async (goal: RclServedGoal): Promise<object> => {
    const canceller = new AbortController();
    cancellers.set(goal, canceller);
    const report = (feedback: Feedback): void => {
      if (!link.closed && !goal.isCancelRequested) goal.publishFeedback(feedback);
    };
    const { status, result } = await performer(goal.request.toPlainObject() as Goal, report, canceller.signal);
    if (status === "succeeded") goal.succeed();
    else if (status === "cancelled" && goal.isCancelRequested) goal.canceled();
    else goal.abort();
    return result;
  };
  const onCancel = (goal: RclServedGoal): number => {
    // rclnodejs marks the goal as cancelling only once this has returned.
    setImmediate(() => cancellers.get(goal)?.abort());
    return ACCEPT_CANCEL;
  };
  const server = new Server(...address, execute, undefined, undefined, onCancel);
  // rclnodejs leaves those rejections unhandled, which would end the process with the arm in motion.
  for (const name of REPLIERS) {
    const reply = server[name].bind(server);
    server[name] = async (...parts) => {
      try {
        if (!link.closed) await reply(...parts);
      } catch (error) {
        link.undelivered(error);
      }
    };
  }
}
