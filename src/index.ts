// The package's API. docs/api.md describes it, and nothing else in dist/ is promised.
export type { Opinion, Skill, SkillInput, Witness, WitnessLook } from "./app/additions.js";
export type { AgentAdditions } from "./app/open-agent.js";
export {
  type FindOptions,
  Pawl,
  type PawlOptions,
  type RunOptions,
  type RunResult,
  type WorkflowOptions,
} from "./app/pawl.js";
export type {
  ActionAdapter,
  AgentCell,
  AgentTurn,
  Backend,
  CommandLayout,
  Embodiment,
  Goal,
  MotionGenerator,
  Observation,
  ObservationAdapter,
  Question,
  Strategy,
  Travel,
} from "./core/agent.js";
export type { ChatReply, ChatRequest } from "./core/chat.js";
export type { Claim, Grant, Stance, Verdict } from "./core/claims.js";
export type { Effect, Subgoal } from "./core/effects.js";
export { Refusal } from "./core/errors.js";
export type { Fault } from "./core/faults.js";
export type { PlacedCamera as Camera, PlainFrame as Frame } from "./core/frames.js";
export type { Pose, Quaternion, Vec3 } from "./core/geometry.js";
export type { Chooser, Grounding, Located, Match, OrientedBox, Proposal } from "./core/grounding.js";
export type { Actions } from "./core/policy.js";
export type { Outcome, Progress } from "./core/progress.js";
export type { Body, ChunkRow } from "./core/reflex.js";
export type { BoxOptions, DepthView } from "./core/solids.js";
export type { Detection, DetectOptions, Detector, PixelBox, Segment, Segmenter } from "./core/vision.js";
export type { Strip, Subject } from "./evidence/look.js";
export type { Stages } from "./perception/finding/parts.js";
export { backProject, project, type View } from "./perception/view.js";
export type { Driver, DriverLink, Reading } from "./robot/driver/driver.js";
export type { Command } from "./robot/reflex/buffers.js";
export type { OutputSettings } from "./robot/reflex/settings.js";
export { serveScriptedModel } from "./sim/scripted-model/server.js";
export { embodimentOf } from "./skills/agent/embodiment.js";
export type { WorkflowResult } from "./task/graph/graph.js";
