import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { messageOf, Refusal } from "../../core/errors.js";
import type {
  ActionClient,
  Graph,
  Messages,
  Publisher,
  Quality,
  RosNode,
  ServiceClient,
  TriggerReply,
} from "./node.js";
import {
  actionClientOf,
  graphOf,
  type NamesAndTypes,
  type RclActionClient,
  type RclClient,
  type RclGraph,
  RMW,
  serviceClientOf,
} from "./rcl-peers.js";
import { wallSeconds } from "./wall-clock.js";

/** The part of rclnodejs 2.2 in use. Its own typings exist only once it is installed beside a ROS. */
interface Rcl {
  init(): Promise<void>;
  shutdown(): void;
  removeSignalHandlers(): void;
  require(type: string): unknown;
  getActionNamesAndTypes(node: RclNode): NamesAndTypes;
  ActionClient: new (node: RclNode, type: string, name: string) => RclActionClient;
  Node: new (name: string, namespace: string, context: undefined, options: object) => RclNode;
  NodeOptions: new (startParameterServices: boolean) => object;
  Parameter: new (name: string, type: number, value: boolean) => object;
  ParameterType: { PARAMETER_BOOL: number };
  QoS: new (history: number, depth: number, reliability: number, durability: number) => object;
}

interface RclPublisher extends Omit<Publisher, "otherPublishers"> {
  /** After remapping. */
  readonly topic: string;
  waitForAllAcked(nanoseconds: bigint): boolean;
}

interface RclNode extends RclGraph {
  getFullyQualifiedName(): string;
  getParameter(name: string): { value: unknown };
  setParameter(parameter: object): void;
  createSubscription(
    type: string,
    topic: string,
    options: object,
    callback: (message: never) => void,
  ): { handle: object };
  /** Takes one message from each of these, if it has one. It is undocumented, hence the tight peer range. */
  execute(handles: object[]): void;
  createPublisher(type: string, topic: string, options: object): RclPublisher;
  countPublishers(topic: string): number;
  createService(
    type: string,
    name: string,
    callback: (request: never, response: { send(reply: object): void }) => void,
  ): void;
  createClient(type: string, name: string): RclClient;
  spin(): void;
}

const ACKNOWLEDGE_NANOSECONDS = 300_000_000n;
/** Fast DDS repeats a missed announcement after 3 s. */
const DISCOVERY_SECONDS = 4;
const HOW_TO_GET_IT =
  "Install ROS 2 (Humble or later), source its setup.bash, and run `npm install --no-save rclnodejs@~2.2.0` " +
  "in Pawl's folder. See docs/ros.md.";

const firstLine = (error: unknown): string => messageOf(error).split("\n", 1).join("");

function load(): Rcl {
  // Without a sourced ROS, importing rclnodejs spends minutes trying to rebuild itself.
  if (!process.env.ROS_DISTRO || !process.env.AMENT_PREFIX_PATH) {
    throw new Refusal("rosMissing", `This cell needs ROS 2 and rclnodejs, but no ROS is sourced. ${HOW_TO_GET_IT}`);
  }
  try {
    return createRequire(import.meta.url)("rclnodejs");
  } catch (error) {
    throw new Refusal("rosMissing", `rclnodejs did not load (${firstLine(error)}). ${HOW_TO_GET_IT}`);
  }
}

class RclnodejsNode implements RosNode {
  readonly useSimTime: boolean;
  readonly graph: Graph;
  readonly #rcl: Rcl;
  readonly #node: RclNode;
  readonly #publishers: RclPublisher[] = [];
  readonly #joinedAt: number;
  #onError: (error: unknown) => void = () => {};

  constructor(rcl: Rcl, name: string) {
    this.#rcl = rcl;
    this.#node = new rcl.Node(name, "", undefined, new rcl.NodeOptions(false));
    this.graph = graphOf(this.#node, () => rcl.getActionNamesAndTypes(this.#node));
    this.#joinedAt = wallSeconds();
    this.useSimTime = this.#node.getParameter("use_sim_time").value === true;
    // Pawl reads /clock as raw CDR. This drops rclnodejs's own subscription, which costs 0.7 ms a message.
    this.#node.setParameter(new rcl.Parameter("use_sim_time", rcl.ParameterType.PARAMETER_BOOL, false));
  }

  get name(): string {
    return this.#node.getFullyQualifiedName();
  }

  get discovered(): boolean {
    return wallSeconds() - this.#joinedAt > DISCOVERY_SECONDS;
  }

  onError(listener: (error: unknown) => void): void {
    this.#onError = listener;
  }

  subscribeRaw(type: string, topic: string, quality: Quality, callback: (bytes: Buffer) => void): void {
    const options = { qos: this.#qos(quality), isRaw: true };
    let taken = 0;
    // rclnodejs changes threads twice for each message, which a busy computer cannot do at 1 kHz. So each message
    // fetches the next one that is already waiting.
    const take = this.#caught((bytes: Buffer) => {
      callback(bytes);
      if (taken + 1 >= (quality.batch ?? 1)) return;
      taken++;
      try {
        this.#node.execute([subscription.handle]);
      } finally {
        taken--;
      }
    });
    const subscription = this.#named(type, topic, () => this.#node.createSubscription(type, topic, options, take));
  }

  subscribe<T extends keyof Messages>(
    type: T,
    topic: string,
    quality: Quality,
    callback: (message: Messages[T]) => void,
  ): void {
    this.#named(type, topic, () =>
      this.#node.createSubscription(type, topic, { qos: this.#qos(quality) }, this.#caught(callback)),
    );
  }

  advertise(type: string, topic: string, quality: Quality): Publisher {
    const publisher = this.#named(type, topic, () =>
      this.#node.createPublisher(type, topic, { qos: this.#qos(quality) }),
    );
    this.#publishers.push(publisher);
    return {
      publish: (message) => publisher.publish(message),
      get subscriptionCount() {
        return publisher.subscriptionCount;
      },
      otherPublishers: () => Math.max(this.#node.countPublishers(publisher.topic) - 1, 0),
    };
  }

  serve(name: string, answer: () => Promise<TriggerReply>): void {
    this.answer("std_srvs/srv/Trigger", name, answer);
  }

  answer<Request>(type: string, name: string, answer: (request: Request) => Promise<object>): void {
    this.#named(type, name, () =>
      this.#node.createService(type, name, (request, response) => {
        answer(request)
          .then((reply) => response.send(reply))
          .catch((error) => this.#onError(error));
      }),
    );
  }

  client<Request, Response>(type: string, name: string): ServiceClient<Request, Response> {
    return serviceClientOf(this.#named(type, name, () => this.#node.createClient(type, name)));
  }

  action<Goal, Result, Feedback>(type: string, name: string): ActionClient<Goal, Result, Feedback> {
    const client = this.#named(type, name, () => new this.#rcl.ActionClient(this.#node, type, name));
    return actionClientOf(client, (callback) => this.#caught(callback));
  }

  spin(): void {
    this.#node.spin();
  }

  close(): void {
    try {
      for (const publisher of this.#publishers) publisher.waitForAllAcked(ACKNOWLEDGE_NANOSECONDS);
    } finally {
      this.#rcl.shutdown();
    }
  }

  #qos({ depth, reliable, latched }: Quality): object {
    const reliability = reliable ? RMW.reliable : RMW.bestEffort;
    return new this.#rcl.QoS(RMW.keepLast, depth, reliability, latched ? RMW.transientLocal : RMW.volatile);
  }

  /** A throw that reached rclnodejs would abort the process with no stop sent. */
  #caught<T>(callback: (argument: T) => void): (argument: T) => void {
    return (argument) => {
      try {
        callback(argument);
      } catch (error) {
        this.#onError(error);
      }
    };
  }

  #named<T>(type: string, name: string, create: () => T): T {
    try {
      this.#rcl.require(type);
    } catch {
      const install = `Install ros-${process.env.ROS_DISTRO}-${type.replace(/\/.*/, "").replaceAll("_", "-")}`;
      throw new Refusal(
        "typeMissing",
        `${name} needs the type ${type}. ${install} or source the workspace that has it, then run: npx generate-ros-messages`,
      );
    }
    try {
      return create();
    } catch (error) {
      throw new Refusal("badTopic", `ROS refused the topic ${JSON.stringify(name)}: ${firstLine(error)}`);
    }
  }
}

/** Joins the ROS graph. Remapping and `use_sim_time` come from the process's `--ros-args`. */
export async function openRosNode(name: string): Promise<RosNode> {
  const rcl = load();
  // V8 counts frames against its small heap, and would stall the reflex for a full collection seven times a second.
  setFlagsFromString("--heap-growing-percent=300");
  // Its SIGINT handler shuts ROS down before the last stop could be sent.
  rcl.removeSignalHandlers();
  try {
    await rcl.init();
    return new RclnodejsNode(rcl, name);
  } catch (error) {
    rcl.shutdown();
    throw new Refusal("rosRefused", `ROS did not start: ${firstLine(error)}. Check ros.nodeName and --ros-args.`);
  }
}
