import { number, optional, text } from "../fields.js";

const jointValue = { min: -1000, max: 1000 };

export const gripper = {
  topic: optional(text({ doc: "The Float64MultiArray topic of a position controller with one joint." })),
  openPosition: optional(number({ doc: "That joint's value with the fingers fully open.", ...jointValue })),
  closedPosition: optional(number({ doc: "Its value with them closed on nothing.", ...jointValue })),
  joint: optional(text({ doc: "Its name in JointState. Without it, Pawl cannot feel the grip." })),
  stateTopic: optional(text({ doc: "The JointState topic that carries it, if that is not the arm's." })),
};
