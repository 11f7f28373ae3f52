// Service clients, action clients and the graph, over rclnodejs.
import type { AcceptedGoal, ActionClient, Endpoint, Graph, ServiceClient } from "./node.js";

/** The values of rmw's policy enums. */
export const RMW = { keepLast: 1, reliable: 1, bestEffort: 2, transientLocal: 1, volatile: 2 } as const;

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
  resolveTopicName(topic: string): string;
  getTopicNamesAndTypes(): NamesAndTypes;
  getServiceNamesAndTypes(): NamesAndTypes;
  getPublishersInfoByTopic(topic: string): RclEndpoint[];
  getSubscriptionsInfoByTopic(topic: string): RclEndpoint[];
}

export const serviceClientOf = <Request, Response>(client: RclClient): ServiceClient<Request, Response> => ({
  get available() {
    return client.isServiceServerAvailable();
  },
  call: (request, seconds) =>
    client.sendRequestAsync(request, { timeout: Math.ceil(1000 * seconds) }) as Promise<Response>,
});

function acceptedOf<Result>(goal: RclGoal): AcceptedGoal<Result> {
  const statusOf = () => (goal.isSucceeded() ? "succeeded" : goal.isCanceled() ? "cancelled" : "aborted");
  return {
    ended: goal.getResult().then((result) => ({ status: statusOf(), result: result as Result })),
    cancel: () => void goal.cancelGoal(),
  };
}

export const actionClientOf = <Goal, Result, Feedback>(
  client: RclActionClient,
  caught: (callback: (feedback: Feedback) => void) => (feedback: Feedback) => void,
): ActionClient<Goal, Result, Feedback> => ({
  get available() {
    return client.isActionServerAvailable();
  },
  async send(goal, onFeedback) {
    const handle = await client.sendGoal(goal, onFeedback && caught(onFeedback));
    return handle.isAccepted() ? acceptedOf<Result>(handle) : undefined;
  },
});

const byName = (listed: NamesAndTypes) => new Map(listed.map(({ name, types }) => [name, types]));

const endpointOf = ({ node_name, node_namespace, topic_type, qos_profile }: RclEndpoint): Endpoint => ({
  node: `${node_namespace.replace(/\/$/, "")}/${node_name}`,
  type: topic_type,
  reliable: qos_profile.reliability === RMW.reliable,
  latched: qos_profile.durability === RMW.transientLocal,
});

export const graphOf = (node: RclGraph, actions: () => NamesAndTypes): Graph => ({
  topics: () => byName(node.getTopicNamesAndTypes()),
  services: () => byName(node.getServiceNamesAndTypes()),
  actions: () => byName(actions()),
  publishers: (topic) => node.getPublishersInfoByTopic(node.resolveTopicName(topic)).map(endpointOf),
  subscribers: (topic) => node.getSubscriptionsInfoByTopic(node.resolveTopicName(topic)).map(endpointOf),
});
