import { GOAL_SECONDS, GRIPPER_DRIVERS } from "../../../robot/grippers/settings.js";
import { choice, integer, number, optional, text } from "../fields.js";

const jointValue = { min: -1000, max: 1000 };

export const gripper = {
  driver: choice({
    doc: "How the gripper is commanded: a position topic, one of three kinds of action, or with the arm's joints.",
    of: GRIPPER_DRIVERS,
    default: "topic",
  }),
  topic: optional(
    text({ doc: "The Float64MultiArray topic of a position controller with one joint; the action; or Franka's node." }),
  ),
  openPosition: optional(number({ doc: "That joint's value with the fingers fully open.", ...jointValue })),
  closedPosition: optional(number({ doc: "Its value with them closed on nothing.", ...jointValue })),
  joint: optional(text({ doc: "Its name in JointState. Without it, Pawl cannot feel the grip." })),
  stateTopic: optional(text({ doc: "The JointState topic that carries it, if that is not the arm's." })),
  maxEffort: optional(
    number({
      doc: "The force in an action's goal, in its server's units. The joint's effort is read as a share of it.",
      min: 0.001,
      max: 1000,
    }),
  ),
  squeezeMetres: optional(
    number({
      doc: "For `topic` and `armJoint`: how far inside the measured gap a goal may be, which caps the force.",
      min: 0.002,
      max: 0.1,
    }),
  ),
  speedMetresPerS: number({ doc: "How fast Franka's fingers move.", default: 0.1, min: 0.005, max: 0.2 }),
  timeoutSeconds: optional(
    number({
      doc: `How long a goal may take, with its retries. Without it, ${GOAL_SECONDS}; the \`topic\` driver then has no limit.`,
      min: 0.5,
      max: 60,
    }),
  ),
  retries: integer({ doc: "How often an action's goal that failed is sent again.", default: 2, min: 0, max: 10 }),
};
