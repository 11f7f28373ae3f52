import { STEADY_SECONDS } from "../../../robot/grippers/settings.js";
import { JAWS } from "../../../robot/reflex/settings.js";
import { boolean, choice, number, optional, path, table, text, vector } from "../fields.js";

export const robot = {
  urdf: optional(path({ doc: "The arm's URDF, with any xacro expanded. The embedded cell brings its own." })),
  rootLink: optional(text({ doc: "The link whose frame is the base frame. Without it, the URDF's own root." })),
  tipLink: optional(text({ doc: "The link that ends the arm: the hand or its flange, not a finger." })),
  toolOffsetMetres: vector({
    doc: "The point between the fingertips, in the tip link's frame.",
    default: [0, 0, 0],
    min: -1,
    max: 1,
  }),
  toolRollPitchYawRadians: vector({
    doc: "Turns the tip link's frame so that z points out of the hand.",
    default: [0, 0, 0],
    min: -6.3,
    max: 6.3,
  }),
  freeHandNewtons: number({
    doc: "The force that is read along the base's z with a free, empty hand: minus its weight, unless the driver removes that.",
    default: 0,
    min: -500,
    max: 500,
  }),
  toolRadiusMetres: number({ doc: "The room that the guard keeps around that point.", default: 0, min: 0, max: 0.3 }),
  handRadiusMetres: number({ doc: "The room that it keeps around the hand.", default: 0.04, min: 0, max: 0.3 }),
  handSetBackMetres: number({ doc: "How far behind the fingertips the hand is.", default: 0.07, min: 0, max: 0.5 }),
  wristLink: optional(text({ doc: "The link at the wrist. Without it, the last joint but one; of four, the last." })),
  wristRadiusMetres: number({ doc: "The room kept around the wrist.", default: 0.06, min: 0, max: 0.3 }),
  elbowLink: optional(
    text({ doc: "The link at the elbow. Without it, the fourth joint of seven, or else the third." }),
  ),
  elbowRadiusMetres: number({ doc: "The room kept around the elbow.", default: 0.07, min: 0, max: 0.3 }),
};

export const limits = {
  speedScale: number({
    doc: "Multiplies the joint and tool speed limits. On a real cell the default is 0.25.",
    default: 1,
    min: 0.01,
    max: 1,
  }),
  jointVelocityRadPerS: number({
    doc: "Each joint's speed limit, unless the URDF's is lower.",
    default: 2,
    min: 0.01,
    max: 10,
  }),
  jointAccelerationRadPerS2: number({ doc: "Each joint's acceleration limit.", default: 7.5, min: 0.5, max: 100 }),
  jointJerkRadPerS3: number({ doc: "Each joint's jerk limit.", default: 1000, min: 10, max: 10000 }),
  toolSpeedMetresPerS: number({
    doc: "The speed limit of the tool, the hand, the wrist and the elbow.",
    default: 0.6,
    min: 0.01,
    max: 3,
  }),
  forceNewtons: optional(
    number({ doc: "The outside force on the tool that stops the arm. Needs a wrench or effort.", min: 1, max: 1000 }),
  ),
  targetStepRadians: number({
    doc: "How far a row may be from the arm, or from the row before, beyond what full speed covers in time.",
    default: 0.5,
    min: 0.01,
    max: 3.2,
  }),
  targetStepMetres: number({
    doc: "The same, for the position in a Cartesian row.",
    default: 0.15,
    min: 0.005,
    max: 2,
  }),
  chunkAgeSeconds: number({ doc: "The oldest that a chunk's observation may be.", default: 1.5, min: 0.02, max: 30 }),
  sampleAgeSeconds: number({ doc: "The oldest that the last joint sample may be.", default: 0.25, min: 0.005, max: 2 }),
  sampleJumpRadians: number({
    doc: "How far a joint sample may be from the last, beyond what the joint can travel.",
    default: 0.1,
    min: 0.005,
    max: 1,
  }),
  leaseSeconds: number({ doc: "How long queued motion runs without a renewal.", default: 0.5, min: 0.02, max: 5 }),
  clampingSeconds: number({
    doc: "How long targets may stay far beyond what the guard allows.",
    default: 4,
    min: 0.1,
    max: 60,
  }),
};

const corner = { min: -10, max: 10 };

export const workspace = {
  minMetres: vector({
    doc: "The low corner of the box that holds the hand, what it carries, the wrist and the elbow.",
    default: [-1, -1, -0.5],
    ...corner,
  }),
  maxMetres: vector({ doc: "Its high corner.", default: [1, 1, 1.4], ...corner }),
  tableHeightMetres: number({ doc: "The table's top, along the base's z.", default: 0, ...corner }),
  keepOut: table("Boxes that those parts stay out of, by name; at most 16.", {
    minMetres: vector({ doc: "The box's low corner.", ...corner }),
    maxMetres: vector({ doc: "Its high corner.", ...corner }),
  }),
};

export const gripper = {
  maxOpeningMetres: number({
    doc: "The gap between open fingers. A command below half of it counts as closing.",
    default: 0.08,
    min: 0.005,
    max: 0.5,
  }),
  emptyBelowMetres: number({ doc: "A smaller gap means closed on nothing.", default: 0.004, min: 0.0005, max: 0.1 }),
  startDelaySeconds: number({ doc: "The longest that the fingers take to start.", default: 0.3, min: 0, max: 3 }),
  stillSeconds: number({ doc: "How long they must not move to count as still.", default: 0.15, min: 0.02, max: 2 }),
  travelSeconds: number({
    doc: "How long they take to open or close; used only without an opening signal.",
    default: 1,
    min: 0.05,
    max: 10,
  }),
  jaw: choice({
    doc: "How the gap follows the motor: in proportion, as one jaw on a hinge, or through the 2F-85's links.",
    of: JAWS,
    default: "linear",
  }),
  swingRadians: number({ doc: "How far a hinged jaw turns; an SO-101's by default.", default: 1.92, min: 0.1, max: 3 }),
  steadySeconds: optional(
    number({
      doc: `In a ROS cell, how long an opening that turns back must last to be sent. Without it, ${STEADY_SECONDS}; 0 for a position topic.`,
      min: 0,
      max: 2,
    }),
  ),
  holdingEffort: optional(
    number({ doc: "The share of its allowed effort from which a shut gripper may hold something.", min: 0.01, max: 1 }),
  ),
  detects: boolean({ doc: "Whether to heed the gripper's own word that something stops it.", default: true }),
};

export const triggers = {
  contactNewtons: number({ doc: "The force on the tool that fires `contact`.", default: 12, min: 0.5, max: 500 }),
  torqueSpikeNewtonMetres: number({
    doc: "The sudden joint torque above gravity that fires `torqueSpike`.",
    default: 8,
    min: 0.01,
    max: 500,
  }),
  payloadNewtons: number({
    doc: "The least weight whose loss fires `slip`; used only without an opening signal.",
    default: 1.5,
    min: 0.05,
    max: 500,
  }),
  noProgressSeconds: number({ doc: "The stillness that fires `noProgress`.", default: 1.5, min: 0.1, max: 60 }),
  noProgressMetres: number({ doc: "Less tool motion than this is stillness.", default: 0.005, min: 0.0005, max: 0.1 }),
};
