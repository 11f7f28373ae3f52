// Listens to stamped topics as an outsider would, with no opinion on whether Pawl could use them.
import { setTimeout as sleep } from "node:timers/promises";
import { rosType } from "../../record/ros-types.js";
import { type Graph, type Header, type RosNode, secondsOf } from "../../robot/ros/node.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";

export const JOINT_STATE = "sensor_msgs/msg/JointState";
export const WRENCH = "geometry_msgs/msg/WrenchStamped";
export const IMAGES = ["sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"];
const POLL_MS = 50;
const LEAVE_MS = 1000;

export const publishedTopics = (graph: Graph, types: readonly string[]): string[] =>
  [...graph.topics()]
    .filter(([topic, has]) => has.some((type) => types.includes(type)) && graph.publishers(topic).length > 0)
    .map(([topic]) => topic)
    .sort();

export interface Arrival {
  /** On the wall's clock. */
  readonly at: number;
  /** Zero if it has none. */
  readonly stamp: number;
}

/** What one topic has sent. */
export class Hearing<Message = unknown> {
  readonly arrivals: (Arrival & { readonly message: Message })[] = [];
  frameId = "";
  readonly #open = new AbortController();

  /** `read` keeps what matters of a message, which must start with a header. */
  constructor(node: RosNode, type: string, topic: string, read: (bytes: Buffer) => Message) {
    const publishers = node.graph.publishers(topic);
    const quality = { depth: 100, reliable: publishers.length > 0 && publishers.every(({ reliable }) => reliable) };
    const hear = (bytes: Buffer): void => {
      try {
        const header = rosType("std_msgs/Header").reader.readMessage<Header & { frame_id: string }>(bytes);
        this.arrivals.push({ at: wallSeconds(), stamp: secondsOf(header), message: read(bytes) });
        this.frameId = header.frame_id;
      } catch {
        // A malformed message counts as none, as it does in a run.
      }
    };
    node.subscribeRaw(type, topic, quality, hear, this.#open.signal);
  }

  close(): void {
    this.#open.abort();
  }
}

export interface JointMessage {
  readonly name: readonly string[];
  readonly position: ArrayLike<number>;
  readonly effort: ArrayLike<number>;
}

export const hearJoints = (node: RosNode, topic: string): Hearing<JointMessage> =>
  new Hearing(node, JOINT_STATE, topic, (bytes) => rosType("sensor_msgs/JointState").reader.readMessage(bytes));

export const hearStamps = (node: RosNode, type: string, topic: string): Hearing<undefined> =>
  new Hearing(node, type, topic, () => undefined);

/** Each joint's latest position. */
export const positionsIn = ({ arrivals }: Hearing<JointMessage>): Map<string, number> =>
  new Map(arrivals.flatMap(({ message }) => message.name.map((name, i) => [name, message.position[i] ?? Number.NaN])));

/** By the stamps where there are any, so that a slow simulator or a busy listener changes nothing. */
export function paceOf(arrivals: readonly Arrival[]): { hertz: number; longestGapSeconds: number } {
  const stamped = arrivals.every(({ stamp }) => stamp > 0);
  const times = arrivals.map(({ at, stamp }) => (stamped ? stamp : at)).sort((a, b) => a - b);
  const gaps = times.slice(1).map((time, i) => time - (times[i] as number));
  const span = gaps.reduce((sum, gap) => sum + gap, 0);
  return { hertz: span > 0 ? gaps.length / span : 0, longestGapSeconds: gaps.reduce((a, b) => Math.max(a, b), 0) };
}

/**
 * How far one topic's stamps run ahead of another's, at the least delay seen. A late message on either makes the other
 * look ahead, so each side's freshest decides. Undefined if either has no stamps.
 */
export function leadOver(reference: readonly Arrival[], arrivals: readonly Arrival[]): number | undefined {
  let most: number | undefined;
  let least = Number.POSITIVE_INFINITY;
  let latest = 0;
  for (const { at, stamp } of arrivals) {
    while ((reference[latest + 1]?.at ?? Number.POSITIVE_INFINITY) <= at) latest++;
    const [before, after] = [reference[latest]?.stamp, reference[latest + 1]?.stamp];
    if (before && stamp) most = Math.max(most ?? Number.NEGATIVE_INFINITY, stamp - before);
    if (after && stamp) least = Math.min(least, stamp - after);
  }
  return most === undefined ? undefined : Math.min(most, Math.max(least, 0));
}

/** Gives whether it came true within so many of the wall's seconds. */
export async function within(seconds: number, done: () => boolean): Promise<boolean> {
  const deadline = wallSeconds() + seconds;
  while (!done() && wallSeconds() < deadline) await sleep(POLL_MS);
  return done();
}

/** Listens for `seconds` from when every topic has spoken, or has had `patienceSeconds` to. */
export async function listen(hearings: readonly Hearing[], seconds: number, patienceSeconds: number): Promise<void> {
  await within(patienceSeconds, () => hearings.every(({ arrivals }) => arrivals.length > 0));
  await sleep(1000 * seconds);
}

/**
 * Unsubscribes, and waits until the publishers know it. Fast DDS can give a new subscription part of a large message
 * that was sent for an older one in the same process, and its next take then never returns.
 */
export async function leave(hearings: readonly Hearing[]): Promise<void> {
  for (const hearing of hearings) hearing.close();
  if (hearings.length > 0) await sleep(LEAVE_MS);
}
