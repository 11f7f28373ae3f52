import * as v from "valibot";
import { unbound } from "../../../core/names.js";
import type { Turn, TurnQuestion, Turns } from "../../../core/turns.js";
import { badInput, define } from "./define.js";
import type { ToolParts } from "./parts.js";
import { cameraLacking, cameraOf } from "./sensing.js";
import { armId, flag, name, number, relation, text, textOrNone, whole } from "./values.js";
import { askYesOrNo, vlmLacking } from "./vlm.js";

const MAX_WINDOWS = 100_000;
const DEFAULT_WINDOWS = 20;
const MAX_ROWS = 128;
const MAX_SETTLE_STEPS = 6000;

/** What a prompt's placeholders stand for. */
type Aim = Readonly<Record<"object" | "target" | "relation", string | undefined>>;

export function filled(prompt: string, aim: Aim, input: string): string {
  return prompt.replace(/\{(object|target|relation)\}/g, (_, key: keyof Aim) => {
    const value = key === "relation" ? (aim.relation ?? "in") : aim[key];
    if (value === undefined) throw badInput(`The input ${input} holds {${key}}, so the input ${key} is needed too.`);
    // The number that tells twins apart means nothing to a policy.
    return unbound(value);
  });
}

function questionOf(parts: ToolParts, prompt: string, camera: string | number, everyWindows: number): TurnQuestion {
  return {
    everyWindows,
    async ask(signal) {
      const { frame } = await parts.eyes.look(cameraOf(parts, camera), signal);
      return (await askYesOrNo(parts, prompt, [frame], signal)).answer === "yes";
    },
  };
}

/** `<policy>.run`. */
export const TURN = define({
  moves: true,
  inputs: {
    prompt: text,
    // The policy gets the cell's newest frames, whatever this is.
    observation_stream: v.optional(v.unknown()),
    max_windows: v.optional(whole(1, MAX_WINDOWS)),
    max_seconds: v.optional(number(0.1, 3600, " s")),
    replan_every: v.optional(whole(1, MAX_ROWS)),
    settle_steps: v.optional(whole(0, MAX_SETTLE_STEPS), 10),
    gripper_cycle_termination: flag,
    grasp_termination: flag,
    grasp_lift: v.optional(number(0, 0.5, " m"), 0.03),
    termination_prompt: textOrNone,
    term_period: v.optional(whole(1, MAX_WINDOWS), 2),
    vlm_camera: v.optional(v.union([whole(0, 63), name], "a camera's name, or its number from 0"), 0),
    arm_id: armId,
    object: v.optional(name),
    target: v.optional(name),
    relation: v.optional(relation),
  },
  lacks(parts, { termination_prompt, vlm_camera = 0 }) {
    if (parts.turns === undefined) return "The cell runs no policy. Use --skill policy, without --shadow.";
    if (termination_prompt === undefined) return undefined;
    const lack = vlmLacking(parts, true);
    return lack ? `termination_prompt needs a VLM. ${lack}` : cameraLacking(parts, vlm_camera, "vlm_camera");
  },
  run(parts, inputs, call) {
    const { gate, turns } = parts;
    const aim = { object: inputs.object, target: inputs.target, relation: inputs.relation };
    const prompt = filled(inputs.prompt, aim, "prompt");
    const asked = inputs.termination_prompt && filled(inputs.termination_prompt, aim, "termination_prompt");
    const turn: Omit<Turn, "mayHold"> = {
      prompt,
      maxWindows: inputs.max_windows ?? (inputs.max_seconds ? MAX_WINDOWS : DEFAULT_WINDOWS),
      maxSeconds: inputs.max_seconds,
      replanEvery: inputs.replan_every,
      settleSteps: inputs.settle_steps,
      endsOnCycle: inputs.gripper_cycle_termination,
      graspLiftMetres: inputs.grasp_termination ? inputs.grasp_lift : undefined,
      question: asked ? questionOf(parts, asked, inputs.vlm_camera, inputs.term_period) : undefined,
    };
    return gate.drive({ kind: "turn", object: aim.object }, call, async (order) => {
      const { status, windows, steps } = await (turns as Turns).take({ ...turn, mayHold: gate.mayHold() }, order);
      if (status === "max_windows") gate.ranOut?.();
      return { status, num_windows: windows, num_steps: steps };
    });
  },
});
