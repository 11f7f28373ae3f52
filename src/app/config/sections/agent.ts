import { AGENT_MODES, MODALITIES } from "../../../core/agent.js";
import { EMBODIMENTS } from "../../../skills/agent/layout.js";
import { boolean, choice, integer, number, optional, texts } from "../fields.js";

export const agent = {
  embodiment: choice({
    doc: "How the [agent](agents.md) writes a command: for the point between the fingertips, or as Isaac Lab Arena's DROID.",
    of: EMBODIMENTS,
    default: "cell",
  }),
  space: choice({ doc: "Whether a command is a pose or the joints.", of: ["pose", "joints"], default: "pose" }),
  modality: choice({ doc: "Pictures, the robot's state, or both.", of: MODALITIES, default: "image_state" }),
  cameras: optional(texts({ doc: "Those that are shown and watched for a change. Without it, all." })),
  imagePixels: integer({ doc: "The longer side of each picture.", default: 384, min: 64, max: 2048 }),
  marks: boolean({ doc: "Adds the places, and the located objects with lettered marks.", default: true }),
  chunkSize: integer({ doc: "The most commands in a reply of `agent-chunk`.", default: 15, min: 1, max: 64 }),
  maxAttempts: integer({ doc: "Requests for one usable reply, corrections included.", default: 3, min: 1, max: 10 }),
  maxStale: integer({
    doc: "How often in a row the model is asked again because the scene has changed.",
    default: 3,
    min: 0,
    max: 100,
  }),
  changedShare: number({
    doc: "The share of a picture that must differ for the scene to have changed; 1 heeds only the arm and the gate.",
    default: 0.002,
    min: 0,
    max: 1,
  }),
  maxRequests: integer({ doc: "One task's budget of requests.", default: 100, min: 1, max: 100_000 }),
  maxTokens: integer({ doc: "One task's budget of tokens, in and out.", default: 300_000, min: 1, max: 1e9 }),
  maxConcurrentRequests: integer({
    doc: "The most requests of agents at once, over all the cells of a bench or of a program.",
    default: 8,
    min: 1,
    max: 256,
  }),
  trySeconds: number({
    doc: "The agent's time for one try at a subgoal, in place of `recovery.attemptSeconds`.",
    default: 180,
    min: 0.5,
    max: 3600,
  }),
  goalSeconds: number({ doc: "A goal that takes longer ends in `timeout`.", default: 30, min: 0.1, max: 600 }),
  settleSeconds: number({
    doc: "The pause before each observation, in which the gate rules on the last move.",
    default: 0.4,
    min: 0.02,
    max: 5,
  }),
  reachedMetres: number({ doc: "A hand this near to its goal has reached it.", default: 0.01, min: 0.001, max: 0.1 }),
  reachedRadians: number({ doc: "The same, for its rotation.", default: 0.1, min: 0.01, max: 1 }),
  releaseMetres: number({
    doc: "The highest above the table that the agent may open fingers which may hold something.",
    default: 0.3,
    min: 0,
    max: 10,
  }),
  recoveryMode: choice({ doc: "The strategy for `recovery.agentTries`.", of: AGENT_MODES, default: "goal" }),
};
