// Looks at a cell's parts with no means of moving anything.
import { setTimeout as wallSleep } from "node:timers/promises";
import { messageOf, Refusal } from "../../core/errors.js";
import type { ArmOutput, Part } from "../parts.js";
import type { ActionClient, Publisher, RosNode } from "./node.js";
import { wallSeconds } from "./wall-clock.js";

const POLL_MS = 50;

export interface PartReport {
  /** `clock`, `safety`, `joints`, `arm`, `gripper` or `cameras`. */
  readonly part: string;
  /** From its `start`, and from the check for another publisher. */
  readonly refusals: readonly { readonly code: string; readonly message: string }[];
  readonly missing: readonly string[];
}

function silenced(): never {
  throw new Error("A mute cell sends nothing.");
}

/**
 * The node with no publisher and no goals. A real publisher, even a silent one, would make a running Pawl refuse its
 * next task, and a CRISP controller drop its commands.
 */
export function muted(node: RosNode): RosNode {
  const changed: Partial<RosNode> = {
    advertise: (type, topic, { latched = false }): Publisher => ({
      publish: silenced,
      get subscriptionCount() {
        return node.graph.subscribers(topic).filter((end) => end.type === type && (latched || !end.latched)).length;
      },
      otherPublishers: () => node.graph.publishers(topic).length,
    }),
    action<Goal, Result, Feedback>(type: string, name: string): ActionClient<Goal, Result, Feedback> {
      const client = node.action(type, name);
      return {
        get available() {
          return client.available;
        },
        send: silenced,
      };
    },
  };
  return new Proxy(node, {
    get(target, key) {
      const value = Reflect.get(Object.hasOwn(changed, key) ? changed : target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

const causeOf = (error: unknown): PartReport["refusals"][number] => ({
  code: error instanceof Refusal ? error.code : "internalError",
  message: messageOf(error),
});

/** Starts each part without waiting for the others. */
export async function examineParts(
  parts: ReadonlyMap<string, Part & Pick<ArmOutput, "refuseRivals">>,
  node: Pick<RosNode, "discovered">,
  seconds: number,
): Promise<PartReport[]> {
  const deadline = wallSeconds() + seconds;
  const refusals = new Map<string, PartReport["refusals"]>();
  let starting = parts.size;
  for (const [name, part] of parts) {
    (async () => part.start?.())()
      .catch((error) => refusals.set(name, [causeOf(error)]))
      .finally(() => starting--);
  }
  const lacking = (): boolean => [...parts].some(([name, part]) => !refusals.has(name) && part.missing().length > 0);
  // A part's `start` has a deadline of its own, and its refusal says more than a timeout here would.
  while (starting > 0 || !node.discovered || (lacking() && wallSeconds() < deadline)) await wallSleep(POLL_MS);
  return [...parts].map(([name, part]) => {
    const own = [...(refusals.get(name) ?? [])];
    try {
      part.refuseRivals?.();
    } catch (error) {
      own.push(causeOf(error));
    }
    return { part: name, refusals: own, missing: part.missing() };
  });
}
