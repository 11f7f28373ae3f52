import { resolve } from "node:path";
import { SKILL_NAMES } from "../../core/skills.js";
import { boolean, choice, integer, isMap, number, optional, path, text, type Values } from "../config/fields.js";
import type { Override } from "../config/load.js";
import { type Problem, readSection } from "../config/read-section.js";
import { command, inspectFile, type Named, overridesOf, policies, policiesOf, settings, version } from "./fields.js";

export const MAX_TRIALS = 10_000;

const schema = {
  version,
  config: optional(path({ doc: "The cell's file." })),
  set: settings("Config keys for every trial."),
  task: optional(text({ doc: "The instruction." })),
  until: optional(text({ doc: "The task's effect, as a question." })),
  trials: integer({ doc: "For each policy.", default: 10, min: 1, max: MAX_TRIALS }),
  policies,
  reset: {
    task: optional(text({ doc: "An instruction that undoes the task." })),
    skill: optional(choice({ doc: "What moves the arm for it.", of: SKILL_NAMES })),
    policy: optional(text({ doc: "The one of `policies` that does it. Without this, the cell's own." })),
    command: optional(command("It resets the cell.")),
    person: boolean({ doc: "A person resets the cell, and presses Enter.", default: false }),
    timeoutSeconds: number({ doc: "For the command.", default: 300, min: 0.1, max: 86_400 }),
    check: boolean({ doc: "Whether the gate must then find the goal false.", default: true }),
  },
  notify: optional(command("It is run when the trials end or halt.")),
  maxFaults: integer({ doc: "In a row, before it halts.", default: 3, min: 1, max: 100 }),
};

type Stated = Values<typeof schema>;

export interface EvalPlan extends Omit<Stated, "version" | "set" | "policies"> {
  /** Its file's. Commands run there. */
  readonly folder: string;
  readonly overrides: readonly Override[];
  /** With none, the cell's own. */
  readonly policies: readonly Named[];
}

/** For `pawl check`. A cell file's `task` is a section. */
export const isEvalFile = (stated: unknown): boolean =>
  isMap(stated) &&
  !("cell" in stated) &&
  (typeof stated.task === "string" || ["trials", "reset", "notify", "maxFaults"].some((key) => key in stated));

function planOf({ set, version: _, ...values }: Stated, folder: string): EvalPlan {
  const config = values.config && resolve(folder, values.config);
  return {
    ...values,
    folder,
    config,
    overrides: overridesOf(set, folder),
    policies: policiesOf(values.policies, folder),
  };
}

export const plainPlan = (): EvalPlan => planOf(readSection(schema, {}, "", []), resolve());

/** The plan is sound only if there are no problems. */
export function inspectEvalFile(file: string): { plan: EvalPlan; problems: Problem[] } {
  const { values, problems, folder } = inspectFile(file, schema);
  return { plan: problems.length > 0 ? plainPlan() : planOf(values, folder), problems };
}
