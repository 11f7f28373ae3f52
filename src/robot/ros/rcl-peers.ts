// Service clients, action clients and the graph, over rclnodejs.
import { Refusal } from "../../core/errors.js";
import type { AcceptedGoal, ActionClient, Endpoint, Graph, ServiceClient } from "./node.js";

/** The values of rmw's policy enums. */
export const RMW = { keepLast: 1, reliable: 1, bestEffort: 2, transientLocal: 1, volatile: 2 } as const;

/** What a client or a server needs of its node. */
export interface Link {
  /** Once it is, every handle has been freed, and a native call would crash the process. */
  closed: boolean;
  caught<T>(callback: (argument: T) => void): (argument: T) => void;
  undelivered(error: unknown): void;
}

export interface RclClient {
  isServiceServerAvailable(): boolean;
  sendRequestAsync(request: unknown, options: { timeout: number }): Promise<unknown>;
}

interface RclGoal {
  isAccepted(): boolean;
  isSucceeded(): boolean;
  isCanceled(): boolean;
  getResult(): Promise<unknown>;
  cancelGoal(): Promise<unknown>;
}

export interface RclActionClient {
  /** By goal. rclnodejs never drops that of a goal which it has accepted. */
  readonly _feedbackCallbacks: Map<string, unknown>;
  isActionServerAvailable(): boolean;
  sendGoal(goal: unknown, onFeedback?: (feedback: never) => void): Promise<RclGoal>;
}

export type NamesAndTypes = readonly { readonly name: string; readonly types: readonly string[] }[];

interface RclEndpoint {
  readonly node_name: string;
  readonly node_namespace: string;
  readonly topic_type: string;
  readonly qos_profile: { readonly reliability: number; readonly durability: number };
}

export interface RclGraph {
  getTopicNamesAndTypes(): NamesAndTypes;
  getServiceNamesAndTypes(): NamesAndTypes;
  getPublishersInfoByTopic(topic: string): RclEndpoint[];
  getSubscriptionsInfoByTopic(topic: string): RclEndpoint[];
}

function requireOpen(link: Link): void {
  if (link.closed) throw new Error("The ROS node has closed.");
}

export const serviceClientOf = <Request, Response>(
  client: RclClient,
  link: Link,
): ServiceClient<Request, Response> => ({
  get available() {
    return !link.closed && client.isServiceServerAvailable();
  },
  async call(request, seconds) {
    requireOpen(link);
    return (await client.sendRequestAsync(request, { timeout: Math.ceil(1000 * seconds) })) as Response;
  },
});

function acceptedOf<Result>(goal: RclGoal, link: Link, forget: () => void): AcceptedGoal<Result> {
  const statusOf = () => (goal.isSucceeded() ? "succeeded" : goal.isCanceled() ? "cancelled" : "aborted");
  return {
    ended: goal.getResult().then((result) => {
      forget();
      return { status: statusOf(), result: result as Result };
    }),
    cancel() {
      if (!link.closed) void goal.cancelGoal();
    },
  };
}

export const actionClientOf = <Goal, Result, Feedback>(
  client: RclActionClient,
  link: Link,
): ActionClient<Goal, Result, Feedback> => ({
  get available() {
    return !link.closed && client.isActionServerAvailable();
  },
  async send(goal, onFeedback) {
    requireOpen(link);
    const listener = onFeedback && link.caught(onFeedback);
    const handle = await client.sendGoal(goal, listener);
    if (!handle.isAccepted() || link.closed) return undefined;
    return acceptedOf<Result>(handle, link, () => {
      const listeners = client._feedbackCallbacks;
      for (const [id, other] of listeners) if (other === listener) listeners.delete(id);
    });
  },
});

const byName = (listed: NamesAndTypes) => new Map(listed.map(({ name, types }) => [name, types]));

const endpointOf = ({ node_name, node_namespace, topic_type, qos_profile }: RclEndpoint): Endpoint => ({
  node: `${node_namespace.replace(/\/$/, "")}/${node_name}`,
  type: topic_type,
  reliable: qos_profile.reliability === RMW.reliable,
  latched: qos_profile.durability === RMW.transientLocal,
});

/** rclnodejs's own error for a bad name is "error not set". */
function endpointsOf(topic: string, list: () => Parameters<typeof endpointOf>[0][]): Endpoint[] {
  try {
    return list().map(endpointOf);
  } catch (error) {
    if (/^(~\/|\/)?[a-z_]\w*(\/[a-z_]\w*)*$/i.test(topic)) throw error;
    const rule = "Each part between slashes has only letters, digits and _, and begins with no digit.";
    throw new Refusal("badTopic", `${JSON.stringify(topic)} is not a topic's name. ${rule} Correct the cell file.`);
  }
}

export const graphOf = (node: RclGraph, actions: () => NamesAndTypes): Graph => ({
  topics: () => byName(node.getTopicNamesAndTypes()),
  services: () => byName(node.getServiceNamesAndTypes()),
  actions: () => byName(actions()),
  publishers: (topic) => endpointsOf(topic, () => node.getPublishersInfoByTopic(topic)),
  subscribers: (topic) => endpointsOf(topic, () => node.getSubscriptionsInfoByTopic(topic)),
});
