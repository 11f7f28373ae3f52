import { boolean, choice, number, optional, quaternion, table, text, vector } from "../fields.js";

const RELIABILITIES = ["reliable", "bestEffort"] as const;
const jointValue = { min: -1000, max: 1000 };

export const ros = {
  nodeName: text({ doc: "The node's name.", default: "pawl" }),
  useSimTime: boolean({ doc: "Follow /clock. `--ros-args -p use_sim_time:=true` does the same.", default: false }),
  startTimeoutSeconds: number({
    doc: "How long to wait for every topic at the start.",
    default: 10,
    min: 0.1,
    max: 600,
  }),
  clockTimeoutSeconds: number({
    doc: "How long /clock may stand still, by the wall's clock, before the run is stopped.",
    default: 5,
    min: 0.1,
    max: 3600,
  }),
  joints: {
    topic: text({ doc: "The arm's JointState, at the driver's own rate.", default: "/joint_states" }),
    reliability: choice({ doc: "Best effort matches any publisher.", of: RELIABILITIES, default: "bestEffort" }),
    effortIsTorque: boolean({
      doc: "Whether `effort` is joint torque in newton metres, gravity included. Some arms report motor current.",
      default: false,
    }),
  },
  wrench: {
    topic: optional(text({ doc: "The WrenchStamped of the force on the tool." })),
    frame: optional(choice({ doc: "Whose axes its force is along.", of: ["base", "tool"] })),
    reversed: boolean({ doc: "It reports the force that the tool applies, not the force on it.", default: false }),
  },
  arm: {
    output: choice({
      doc: "JointTrajectory for a trajectory controller, or PoseStamped for a Cartesian one.",
      of: ["trajectory", "pose"],
      default: "trajectory",
    }),
    topic: optional(text({ doc: "The controller's command topic." })),
    allowOtherPublishers: boolean({
      doc: "Run although another node, such as an idle teleoperator, publishes there. Pawl's stop does not bind it.",
      default: false,
    }),
    followingRadians: number({ doc: "How far a joint may trail a trajectory.", default: 0.15, min: 0.005, max: 1 }),
    followingMetres: number({ doc: "How far the tool may trail a pose.", default: 0.08, min: 0.002, max: 0.5 }),
    poseLeadMetres: number({
      doc: "How far ahead of the tool a pose may be, and so how far the arm runs on if Pawl dies.",
      default: 0.04,
      min: 0.001,
      max: 0.2,
    }),
    poseSpeedScale: number({ doc: "Multiplies the speed limits of a pose output.", default: 0.5, min: 0.01, max: 1 }),
  },
  gripper: {
    topic: optional(text({ doc: "The Float64MultiArray topic of a position controller with one joint." })),
    openPosition: optional(number({ doc: "That joint's value with the fingers fully open.", ...jointValue })),
    closedPosition: optional(number({ doc: "Its value with them closed on nothing.", ...jointValue })),
    joint: optional(text({ doc: "Its name in JointState. Without it, Pawl cannot feel the grip." })),
    stateTopic: optional(text({ doc: "The JointState topic that carries it, if that is not the arm's." })),
  },
};

export const cameras = table("A ROS cell's cameras, by the name that the policy's preset uses.", {
  mount: choice({ doc: "Fixed in the cell, or carried by the hand.", of: ["scene", "wrist"] }),
  positionMetres: vector({
    doc: "The optical centre: in the base frame, or for a wrist camera in the tool's.",
    min: -10,
    max: 10,
  }),
  rotation: quaternion({ doc: "The optical frame (x right, y down, z forward), in that same frame." }),
  noiseFree: boolean({ doc: "A renderer with no noise, whose repeated picture does not mean frozen.", default: false }),
  imageTopic: text({ doc: "Its rectified Image: rgb8, bgr8, rgba8, bgra8 or mono8." }),
  infoTopic: optional(text({ doc: "Its CameraInfo. Without it, no witness can use this camera's geometry." })),
  depthTopic: optional(text({ doc: "A depth Image aligned with the colour and stamped alike: 16UC1 or 32FC1." })),
  reliability: choice({
    doc: "Best effort can lose most large frames, but a best-effort camera matches nothing else.",
    of: RELIABILITIES,
    default: "reliable",
  }),
});
