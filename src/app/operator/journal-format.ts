import { EFFECT_KINDS, type Subgoal } from "../../core/effects.js";
import { FAULT_CODES, type Fault } from "../../core/faults.js";
import type { Pose } from "../../core/geometry.js";
import { MAX_SUBGOALS } from "../../core/reflex.js";
import type { Inputs, WorkflowOrder } from "../../core/workflow.js";
import type { Bookmark } from "../../task/bookmark.js";
import type { KeptGrip } from "../../task/former-grip.js";
import {
  boolean,
  choice,
  integer,
  isMap,
  Leaf,
  list,
  number,
  optional,
  quaternion,
  text,
  vector,
} from "../config/fields.js";
import { formatProblem } from "../config/load.js";
import { type Problem, readSection } from "../config/read-section.js";

const JOURNAL_VERSION = 2;
/** Version 1 differs only in that its task has no subgoals. */
const VERSIONS: readonly unknown[] = [1, JOURNAL_VERSION];
const MAX_MESSAGE_LENGTH = 2000;

export interface KeptTask {
  readonly instruction: string;
  /** Absent for a task from version 1, which the grammar plans again. */
  readonly subgoals?: readonly Subgoal[] | undefined;
  readonly workflow?: WorkflowOrder | undefined;
  readonly bookmark: Bookmark;
}

/** What a restart needs to know. */
export interface Entry {
  readonly stop?: Fault | undefined;
  /** It outlives its task. */
  readonly grip?: KeptGrip | undefined;
  /** The recording that is being written. */
  readonly recording?: string | undefined;
  readonly task?: KeptTask | undefined;
}

const index = integer({ doc: "A subgoal, from 0.", min: 0, max: MAX_SUBGOALS });
const POSE = {
  position: vector({ doc: "The tool, in metres.", min: -100, max: 100 }),
  rotation: quaternion({ doc: "The tool's turn." }),
};
const STOP = { code: choice({ doc: "The fault.", of: FAULT_CODES }), message: text({ doc: "Its words." }) };
const GRIP = { openingMetres: optional(number({ doc: "Where the fingers stopped.", min: -1, max: 1 })) };
/** A subgoal's text may be a little longer than the longest instruction. */
const words = new Leaf<string>({
  doc: "As planned.",
  expects: "text",
  accepts: (v) => typeof v === "string" && v !== "",
});
const PLAN = {
  subgoals: list("The plan as it stands.", {
    text: words,
    effect: { kind: choice({ doc: "What must be so.", of: EFFECT_KINDS }), subject: words, target: optional(words) },
  }),
};
const WORKFLOW = {
  file: words,
  inputs: optional(new Leaf<Inputs>({ doc: "As they were given.", expects: "a map", accepts: isMap })),
  instruction: optional(words),
  until: optional(words),
};
const TASK = {
  instruction: text({ doc: "As it was given." }),
  pointer: index,
  begun: boolean({ doc: "The arm had reached the start pose." }),
  fingersClosed: boolean({ doc: "They were told to close." }),
  gripMetres: optional(number({ doc: "Where they stopped.", min: -1, max: 1 })),
  placements: list("Those earned.", { subgoal: index, tool: POSE }),
  retries: list("Those spent.", { subgoal: index, spent: integer({ doc: "How many.", min: 0, max: 1000 }) }),
};

export function formatEntry(cell: string, { stop, grip, recording, task }: Entry): string {
  const entry = {
    version: JOURNAL_VERSION,
    cell,
    stop: stop && { code: stop.code, message: stop.message.slice(0, MAX_MESSAGE_LENGTH) },
    grip,
    recording,
    task: task && { instruction: task.instruction, subgoals: task.subgoals, workflow: task.workflow, ...task.bookmark },
  };
  return `${JSON.stringify(entry)}\n`;
}

/** A journal that is sound, but says nothing of this cell. */
export class ForeignJournal extends Error {}

/** Throws an error whose message completes "The journal …". */
export function parseEntry(cell: string, content: string): Entry {
  const stated = parseJson(content);
  if (!isMap(stated) || !Number.isInteger(stated.version)) throw new Error("is damaged: it has no version");
  if (!VERSIONS.includes(stated.version)) {
    throw new Error(`has version ${stated.version}, and this Pawl reads versions ${VERSIONS.join(" and ")}`);
  }
  if (stated.cell !== cell) throw new ForeignJournal(`is another cell's (${String(stated.cell).slice(0, 200)})`);

  const problems: Problem[] = [];
  const pose = (value: unknown, where: string): Pose | undefined =>
    value == null ? undefined : readSection(POSE, value, where, problems);
  const readPlan = (subgoals: unknown): Subgoal[] =>
    readSection(PLAN, { subgoals }, "task", problems).subgoals.map(({ text, effect: { target, ...effect } }) => ({
      text,
      effect: { ...effect, ...(target !== undefined && { target }) },
    }));
  const readTask = (value: unknown): KeptTask => {
    const { graspedAt, letGoAt, subgoals, workflow, ...rest } = isMap(value) ? value : {};
    const { instruction, ...bookmark } = readSection(TASK, rest, "task", problems);
    const poses = { graspedAt: pose(graspedAt, "task.graspedAt"), letGoAt: pose(letGoAt, "task.letGoAt") };
    return {
      instruction,
      ...(subgoals != null && { subgoals: readPlan(subgoals) }),
      ...(workflow != null && { workflow: readSection(WORKFLOW, workflow, "task.workflow", problems) }),
      bookmark: { ...bookmark, ...poses },
    };
  };
  const entry: Entry = {
    stop: stated.stop == null ? undefined : { ...readSection(STOP, stated.stop, "stop", problems), response: "stop" },
    grip: stated.grip == null ? undefined : readSection(GRIP, stated.grip, "grip", problems),
    recording: typeof stated.recording === "string" ? stated.recording : undefined,
    task: stated.task == null ? undefined : readTask(stated.task),
  };
  if (problems[0]) throw new Error(`is damaged: ${formatProblem(problems[0]).replace(/\.$/, "")}`);
  return entry;
}

function parseJson(content: string): unknown {
  try {
    return JSON.parse(content);
  } catch {
    throw new Error("is damaged: it is not JSON");
  }
}
