import { suggest } from "../../core/suggest.js";
import type { Description } from "../../robot/description/description.js";
import type { Graph } from "../../robot/ros/node.js";
import { type Hearing, type JointMessage, paceOf, positionsIn } from "../survey/listen.js";
import { type Check, failed, passed } from "./check.js";
import { nodesOf } from "./topics.js";

type Joints = Hearing<JointMessage>;

/** As far as the guard lets a measured joint stray. */
const RANGE_SLACK_RADIANS = 0.03;
/** Above this, a merged copy is quick enough to keep. */
const COPY_HERTZ = 90;

export const arrivalsOf = ({ arrivals }: Joints, joint: string): Joints["arrivals"] =>
  arrivals.filter(({ message }) => message.name.includes(joint));

export function checkNames(heard: Joints, topic: string, { joints }: Description): Check {
  const names = [...positionsIn(heard).keys()];
  const absent = joints.map(({ name }) => name).filter((name) => !names.includes(name));
  const [first] = absent;
  if (first === undefined) return passed("joints.names", `It has all ${joints.length} joints of the chain.`);
  const step = `Use the URDF that the driver uses, with the same prefix, and check robot.tipLink. ${suggest(first, names)}`;
  return failed("joints.names", `${topic} has no ${absent.join(", ")}.`, step);
}

/** Publishers may share a topic if each has joints of its own. */
export function checkSources(graph: Graph, heard: Joints, topic: string, { joints }: Description): Check {
  const publishers = graph.publishers(topic);
  const layouts = new Map(heard.arrivals.map(({ message: { name } }) => [name.toSorted().join(" "), name]));
  const shared = joints.some(({ name }) => [...layouts.values()].filter((names) => names.includes(name)).length > 1);
  if (publishers.length === 1) return passed("joints.publishers", "It has one publisher.");
  if (!shared && layouts.size >= publishers.length)
    return passed("joints.publishers", `Each of its ${publishers.length} publishers has joints of its own.`);
  return failed(
    "joints.publishers",
    `${topic} has ${publishers.length} publishers that may give the same joints: ${nodesOf(publishers)}.`,
    "End the one that is not the driver, often a joint_state_publisher, or set ros.joints.topic to the driver's own.",
  );
}

export function checkValues(heard: Joints, { joints }: Description, effortIsTorque: boolean): Check {
  const positions = positionsIn(heard);
  for (const { name, lower, upper } of joints) {
    const position = positions.get(name) ?? Number.NaN;
    if (!(position >= lower - RANGE_SLACK_RADIANS && position <= upper + RANGE_SLACK_RADIANS)) {
      const found = `${name} is at ${position.toFixed(3)}, and its range is ${lower.toFixed(3)} to ${upper.toFixed(3)}.`;
      return failed("joints.values", found, "Check that the URDF is this arm's, and that its driver gives radians.");
    }
    const message = arrivalsOf(heard, name).at(-1)?.message;
    if (effortIsTorque && !Number.isFinite(message?.effort[message.name.indexOf(name)]))
      return failed("joints.values", `${name} has no effort.`, "Set ros.joints.effortIsTorque: false.");
  }
  return passed("joints.values", "Each is within its range.");
}

/** Franka's /joint_states, for one, is a 30 Hz copy of a 1 kHz topic. */
export function checkFastest(topic: string, all: ReadonlyMap<string, Joints>, { joints }: Description): Check {
  const rateOf = (heard: Joints | undefined): number =>
    heard ? Math.min(...joints.map(({ name }) => paceOf(arrivalsOf(heard, name)).hertz)) : 0;
  const own = rateOf(all.get(topic));
  const faster = [...all].find(([, heard]) => own < COPY_HERTZ && rateOf(heard) > 2 * own);
  if (faster === undefined) return passed("joints.source", "No other topic has them much faster.");
  const found = `${topic} comes at ${own.toFixed(0)} Hz, and ${faster[0]} has the same joints at ${rateOf(faster[1]).toFixed(0)} Hz.`;
  return failed("joints.source", found, `Set ros.joints.topic: ${faster[0]}, unless that is a leader arm's.`);
}
