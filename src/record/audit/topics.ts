import { Refusal } from "../../core/errors.js";
import type { RosCellSettings } from "../../robot/ros/settings.js";
import type { Bag } from "./bag.js";
import { CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, POSITIONS } from "./decode.js";

const JOINT_STATE = "sensor_msgs/msg/JointState";
const MAX_LISTED = 60;

/**
 * The cell with each topic under its name in the bag, and without those that the bag lacks and an audit can do
 * without. Throws a `Refusal` for any other.
 */
export function fitTopics<S extends RosCellSettings>(settings: S, bag: Bag, note: (text: string) => void): S {
  const lines: string[] = [];
  const find = (topic: string, types: readonly string[], endings = [""]): string | undefined =>
    endings
      .flatMap((ending) => [`${topic}${ending}`, `/${topic}${ending}`])
      .find((name) => bag.topics.get(name)?.encoding === "cdr" && types.includes(bag.topics.get(name)?.type ?? ""));
  const lack = (key: string, topic: string, type: string): string =>
    `${topic} (${key}) ${bag.topics.has(topic) ? `is not a ${type} in CDR` : "is not in the bag"}`;
  const needed = (key: string, topic: string, types: readonly [string, ...string[]], endings?: string[]): string => {
    const found = find(topic, types, endings);
    if (found === undefined) lines.push(`${lack(key, topic, types[0])}.`);
    return found ?? topic;
  };
  const optional = (key: string, topic: string | undefined, type: string, without: string): string | undefined => {
    if (topic === undefined) return undefined;
    const found =
      type === IMAGE ? find(topic, [IMAGE, COMPRESSED_IMAGE], ["", "/compressedDepth"]) : find(topic, [type]);
    if (found === undefined) note(`${lack(key, topic, type)}, so ${without}.`);
    return found;
  };

  const { joints, gripper, wrench } = settings.ros;
  const felt = gripper.joint !== undefined;
  const commands = felt
    ? optional("ros.gripper.topic", gripper.topic, POSITIONS, "closing and opening are inferred from the fingers")
    : gripper.topic && needed("ros.gripper.topic", gripper.topic, [POSITIONS]);
  if (!felt && commands === undefined) lines.push("Nothing shows the fingers. Set ros.gripper.joint.");
  const ros = {
    ...settings.ros,
    joints: { ...joints, topic: needed("ros.joints.topic", joints.topic, [JOINT_STATE]) },
    gripper: {
      ...gripper,
      topic: commands,
      stateTopic: gripper.stateTopic && needed("ros.gripper.stateTopic", gripper.stateTopic, [JOINT_STATE]),
    },
    wrench: {
      ...wrench,
      topic: optional("ros.wrench.topic", wrench.topic, "geometry_msgs/msg/WrenchStamped", "there is no wrench"),
    },
  };
  const cameras = Object.entries(settings.cameras).map(([name, camera]) => {
    const key = `cameras.${name}`;
    const fitted = {
      imageTopic: needed(`${key}.imageTopic`, camera.imageTopic, [IMAGE, COMPRESSED_IMAGE], ["", "/compressed"]),
      infoTopic: camera.infoTopic && needed(`${key}.infoTopic`, camera.infoTopic, [CAMERA_INFO]),
      depthTopic: optional(`${key}.depthTopic`, camera.depthTopic, IMAGE, "that camera has no depth"),
    };
    return [name, { ...camera, ...fitted }];
  });
  if (lines.length > 0) throw missingTopics(lines, bag);

  const forceless = ros.wrench.topic === undefined && !joints.effortIsTorque;
  if (forceless && settings.limits.forceNewtons !== undefined) note("limits.forceNewtons cannot be checked.");
  const limits = forceless ? { ...settings.limits, forceNewtons: undefined } : settings.limits;
  return { ...settings, ros, limits, cameras: Object.fromEntries(cameras) };
}

export function missingTopics(lines: readonly string[], { topics, damage }: Bag): Refusal {
  if (topics.size === 0) {
    return new Refusal("badBag", `The bag holds no messages${damage ? `: ${damage}` : ""}. Record it again.`);
  }
  const names = [...topics].map(([name, { type }]) => `${name.slice(0, 200)} (${type.slice(0, 200)})`).sort();
  const listed =
    names.length > MAX_LISTED ? [...names.slice(0, MAX_LISTED), `${names.length - MAX_LISTED} more`] : names;
  return new Refusal(
    "signalMissing",
    `The bag does not fit the cell file:\n  ${lines.join("\n  ")}\nIt has:\n  ${listed.join("\n  ")}\n` +
      "Name its topics in the cell file, or with --set.",
  );
}
