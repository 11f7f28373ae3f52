import { choice, integer, type Values } from "./fields.js";
import { agent } from "./sections/agent.js";
import { audit } from "./sections/audit.js";
import { cameras } from "./sections/cameras.js";
import { choiceSection } from "./sections/choice.js";
import { consoleSection } from "./sections/console.js";
import { embedded } from "./sections/embedded.js";
import { head } from "./sections/head.js";
import { journal } from "./sections/journal.js";
import { models } from "./sections/models.js";
import { perceptionSection } from "./sections/perception.js";
import { planner } from "./sections/planner.js";
import { policy } from "./sections/policy.js";
import { recording } from "./sections/recording.js";
import { gripper, limits, robot, triggers, workspace } from "./sections/reflex.js";
import { ros } from "./sections/ros.js";
import { schedule } from "./sections/schedule.js";
import { serial } from "./sections/serial.js";
import { serving } from "./sections/serving.js";
import { steeringSection } from "./sections/steering.js";
import { evidence, recovery, task } from "./sections/supervision.js";
import { objects, places } from "./sections/things.js";
import { verifier } from "./sections/verifier.js";
import { visionSection } from "./sections/vision.js";
import { workflowSection } from "./sections/workflow.js";

export const schema = {
  version: integer({ doc: "The version of the cell file's format.", default: 1, min: 1, max: 1 }),
  cell: {
    kind: choice({
      doc: "Where the robot is: behind ROS 2, in the built-in simulator, or behind a [driver](api.md) of your own.",
      of: ["ros", "embedded", "driver"],
    }),
  },
  robot,
  limits,
  workspace,
  gripper,
  triggers,
  policy,
  schedule,
  serving,
  models,
  planner,
  verifier,
  head,
  vision: visionSection,
  perception: perceptionSection,
  choice: choiceSection,
  steering: steeringSection,
  agent,
  workflow: workflowSection,
  ros,
  serial,
  cameras,
  objects,
  places,
  task,
  evidence,
  recovery,
  recording,
  audit,
  embedded,
  console: consoleSection,
  journal,
  log: {
    level: choice({
      doc: "JSON lines on standard error; `info` adds each trigger, verdict and fault.",
      of: ["silent", "error", "warn", "info"],
      default: "warn",
    }),
  },
};

export type Config = Values<typeof schema>;
