// The three kinds of action server, behind one interface.
import type { RosHost } from "../ros/hardware.js";
import type { AcceptedGoal, ActionClient } from "../ros/node.js";
import { stated } from "../ros/stated.js";
import { FingerScale } from "./finger-scale.js";

/** What a goal's result says. Its status says less: a good grasp often ends "aborted". */
export interface Ending {
  readonly reached?: boolean;
  /** Absent where the server never says. */
  readonly stalled?: boolean;
  readonly openingMetres?: number | undefined;
  readonly error?: string;
}

export interface GripperServer {
  readonly type: string;
  /** The action that a message names. */
  readonly name: string;
  readonly available: boolean;
  /** It runs a goal to its end before it starts the next, closes fully or not at all, and cannot grasp twice. */
  readonly blocks: boolean;
  /** Undefined if the server rejects the goal. It may never settle. */
  send(openingMetres: number): Promise<AcceptedGoal<Ending> | undefined>;
}

interface Stalling {
  readonly stalled: boolean;
  readonly reached_goal: boolean;
}

async function sendTo<Goal, Result>(
  client: ActionClient<Goal, Result>,
  goal: Goal,
  read: (result: Result) => Ending,
): Promise<AcceptedGoal<Ending> | undefined> {
  const accepted = await client.send(goal);
  if (accepted === undefined) return undefined;
  const ended = accepted.ended.then(({ status, result }) => ({ status, result: read(result) }));
  return { ended, cancel: () => accepted.cancel() };
}

/** The two controllers of ros2_control differ only in their messages. */
function controller<Result extends Stalling>(
  { node, settings }: RosHost,
  type: string,
  commandOf: (position: number, effort: number) => object,
  positionIn: (result: Result) => number | undefined,
): GripperServer {
  const { topic, maxEffort } = settings.ros.gripper;
  const name = stated(topic, "ros.gripper.topic");
  const effort = stated(maxEffort, "ros.gripper.maxEffort");
  const client = node.action<object, Result>(type, name);
  const scale = new FingerScale(settings);
  const read = (result: Result): Ending => {
    const { stalled, reached_goal: reached } = result;
    // A result with neither flag may never have been filled in.
    const position = stalled || reached ? positionIn(result) : undefined;
    return { reached, stalled, openingMetres: position === undefined ? undefined : scale.openingAt(position) };
  };
  return {
    type,
    name,
    blocks: false,
    get available() {
      return client.available;
    },
    send: (metres) => sendTo(client, { command: commandOf(scale.positionFor(metres), effort) }, read),
  };
}

export const gripperCommand = (host: RosHost): GripperServer =>
  controller<Stalling & { readonly position: number }>(
    host,
    "control_msgs/action/GripperCommand",
    (position, effort) => ({ position, max_effort: effort }),
    (result) => result.position,
  );

export const parallelGripperCommand = (host: RosHost): GripperServer =>
  controller<Stalling & { readonly state: { readonly position: ArrayLike<number> } }>(
    host,
    "control_msgs/action/ParallelGripperCommand",
    (position, effort) => ({ name: [host.settings.ros.gripper.joint], position: [position], effort: [effort] }),
    (result) => result.state.position[0],
  );

export function franka({ node, settings }: RosHost): GripperServer {
  type Result = { readonly success: boolean; readonly error: string };
  const { topic, maxEffort, speedMetresPerS: speed } = settings.ros.gripper;
  const { maxOpeningMetres: widest } = settings.gripper;
  const parent = stated(topic, "ros.gripper.topic").replace(/\/$/, "");
  const [type, name] = ["franka_msgs/action/Grasp", `${parent}/grasp`];
  const grasp = node.action<object, Result>(type, name);
  const move = node.action<object, Result>("franka_msgs/action/Move", `${parent}/move`);
  // The hand lets go of whatever is outside the epsilon, so it takes in every width.
  const epsilon = { inner: widest, outer: widest };
  const closing = { width: 0, epsilon, speed, force: stated(maxEffort, "ros.gripper.maxEffort") };
  const read = ({ success, error }: Result): Ending => ({ reached: success, error });
  return {
    type,
    name,
    blocks: true,
    get available() {
      return grasp.available && move.available;
    },
    send: (width) => (width < widest / 2 ? sendTo(grasp, closing, read) : sendTo(move, { width, speed }, read)),
  };
}
