import { boolean, choice, number, optional, text } from "../fields.js";

export const arm = {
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
};
