import { setFlagsFromString } from "node:v8";
import { Refusal } from "../../core/errors.js";
import { cameraReader } from "./camera-readers.js";
import type {
  ActionClient,
  Graph,
  Messages,
  Performer,
  Publisher,
  Quality,
  RosNode,
  ServiceClient,
  TriggerReply,
} from "./node.js";
import { serveAction } from "./rcl-action-server.js";
import { firstLine, loadRcl, type Rcl, type RclNode, type RclPublisher, requireType } from "./rcl-library.js";
import { actionClientOf, graphOf, type Link, RMW, serviceClientOf } from "./rcl-peers.js";
import { readRosArguments } from "./ros-arguments.js";
import { parametersFor, usesSimTime } from "./ros-parameters.js";
import { wallSeconds } from "./wall-clock.js";

const ACKNOWLEDGE_NANOSECONDS = 300_000_000n;
/** Fast DDS repeats a missed announcement after 3 s. */
const DISCOVERY_SECONDS = 4;

class RclnodejsNode implements RosNode {
  readonly useSimTime: boolean;
  readonly graph: Graph;
  readonly #rcl: Rcl;
  readonly #node: RclNode;
  readonly #publishers: RclPublisher[] = [];
  readonly #joinedAt: number;
  readonly #link: Link = {
    closed: false,
    caught: (callback) => this.#caught(callback),
    undelivered: (error) => this.#node.getLogger().warn(`A reply was not delivered: ${firstLine(error)}`),
  };
  #onError: (error: unknown) => void = () => {};

  constructor(rcl: Rcl, name: string, useSimTime: boolean) {
    this.#rcl = rcl;
    this.#node = new rcl.Node(name, "", undefined, new rcl.NodeOptions(false));
    this.graph = graphOf(this.#node, () => rcl.getActionNamesAndTypes(this.#node));
    this.#joinedAt = wallSeconds();
    this.useSimTime = useSimTime;
    const execute = this.#caught(this.#node.execute.bind(this.#node));
    this.#node.execute = (handles) => {
      execute(handles);
      // rclnodejs calls in from outside Node's own loop, so a promise that it settles would wait for the next timer.
      setImmediate(() => {});
    };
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

  subscribeRaw(
    type: string,
    topic: string,
    quality: Quality,
    callback: (bytes: Buffer) => void,
    until?: AbortSignal,
  ): void {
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
    until?.addEventListener("abort", () => {
      if (!this.#link.closed) this.#node.destroySubscription(subscription);
    });
  }

  subscribe<T extends keyof Messages>(
    type: T,
    topic: string,
    quality: Quality,
    callback: (message: Messages[T]) => void,
  ): void {
    const read = cameraReader<Messages[T]>(type);
    const take = (taken: Buffer & Messages[T]): void => {
      const message = read ? read(taken) : taken;
      if (message) callback(message);
    };
    const options = { qos: this.#qos(quality), isRaw: read !== undefined };
    this.#named(type, topic, () => this.#node.createSubscription(type, topic, options, this.#caught(take)));
  }

  advertise(type: string, topic: string, quality: Quality): Publisher {
    const publisher = this.#named(type, topic, () =>
      this.#node.createPublisher(type, topic, { qos: this.#qos(quality) }),
    );
    this.#publishers.push(publisher);
    const link = this.#link;
    return {
      publish(message) {
        if (!link.closed) publisher.publish(message);
      },
      get subscriptionCount() {
        return link.closed ? 0 : publisher.subscriptionCount;
      },
      otherPublishers: () => (link.closed ? 0 : Math.max(this.#node.countPublishers(publisher.topic) - 1, 0)),
    };
  }

  serve(name: string, answer: () => Promise<TriggerReply>): void {
    this.answer("std_srvs/srv/Trigger", name, answer);
  }

  answer<Request>(type: string, name: string, answer: (request: Request) => Promise<object>): void {
    this.#named(type, name, () =>
      this.#node.createService(type, name, (request, response) => {
        const send = (reply: object): void => {
          if (!this.#link.closed) response.send(reply);
        };
        // A caller that has gone is no fault of the cell's.
        answer(request)
          .then(send, (error) => this.#onError(error))
          .catch(this.#link.undelivered);
      }),
    );
  }

  client<Request, Response>(type: string, name: string): ServiceClient<Request, Response> {
    return serviceClientOf(
      this.#named(type, name, () => this.#node.createClient(type, name)),
      this.#link,
    );
  }

  action<Goal, Result, Feedback>(type: string, name: string): ActionClient<Goal, Result, Feedback> {
    const client = this.#named(type, name, () => new this.#rcl.ActionClient(this.#node, type, this.#remapped(name)));
    return actionClientOf(client, this.#link);
  }

  perform<Goal, Feedback>(type: string, name: string, performer: Performer<Goal, Feedback>): void {
    this.#named(type, name, () =>
      serveAction(this.#rcl.ActionServer, [this.#node, type, this.#remapped(name)], performer, this.#link),
    );
  }

  spin(): void {
    if (!this.#node.spinning) this.#node.spin();
  }

  close(): void {
    this.#link.closed = true;
    try {
      for (const publisher of this.#publishers) publisher.waitForAllAcked(ACKNOWLEDGE_NANOSECONDS);
    } finally {
      this.#rcl.shutdown();
    }
  }

  /** On Humble and Jazzy, rcl does not apply `-r` to an action's own name. */
  #remapped(action: string): string {
    return this.#node.resolveTopicName(action);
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
    requireType(this.#rcl, type, name);
    try {
      return create();
    } catch (error) {
      throw new Refusal("badTopic", `ROS refused the topic ${JSON.stringify(name)}: ${firstLine(error)}`);
    }
  }
}

/** Joins the ROS graph. Remapping and `use_sim_time` come from the process's `--ros-args`. */
export async function openRosNode(name: string): Promise<RosNode> {
  const given = readRosArguments(process.argv);
  const useSimTime = usesSimTime(parametersFor(given, name).parameters);
  const rcl = loadRcl();
  // V8 counts frames against its small heap, and would stall the reflex for a full collection seven times a second.
  setFlagsFromString("--heap-growing-percent=300");
  // A pause that is shared out lasts until each helper has had a core, which on a busy computer is many periods.
  setFlagsFromString("--no-parallel-scavenge");
  // Its SIGINT handler shuts ROS down before the last stop could be sent.
  rcl.removeSignalHandlers();
  try {
    // It is shown no parameters. It would miss those for /ns/name, throw on a list of integers, and decode /clock.
    await rcl.init(undefined, given.withoutParameters);
    return new RclnodejsNode(rcl, name, useSimTime);
  } catch (error) {
    rcl.shutdown();
    throw new Refusal("rosRefused", `ROS did not start: ${firstLine(error)}. Check ros.nodeName and --ros-args.`);
  }
}
