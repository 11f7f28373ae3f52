// Drafts a cell file from what is on the ROS graph.
import { Refusal } from "../../core/errors.js";
import { STATIC_TOPIC, StaticFrames } from "../../robot/ros/camera-tf.js";
import type { RosNode } from "../../robot/ros/node.js";
import {
  type Hearing,
  hearJoints,
  hearStamps,
  JOINT_STATE,
  type JointMessage,
  listen,
  paceOf,
  positionsIn,
  publishedTopics,
  WRENCH,
  within,
} from "../survey/listen.js";
import { camerasOf, imageTopics } from "./cameras.js";
import { type Chain, FINGER, guessChain } from "./chain.js";
import { armOf, type Finger, gripperOf, safetyOf } from "./controllers.js";
import { blank, type Draft, firstOf, noted } from "./draft.js";

export interface Hints {
  /** The URDF's text, and its path as the cell file should give it. */
  readonly urdf?: { readonly text: string; readonly path: string } | undefined;
  readonly tipLink?: string | undefined;
  readonly seconds: number;
}

type JointTopics = ReadonlyMap<string, Hearing<JointMessage>>;

const PATIENCE_SECONDS = 3;
const FRANKA_WRENCH = /\/external_wrench_in_(base|stiffness)_frame$/;
const LATCHED = { depth: 1, reliable: true, latched: true };

async function hearDescription(node: RosNode): Promise<{ text: string; topic: string }> {
  const topics = publishedTopics(node.graph, ["std_msgs/msg/String"]);
  const [topic] = topics.filter((name) => name.endsWith("/robot_description")).sort((a, b) => a.length - b.length);
  let text = "";
  if (topic) node.subscribe("std_msgs/msg/String", topic, LATCHED, ({ data }) => (text = data));
  if (topic && (await within(PATIENCE_SECONDS, () => text !== ""))) return { text, topic };
  throw new Refusal("signalMissing", "No robot_description is published. Start robot_state_publisher, or give --urdf.");
}

/** Fastest first. */
function topicsWith(heard: JointTopics, names: readonly string[]): string[] {
  const hertz = (hearing: Hearing<JointMessage>): number => paceOf(hearing.arrivals).hertz;
  return [...heard]
    .filter(([, hearing]) => names.every((name) => positionsIn(hearing).has(name)))
    .sort(([, a], [, b]) => hertz(b) - hertz(a))
    .map(([topic]) => topic);
}

function fingerOf(heard: JointTopics, armTopic: string, { finger }: Chain): Finger {
  const names = [...heard.values()].flatMap((hearing) => [...positionsIn(hearing).keys()]);
  const name = names.find((name) => name === finger?.name) ?? names.find((name) => FINGER.test(name));
  const topics = name === undefined ? [armTopic] : topicsWith(heard, [name]);
  // The gripper's own topic has the fewest joints; another is a slower merged copy.
  const size = (topic: string): number => positionsIn(heard.get(topic) as Hearing<JointMessage>).size;
  return {
    joint: finger,
    name,
    stateTopic: topics.includes(armTopic) ? undefined : topics.sort((a, b) => size(a) - size(b))[0],
  };
}

function wrenchOf(heard: ReadonlyMap<string, Hearing>, { description: { links } }: Chain): Draft | undefined {
  const spoken = [...heard].filter(([, { arrivals }]) => arrivals.length > 0);
  if (spoken[0] === undefined) return undefined;
  const [topic, { frameId }] = spoken[0];
  const link = links.get(frameId);
  const frame = link ? (link.joint < 0 ? "base" : "tool") : blank(`base or tool: whose axes "${frameId}" has.`);
  const reversed = FRANKA_WRENCH.test(topic)
    ? noted(true, "Franka gives the force that the robot applies.")
    : undefined;
  return { topic: firstOf(spoken.map(([name]) => name)), frame, reversed };
}

/** Throws a `Refusal` if no arm is there. */
export async function draftCell(node: RosNode, { urdf, tipLink, seconds }: Hints): Promise<Draft> {
  const { graph } = node;
  node.spin();
  await within(Number.POSITIVE_INFINITY, () => node.discovered);
  const joints = new Map(publishedTopics(graph, [JOINT_STATE]).map((topic) => [topic, hearJoints(node, topic)]));
  if (joints.size === 0) {
    const step = "Start the arm's driver, and check ROS_DOMAIN_ID. For an arm on a serial port, copy config/so101.";
    throw new Refusal("signalMissing", `Nothing on the ROS graph publishes joint states. ${step}`);
  }
  const described = urdf ? { text: urdf.text, topic: undefined } : await hearDescription(node);
  const chain = guessChain(described.text, tipLink);
  const stamps = (topics: readonly string[]) =>
    new Map(topics.map((topic) => [topic, hearStamps(node, graph.publishers(topic)[0]?.type ?? "", topic)]));
  const [wrenches, images] = [stamps(publishedTopics(graph, [WRENCH])), stamps(imageTopics(graph))];
  const tf = graph.publishers(STATIC_TOPIC).length > 0 ? node : { subscribe() {} };
  const frames = new StaticFrames(tf, chain.description, chain.description.tip);
  await listen([...joints.values(), ...wrenches.values(), ...images.values()], seconds, PATIENCE_SECONDS);

  const { description } = chain;
  const names = description.joints.map(({ name }) => name);
  const armTopics = topicsWith(joints, names);
  if (armTopics[0] === undefined) {
    const found = `None of ${[...joints.keys()].join(", ")} has all of the URDF's ${names.join(", ")}.`;
    throw new Refusal("signalMissing", `${found} Give the driver's own URDF with --urdf, or its hand with --tip.`);
  }
  const wrench = wrenchOf(wrenches, chain);
  const offset = `from ${description.tipLink} to the point between the fingertips, as [x, y, z].`;
  return {
    cell: { kind: "ros" },
    robot: {
      urdf: urdf?.path,
      rootLink: description.rootLink,
      tipLink: noted(description.tipLink, `The chain is ${names.join(", ")}.`),
      toolOffsetMetres: chain.reachesFingers ? noted([0, 0, 0], `The way ${offset}`) : blank(`the way ${offset}`),
    },
    limits: {
      speedScale: noted(0.25, "Raise it once you have watched the cell run."),
      jointVelocityRadPerS: 1.5,
      toolSpeedMetresPerS: 0.5,
      forceNewtons: wrench && 40,
    },
    workspace: {
      minMetres: blank("the low corner of the box that the hand and the elbow must stay in, as [x, y, z]."),
      maxMetres: blank("its high corner."),
      tableHeightMetres: blank("the table's z."),
    },
    gripper: { maxOpeningMetres: blank("the gap between the open fingers.") },
    policy: { preset: blank("the path of your policy's preset; see docs/policies.md."), url: "ws://localhost:8000" },
    ros: {
      useSimTime: graph.publishers("/clock").length > 0 ? noted(true, "A simulator publishes /clock.") : undefined,
      descriptionTopic: described.topic,
      joints: { topic: firstOf(armTopics, "The fastest topic with the arm's joints.") },
      wrench,
      arm: armOf(graph),
      gripper: gripperOf(graph, fingerOf(joints, armTopics[0], chain)),
      safety: safetyOf(graph),
    },
    cameras: images.size > 0 ? camerasOf(graph, images, frames) : undefined,
    objects: noted({}, "Such as {red cube: {colour: red, sizeMetres: 0.04}}. The console can add them by a drawn box."),
    places: noted({}, "Such as {bin: {minMetres: [0.4, 0.1, 0], maxMetres: [0.6, 0.3, 0.1]}}."),
  };
}
