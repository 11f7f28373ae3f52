// Finds what commands the arm and the gripper, and what reports the robot's safety state.
import { posix } from "node:path";
import type { UrdfJoint } from "../../robot/description/urdf.js";
import type { Graph } from "../../robot/ros/node.js";
import { FINGER } from "./chain.js";
import { blank, type Draft, firstOf, noted } from "./draft.js";

const ARRAY = "std_msgs/msg/Float64MultiArray";
const POSE = "geometry_msgs/msg/PoseStamped";
/** Those that can carry their own stop come first. */
const OUTPUTS = [
  ["trajectory", "trajectory_msgs/msg/JointTrajectory", /\/joint_trajectory$/],
  ["position", ARRAY, /position.*\/commands$/],
  ["servoTwist", "geometry_msgs/msg/TwistStamped", /\/delta_twist_cmds$/],
  ["pose", POSE, /\/target_frame$/],
  ["crisp", POSE, /\/target_pose$/],
] as const;
const GRIPPER_ACTIONS = [
  ["parallelGripperCommand", "control_msgs/action/ParallelGripperCommand"],
  ["gripperCommand", "control_msgs/action/GripperCommand"],
] as const;

const named = (all: ReadonlyMap<string, readonly string[]>, type: string): string[] =>
  [...all].flatMap(([name, types]) => (types.includes(type) ? [name] : [])).sort();

const heardTopics = (graph: Graph, type: string): string[] =>
  named(graph.topics(), type).filter((topic) => graph.subscribers(topic).length > 0);

export function armOf(graph: Graph): Draft {
  for (const [output, type, pattern] of OUTPUTS) {
    const topics = heardTopics(graph, type).filter((topic) => pattern.test(topic) && !FINGER.test(topic));
    // A UR loads both, and the scaled one is the one that it activates.
    topics.sort((a, b) => Number(b.includes("scaled")) - Number(a.includes("scaled")));
    const controlledLink = output === "servoTwist" ? blank("the last link of Servo's move group.") : undefined;
    if (topics.length > 0) return { output, topic: firstOf(topics, "Its controller must be active."), controlledLink };
  }
  return { output: "trajectory", topic: blank("no controller was found. Start one; docs/arms.md lists them.") };
}

export interface Finger {
  readonly joint: UrdfJoint | undefined;
  readonly name: string | undefined;
  /** Undefined where it is on the arm's topic. */
  readonly stateTopic: string | undefined;
}

export function gripperOf(graph: Graph, { joint, name, stateTopic }: Finger): Draft {
  const actions = graph.actions();
  const [grasp] = named(actions, "franka_msgs/action/Grasp");
  if (grasp !== undefined) {
    return { driver: "franka", topic: posix.dirname(grasp), joint: name, stateTopic, maxEffort: noted(30, "Newtons.") };
  }
  // Which end is open is not in the URDF, and a wrong guess would let go of what it should grip.
  const range = joint?.limit ? ` It runs from ${joint.limit.lower} to ${joint.limit.upper}.` : "";
  const state = {
    joint: name,
    stateTopic,
    openPosition: blank(`the joint's value with the fingers open.${range}`),
    closedPosition: blank("its value with them closed on nothing."),
  };
  for (const [driver, type] of GRIPPER_ACTIONS) {
    const servers = named(actions, type);
    const maxEffort = blank("the cap on its force, in the controller's own units.");
    if (servers.length > 0) return { driver, topic: firstOf(servers), ...state, maxEffort };
  }
  const topics = heardTopics(graph, ARRAY).filter((topic) => FINGER.test(topic));
  const none = blank("no gripper was found. See docs/grippers.md, or docs/serial.md for one on a serial port.");
  return { driver: "topic", topic: topics.length > 0 ? firstOf(topics) : none, ...state };
}

export function safetyOf(graph: Graph): Draft | undefined {
  const topics = graph.topics();
  const [ur] = named(topics, "ur_dashboard_msgs/msg/SafetyMode");
  const [franka] = named(topics, "franka_msgs/msg/FrankaRobotState");
  const [recoveryAction] = named(graph.actions(), "franka_msgs/action/ErrorRecovery");
  const stops = named(topics, "std_msgs/msg/Bool").filter((topic) => /(^|[/_])(e_?stop|emergency)/i.test(topic));
  const safety = {
    ...(ur && { driver: "ur", node: posix.dirname(ur) }),
    ...(franka && { driver: "franka", node: posix.dirname(franka), recoveryAction }),
    ...(stops.length > 0 && {
      emergencyStopTopic: firstOf(stops),
      pressedValue: noted(true, "What it says while the button is pressed."),
    }),
  };
  return Object.keys(safety).length > 0 ? safety : undefined;
}
