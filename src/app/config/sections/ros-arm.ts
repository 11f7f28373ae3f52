import { OUTPUT_NAMES } from "../../../robot/ros/outputs/settings.js";
import { boolean, choice, number, optional, text } from "../fields.js";

export const arm = {
  output: choice({
    doc: "The kind of controller: joint trajectory, forward position, MoveIt Servo, FZI's Cartesian or CRISP.",
    of: OUTPUT_NAMES,
    default: "trajectory",
  }),
  topic: optional(text({ doc: "The controller's command topic." })),
  node: optional(text({ doc: "The controller's or Servo's node. Without it, the topic's parent." })),
  controlledLink: optional(
    text({ doc: "The URDF link that a Cartesian controller moves. Servo needs it; the others are asked." }),
  ),
  allowOtherPublishers: boolean({
    doc: "Run although another node, such as an idle teleoperator, publishes there. Pawl's stop does not bind it.",
    default: false,
  }),
  rateHz: optional(
    number({
      doc: "The most commands in a second. Without it, 100 for Servo, 200 for CRISP, and otherwise one for each sample.",
      min: 20,
      max: 1000,
    }),
  ),
  bufferSeconds: number({
    doc: "How late a trajectory may arrive without a jolt. All motion, braking included, comes this much later.",
    default: 0.02,
    min: 0,
    max: 0.06,
  }),
  followingRadians: number({
    doc: "How far a joint may trail a trajectory or a position.",
    default: 0.15,
    min: 0.005,
    max: 1,
  }),
  followingMetres: optional(
    number({
      doc: "How far the tool may trail a Cartesian command. Without it, 0.06 for Servo, 0.08 for FZI and 0.1 for CRISP.",
      min: 0.002,
      max: 0.5,
    }),
  ),
  positionLeadRadians: number({
    doc: "How far ahead of a joint its position command may be, and so how far it runs on if Pawl dies.",
    default: 0.1,
    min: 0.005,
    max: 1,
  }),
  positionSpeedScale: number({
    doc: "Multiplies the speed limits of the position output.",
    default: 0.5,
    min: 0.01,
    max: 1,
  }),
  poseLeadMetres: number({
    doc: "How far ahead of the tool a Cartesian command may be, and so how far the arm runs on if Pawl dies.",
    default: 0.04,
    min: 0.001,
    max: 0.2,
  }),
  poseSpeedScale: number({
    doc: "Multiplies the speed limits of the four Cartesian outputs.",
    default: 0.5,
    min: 0.01,
    max: 1,
  }),
};
