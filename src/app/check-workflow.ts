import type { Inputs } from "../core/workflow.js";
import { GATE_TOOLS } from "../task/graph/specs.js";
import { type Inspection, inspectWorkflow } from "../task/workflow/load.js";
import { describeTool, OWN_POLICY, TOOL_TABLE, type ToolSpec, whyNotProvided } from "../task/workflow/tools/table.js";

const TABLE = new Map<string, ToolSpec>([...TOOL_TABLE, ...Object.entries(GATE_TOOLS)]);
const specOf = (name: string): ToolSpec | undefined => TABLE.get(name) ?? describeTool(name);

/** Against all that Pawl provides. What one cell lacks, such as a VLM, is refused when a run starts. */
export function checkWorkflow(file: string, inputs?: Inputs): Promise<Inspection> {
  return inspectWorkflow(file, {
    tools: { get: specOf, keys: () => TABLE.keys() },
    lacks: (name, literals) => specOf(name)?.check(literals) ?? whyNotProvided(name),
    policyId: OWN_POLICY,
    inputs,
    inputsToCome: inputs === undefined,
  });
}
