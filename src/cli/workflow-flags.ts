import type { Command } from "commander";
import { Refusal } from "../core/errors.js";
import type { WorkflowOrder } from "../core/workflow.js";
import { parseInputs } from "../task/workflow/load.js";

export interface WorkflowFlags {
  readonly workflow?: string;
  readonly inputs?: string;
  readonly until?: string;
}

export function addWorkflowFlags(command: Command): Command {
  return command
    .option("--workflow <file>", "a graph to run in place of a plan; a task then names what must hold at the end")
    .option("--inputs <json>", "the graph's inputs and placeholders");
}

export function workflowOrderFrom(flags: WorkflowFlags, instruction: string | undefined): WorkflowOrder | undefined {
  const { workflow: file, inputs, until } = flags;
  if (file !== undefined) return { file, inputs: inputs === undefined ? undefined : parseInputs(inputs), instruction, until };
  if (inputs !== undefined) throw new Refusal("badUsage", "--inputs is for a graph. Give one with --workflow.");
  return undefined;
}
