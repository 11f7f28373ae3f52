import { setTimeout as wallSleep } from "node:timers/promises";
import { Refusal } from "../../core/errors.js";
import { type Description, parseDescription, readDescription } from "../description/description.js";
import { buildSpec } from "../reflex/spec.js";
import { outputOf } from "./hardware.js";
import type { RosNode } from "./node.js";
import type { RosCellSettings } from "./settings.js";
import { stated } from "./stated.js";
import { wallSeconds } from "./wall-clock.js";

const POLL_MS = 20;

/**
 * Throws each `Refusal` that a ROS cell's settings can earn before it touches ROS.
 * @param urdf the text, if it came from a topic.
 */
export function readArm(settings: RosCellSettings, urdf?: string): { description: Description; jointNames: string[] } {
  const { robot, ros } = settings;
  const ends = { tipLink: stated(robot.tipLink, "robot.tipLink"), rootLink: robot.rootLink };
  if ((urdf ?? robot.urdf) === undefined && ros.descriptionTopic !== undefined) {
    throw new Refusal("badConfig", "ros.descriptionTopic needs a live cell. For this, set robot.urdf to the file.");
  }
  const description =
    urdf === undefined ? readDescription(stated(robot.urdf, "robot.urdf"), ends) : parseDescription(urdf, ends);
  const jointNames = description.joints.map(({ name }) => name);
  if (jointNames.some((name) => name === ros.gripper.joint)) {
    throw new Refusal("badConfig", "ros.gripper.joint is in the arm's chain. Set robot.tipLink to the hand.");
  }
  buildSpec(description, settings, outputOf(settings));
  return { description, jointNames };
}

/** The URDF on `ros.descriptionTopic`, for which the node is set spinning. Undefined where a file gives it. */
export async function hearUrdf(
  node: RosNode,
  { robot, ros }: RosCellSettings,
  warn: (text: string) => void,
): Promise<string | undefined> {
  const topic = ros.descriptionTopic;
  if (topic === undefined || robot.urdf !== undefined) return undefined;
  const named = `${topic} (ros.descriptionTopic)`;
  let first: string | undefined;
  let last: string | undefined;
  node.subscribe("std_msgs/msg/String", topic, { depth: 1, reliable: true, latched: true }, ({ data }) => {
    first ??= data;
    if (data !== first && data !== last) warn(`${named} now has another URDF. Pawl keeps the first until it restarts.`);
    last = data;
  });
  node.spin();
  const deadline = wallSeconds() + ros.startTimeoutSeconds;
  while (first === undefined && wallSeconds() < deadline) await wallSleep(POLL_MS);
  if (first !== undefined) return first;
  const why =
    node.graph.publishers(topic).length === 0
      ? "has no publisher. Start robot_state_publisher, and check ROS_DOMAIN_ID"
      : "has no latched String. Have its publisher use reliable and transient local QoS";
  throw new Refusal(
    "signalMissing",
    `No URDF came within ${ros.startTimeoutSeconds} s: ${named} ${why}, or set robot.urdf.`,
  );
}
