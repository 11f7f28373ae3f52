import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Publisher } from "./node.js";
import type { RclActionServerClass } from "./rcl-action-server.js";
import type { NamesAndTypes, RclActionClient, RclClient, RclGraph } from "./rcl-peers.js";

/** The part of rclnodejs 2.2 in use. Its own typings exist only once it is installed beside a ROS. */
export interface Rcl {
  init(context: undefined, argv: readonly string[]): Promise<void>;
  shutdown(): void;
  removeSignalHandlers(): void;
  require(type: string): unknown;
  getActionNamesAndTypes(node: RclNode): NamesAndTypes;
  ActionClient: new (node: RclNode, type: string, name: string) => RclActionClient;
  ActionServer: RclActionServerClass;
  Node: new (name: string, namespace: string, context: undefined, options: object) => RclNode;
  NodeOptions: new (startParameterServices: boolean) => object;
  QoS: new (history: number, depth: number, reliability: number, durability: number) => object;
}

export interface RclPublisher extends Omit<Publisher, "otherPublishers"> {
  /** After remapping. */
  readonly topic: string;
  waitForAllAcked(nanoseconds: bigint): boolean;
}

export interface RclNode extends RclGraph {
  getFullyQualifiedName(): string;
  getLogger(): { warn(text: string): void };
  resolveTopicName(name: string): string;
  createSubscription(
    type: string,
    topic: string,
    options: object,
    callback: (message: never) => void,
  ): { handle: object };
  destroySubscription(subscription: object): void;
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
  readonly spinning: boolean;
  spin(): void;
}

const HOW_TO_GET_IT =
  "Install ROS 2 (Humble or later), source its setup.bash, and `npm install` rclnodejs@~2.2.0 beside Pawl. " +
  "See docs/deploy.md.";

export const firstLine = (error: unknown): string => messageOf(error).split("\n", 1).join("");

export function loadRcl(): Rcl {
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

/** Throws a `Refusal` unless the type's package is both sourced and known to rclnodejs. `user` is what needs it. */
export function requireType(rcl: Rcl, type: string, user: string): void {
  const home = type.replace(/\/.*/, "");
  const prefixes = process.env.AMENT_PREFIX_PATH?.split(delimiter) ?? [];
  try {
    if (prefixes.some((prefix) => existsSync(join(prefix, "share", home))) && rcl.require(type)) return;
  } catch {
    // The advice is the same.
  }
  const install = `Install ros-${process.env.ROS_DISTRO}-${home.replaceAll("_", "-")}`;
  throw new Refusal(
    "typeMissing",
    `${user} needs the type ${type}. ${install} or source the workspace that has it, then run: npx generate-ros-messages`,
  );
}
