// The checks that need only the ROS graph and what is said on it.
import type { Description } from "../../robot/description/description.js";
import type { RosNode } from "../../robot/ros/node.js";
import type { Config } from "../config/schema.js";
import {
  type Arrival,
  hearJoints,
  hearStamps,
  IMAGES,
  JOINT_STATE,
  leadOver,
  leave,
  listen,
  publishedTopics,
  WRENCH,
} from "../survey/listen.js";
import { type Check, failed, inTurn, passed } from "./check.js";
import { checkActive, hearController } from "./controller.js";
import { checkWrenchFrame } from "./frames.js";
import { arrivalsOf, checkFastest, checkNames, checkSources, checkValues } from "./joints.js";
import { checkQuality, checkRate, checkStamps, checkTopic, type Input } from "./topics.js";

/** The slowest that the reflex is made for. */
const JOINT_HERTZ = 20;
/** A lift lasts about a second, and tracking needs several frames of it. */
const CAMERA_HERTZ = 5;
const FIRST_MESSAGE_SECONDS = 3;
/** A stamp this small counts from a simulator's start, not from 1970. */
const YEAR_SECONDS = 3e7;

function checkClock(node: RosNode, { ros }: Config, joints: readonly Arrival[]): Check {
  const simulated = node.graph.publishers("/clock").length > 0;
  const stamp = joints.at(-1)?.stamp ?? 0;
  if (ros.useSimTime || node.useSimTime) {
    if (simulated) return passed("clock", "Pawl follows /clock.");
    const step = "Start the simulator, or set ros.useSimTime: false and drop use_sim_time.";
    return failed("clock", "Pawl is set to follow /clock, and nothing publishes it.", step);
  }
  if (simulated && stamp > 0 && stamp < YEAR_SECONDS)
    return failed("clock", "The joints are stamped by a simulator's /clock.", "Set ros.useSimTime: true.");
  const ahead = stamp - Date.now() / 1000;
  if (stamp === 0 || Math.abs(ahead) < 1) return passed("clock", "Pawl runs on this computer's clock.");
  const found = `The arm's clock is ${Math.abs(ahead).toFixed(0)} s ${ahead > 0 ? "ahead of" : "behind"} this computer's.`;
  return passed("clock", found, "Pawl allows for that, but other nodes may not. Run chrony on both.");
}

/** Listens for `seconds` once the graph is known. Without a description, the checks that need one are left out. */
export async function checkGraph(
  node: RosNode,
  config: Config,
  description: Description | undefined,
  seconds: number,
): Promise<Check[]> {
  const { graph } = node;
  const { ros, limits, evidence } = config;
  const onRos = config.serial.arm.driver === undefined;
  const hear = (input: Input) => {
    const type = graph.publishers(input.topic).find(({ type }) => input.types.includes(type))?.type;
    return { input, heard: type === undefined ? undefined : hearStamps(node, type, input.topic) };
  };
  const joints = { part: "joints", key: "ros.joints.topic", topic: ros.joints.topic, types: [JOINT_STATE] };
  const own = onRos && checkTopic(graph, joints).ok ? hearJoints(node, joints.topic) : undefined;
  const others = own ? publishedTopics(graph, joints.types).filter((topic) => topic !== joints.topic) : [];
  const sources = new Map(others.map((topic) => [topic, hearJoints(node, topic)]));
  const wrench =
    ros.wrench.topic && hear({ part: "wrench", key: "ros.wrench.topic", topic: ros.wrench.topic, types: [WRENCH] });
  const cameras = Object.entries(config.cameras).flatMap(([name, { imageTopic, depthTopic, reliability }]) =>
    Object.entries({ imageTopic, depthTopic }).flatMap(([key, topic]) => {
      const part = `${key === "imageTopic" ? "camera" : "depth"}.${name}`;
      const input = topic && { part, key: `cameras.${name}.${key}`, topic, types: IMAGES };
      return input ? [{ ...hear(input), name, reliability }] : [];
    }),
  );
  const controller = config.task.shadow ? undefined : hearController(node, ros.arm);
  const awaited = [own, controller?.heard, wrench ? wrench.heard : undefined, ...cameras.map(({ heard }) => heard)];
  await listen(
    awaited.flatMap((heard) => heard ?? []),
    seconds,
    FIRST_MESSAGE_SECONDS,
  );
  // The cell subscribes to the pictures next.
  await leave(cameras.flatMap(({ heard }) => heard ?? []));

  const arm = own && description?.joints[0] ? arrivalsOf(own, description.joints[0].name) : [];
  const body = { hertz: JOINT_HERTZ, ageSeconds: limits.sampleAgeSeconds, ageKey: "limits.sampleAgeSeconds" };
  const sight = { hertz: CAMERA_HERTZ, ageSeconds: evidence.maxFrameAgeSeconds, ageKey: "evidence.maxFrameAgeSeconds" };
  const faster = "Raise its publisher's rate, or name the driver's own topic.";
  const lighter = "Raise its frame rate, lower its resolution, or use its compressed topic.";
  const jointChecks = (): Check[] =>
    inTurn(
      () => checkTopic(graph, joints),
      () => checkQuality(graph, joints, "ros.joints.reliability", ros.joints.reliability),
      () => (own?.arrivals.length && description ? checkNames(own, joints.topic, description) : undefined),
      () => (own?.arrivals.length && description ? checkSources(graph, own, joints.topic, description) : undefined),
      () => checkRate(joints, description ? arm : (own?.arrivals ?? []), { ...body, step: faster }),
      () => own && description && checkValues(own, description, ros.joints.effortIsTorque),
      () => own && description && checkFastest(joints.topic, sources.set(joints.topic, own), description),
    );
  const wrenchChecks = ({ input, heard }: ReturnType<typeof hear>): Check[] =>
    inTurn(
      () => checkTopic(graph, input),
      () => heard && checkRate(input, heard.arrivals, { ...body, step: faster }),
      () => heard && checkStamps(input, leadOver(arm, heard.arrivals), body.ageSeconds),
      () => heard && description && checkWrenchFrame(heard.frameId, config, description),
    );
  return [
    checkClock(node, config, arm),
    ...(onRos ? jointChecks() : []),
    ...(wrench ? wrenchChecks(wrench) : []),
    ...(controller ? [checkActive(controller)] : []),
    ...cameras.flatMap(({ input, heard, name, reliability }) =>
      inTurn(
        () => checkTopic(graph, input),
        () => checkQuality(graph, input, `cameras.${name}.reliability`, reliability),
        () => heard && checkRate(input, heard.arrivals, { ...sight, step: lighter }),
        () => heard && checkStamps(input, leadOver(arm, heard.arrivals), sight.ageSeconds),
      ),
    ),
  ];
}
