export const RELIABILITIES = ["reliable", "bestEffort"] as const;
export type Reliability = (typeof RELIABILITIES)[number];

/** How a subscription or publisher queues. */
export interface Quality {
  readonly depth: number;
  readonly reliable: boolean;
  /** A subscriber that joins later still gets the last message. */
  readonly latched?: boolean;
  /** How many waiting messages a raw subscription takes before others get a turn. Without it, one. */
  readonly batch?: number;
}

export interface Header {
  readonly stamp: { readonly sec: number; readonly nanosec: number };
}

export interface ImageMessage {
  readonly header: Header;
  readonly width: number;
  readonly height: number;
  readonly encoding: string;
  readonly is_bigendian: number;
  readonly step: number;
  readonly data: Uint8Array;
}

export interface CameraInfoMessage {
  readonly width: number;
  readonly height: number;
  readonly k: ArrayLike<number>;
  readonly p: ArrayLike<number>;
}

/** The slow topics, which rclnodejs decodes. Whoever reads another type adds it, with `declare module`. */
export interface Messages {
  "sensor_msgs/msg/Image": ImageMessage;
  "sensor_msgs/msg/CameraInfo": CameraInfoMessage;
  "std_msgs/msg/String": { readonly data: string };
}

export interface Publisher {
  /** A `Buffer` goes out as it is, as CDR. */
  publish(message: Buffer | object): void;
  readonly subscriptionCount: number;
  /** How many others the graph lists on this topic. */
  otherPublishers(): number;
}

export interface TriggerReply {
  readonly success: boolean;
  readonly message: string;
}

export interface ServiceClient<Request, Response> {
  readonly available: boolean;
  /** Rejects if no answer comes in this many of the wall's seconds. */
  call(request: Request, seconds: number): Promise<Response>;
}

export type GoalStatus = "succeeded" | "aborted" | "cancelled";

export interface AcceptedGoal<Result> {
  /** It may never settle. */
  readonly ended: Promise<{ readonly status: GoalStatus; readonly result: Result }>;
  cancel(): void;
}

export interface ActionClient<Goal, Result, Feedback = unknown> {
  readonly available: boolean;
  /** Undefined if the server rejects the goal. It may never settle. */
  send(goal: Goal, onFeedback?: (feedback: Feedback) => void): Promise<AcceptedGoal<Result> | undefined>;
}

/** Carries out one goal. The signal says that its client has cancelled it. It never rejects. */
export type Performer<Goal, Feedback> = (
  goal: Goal,
  report: (feedback: Feedback) => void,
  cancelled: AbortSignal,
) => Promise<{ readonly status: GoalStatus; readonly result: object }>;

export interface Endpoint {
  /** With its namespace. */
  readonly node: string;
  readonly type: string;
  readonly reliable: boolean;
  readonly latched: boolean;
}

/** What discovery has shown so far. The maps give each name's types. */
export interface Graph {
  topics(): ReadonlyMap<string, readonly string[]>;
  services(): ReadonlyMap<string, readonly string[]>;
  actions(): ReadonlyMap<string, readonly string[]>;
  /** These two take a name as the cell file gives it, and remap it. Pawl's own node is listed too. */
  publishers(topic: string): Endpoint[];
  subscribers(topic: string): Endpoint[];
}

/** All that Pawl asks of ROS 2. Whatever a callback throws goes to the `onError` listener and never reaches ROS. */
export interface RosNode {
  /** With its namespace, after remapping. */
  readonly name: string;
  /** Whether `--ros-args` set `use_sim_time`. */
  readonly useSimTime: boolean;
  /** Whether the nodes that were already there have had time to show themselves. */
  readonly discovered: boolean;
  onError(listener: (error: unknown) => void): void;
  /** The subscription lasts `until` that signal, or as long as the node. */
  subscribeRaw(
    type: string,
    topic: string,
    quality: Quality,
    callback: (bytes: Buffer) => void,
    until?: AbortSignal,
  ): void;
  subscribe<T extends keyof Messages>(
    type: T,
    topic: string,
    quality: Quality,
    callback: (message: Messages[T]) => void,
  ): void;
  advertise(type: string, topic: string, quality: Quality): Publisher;
  /** A `std_srvs/Trigger` service. */
  serve(name: string, answer: () => Promise<TriggerReply>): void;
  /** A service of any type. */
  answer<Request>(type: string, name: string, answer: (request: Request) => Promise<object>): void;
  /** This and `action` throw a `Refusal` if the type's package is not installed. */
  client<Request, Response>(type: string, name: string): ServiceClient<Request, Response>;
  action<Goal, Result, Feedback = unknown>(type: string, name: string): ActionClient<Goal, Result, Feedback>;
  /** An action server that accepts every goal and every cancellation. */
  perform<Goal, Feedback>(type: string, name: string, performer: Performer<Goal, Feedback>): void;
  readonly graph: Graph;
  spin(): void;
  /** Gives the last messages a moment to be acknowledged, then leaves the graph. */
  close(): void;
}

export const secondsOf = ({ stamp }: Header): number => stamp.sec + stamp.nanosec * 1e-9;
