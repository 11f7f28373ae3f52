import { SKILL_NAMES } from "../../../core/skills.js";
import { boolean, choice, integer, number } from "../fields.js";

export const task = {
  skill: choice({
    doc: "What moves the arm: the policy, the policy once the hand is [steered](steering.md) to the thing, geometry alone, or a language model as the [agent](agents.md).",
    of: SKILL_NAMES,
    default: "policy",
  }),
  maxSeconds: number({
    doc: "The task's budget, in the cell's time. With an agent the default is 600.",
    default: 120,
    min: 0.1,
    max: 86_400,
  }),
  checkEmptyHand: boolean({
    doc: "Asks a person, before anything moves, if the fingers may already hold something.",
    default: true,
  }),
  allowUnverified: boolean({
    doc: "Runs a task that no witness can judge under the guard alone; it then ends `unverified`.",
    default: false,
  }),
  shadow: boolean({ doc: "Only watches and judges, while something else drives the arm: `--shadow`.", default: false }),
};

export const recovery = {
  intervene: choice({
    doc: "On a failed verdict: climb the ladder, end the task, or only guard and score.",
    of: ["recover", "stop", "never"],
    default: "recover",
  }),
  retries: integer({ doc: "How often Pawl starts one pick and its placement again.", default: 3, min: 0, max: 100 }),
  agentTries: integer({
    doc: "Further tries that the [agent](agents.md#as-a-recovery-step) gets once those are spent.",
    default: 0,
    min: 0,
    max: 100,
  }),
  ownTries: integer({ doc: "How often the policy may regrasp before Pawl steps in.", default: 3, min: 0, max: 100 }),
  pauseSeconds: number({
    doc: "How long the policy may stand still while no verdict is against it.",
    default: 5,
    min: 0.1,
    max: 600,
  }),
  attemptSeconds: number({ doc: "The policy's time for one try at a subgoal.", default: 30, min: 0.5, max: 3600 }),
  wrongObjectSeconds: number({
    doc: "How long the policy may carry a wrong object before Pawl puts it back.",
    default: 0.5,
    min: 0,
    max: 60,
  }),
  faultRetries: integer({ doc: "How many faults of the policy in a row are retried.", default: 2, min: 0, max: 100 }),
  patienceSeconds: number({
    doc: "How long to wait for a camera that is out or blocked.",
    default: 6,
    min: 0.5,
    max: 600,
  }),
  autoResumes: integer({
    doc: "How often in one task the arm may go on by itself once a lost camera or policy server is back.",
    default: 0,
    min: 0,
    max: 20,
  }),
  autoResumeSeconds: number({ doc: "How long it waits for that, each time.", default: 30, min: 1, max: 600 }),
  clearMetres: number({ doc: "How far Pawl lifts the hand to be clear of things.", default: 0.1, min: 0.02, max: 0.5 }),
  putBackMetres: number({
    doc: "The highest grasp above the table at which Pawl puts a thing back; a higher one may have been in mid-air.",
    default: 0.12,
    min: 0,
    max: 2,
  }),
  speedShare: number({
    doc: "The mean speed of Pawl's own moves, as a share of the limits.",
    default: 0.35,
    min: 0.02,
    max: 0.6,
  }),
};

export const evidence = {
  maxFrameAgeSeconds: number({ doc: "An older frame is stale.", default: 0.5, min: 0.02, max: 2 }),
  minBrightness: number({ doc: "A darker frame, from 0 to 1, is black.", default: 0.04, min: 0, max: 1 }),
  minTexturedShare: number({
    doc: "A frame with detail in less of its area is blocked.",
    default: 0.15,
    min: 0,
    max: 1,
  }),
  liftMetres: number({ doc: "The hand's travel over which a grasp is judged.", default: 0.03, min: 0.005, max: 0.3 }),
  minTrackedPoints: integer({ doc: "The fewest points that make a claim.", default: 3, min: 1, max: 40 }),
  confirmShare: number({
    doc: "The share of points that must go with the hand to support.",
    default: 0.6,
    min: 0.5,
    max: 1,
  }),
  refuteShare: number({ doc: "The share that must stay behind to refute.", default: 0.7, min: 0.5, max: 1 }),
  minWeightNewtons: number({
    doc: "The lightest thing that the weight witness speaks for.",
    default: 3,
    min: 0.1,
    max: 500,
  }),
  withdrawMetres: number({
    doc: "The hand's travel from a release before it is judged.",
    default: 0.05,
    min: 0.01,
    max: 0.5,
  }),
  restSeconds: number({ doc: "The time over which a placed thing must rest.", default: 0.18, min: 0.05, max: 3 }),
  restMetres: number({ doc: "The most that it may seem to move in that time.", default: 0.006, min: 0.001, max: 0.05 }),
  strayMetres: number({
    doc: "What lies further from where the fingers let go is taken for a lookalike.",
    default: 0.15,
    min: 0.01,
    max: 2,
  }),
  marginMetres: number({
    doc: "Nearer than this to a place's edge, geometry cannot tell.",
    default: 0.004,
    min: 0,
    max: 0.05,
  }),
  nearMetres: number({
    doc: "A thing is at an object within this gap, and back where it was within this distance.",
    default: 0.03,
    min: 0.005,
    max: 0.5,
  }),
  viewpointDegrees: number({
    doc: "Whose left a task means: the way they face, from the base's x axis. 0 is the robot's own, 180 faces it.",
    default: 0,
    min: -360,
    max: 360,
  }),
  besideMetres: number({
    doc: 'The widest gap at which a thing is "next to" another.',
    default: 0.1,
    min: 0.01,
    max: 1,
  }),
  tieMetres: number({
    doc: 'A name such as "the left cube" is ambiguous if a second thing fits it to within this.',
    default: 0.015,
    min: 0,
    max: 0.2,
  }),
  openShare: number({ doc: "The share of its travel from which a drawer is open.", default: 0.7, min: 0.1, max: 0.95 }),
  closedMetres: number({ doc: "How far out a closed drawer may seem.", default: 0.01, min: 0.002, max: 0.1 }),
};
