import type { Command } from "commander";
import { Refusal } from "../core/errors.js";
import type { WorkflowOrder } from "../core/workflow.js";

export interface WorkflowFlags {
  readonly workflow?: string | undefined;
  readonly inputs?: string | undefined;
  readonly until?: string;
}

export function addWorkflowFlags(command: Command): Command {
  return command
    .option("--workflow <file>", "a graph to run in place of a plan; a task then names what must hold at the end")
    .option("--inputs <json>", "the graph's inputs and placeholders");
}

export async function workflowOrderFrom(
  flags: WorkflowFlags,
  instruction: string | undefined,
): Promise<WorkflowOrder | undefined> {
  const { workflow: file, inputs, until } = flags;
  if (inputs === undefined) return file === undefined ? undefined : { file, instruction, until };
  if (file === undefined) throw new Refusal("badUsage", "--inputs is for a graph. Give one with --workflow.");
  // Loaded only here, since `pawl ctl stop` must start fast.
  const { parseInputs } = await import("../task/workflow/load.js");
  return { file, inputs: parseInputs(inputs), instruction, until };
}
