import { MAX_TIMEOUT_SECONDS, MAX_VISITS } from "../../../task/workflow/parse.js";
import { integer, number } from "../fields.js";

export const workflowSection = {
  nodeSeconds: number({
    doc: "The timeout of a [workflow](workflows.md)'s tool or script that states no `timeout_seconds`.",
    default: 300,
    min: 0.01,
    max: MAX_TIMEOUT_SECONDS,
  }),
  maxVisits: integer({
    doc: "How often in a run a node that states no `max_visits` may start.",
    default: 200,
    min: 1,
    max: MAX_VISITS,
  }),
  maxCalls: integer({
    doc: "The tool calls that a run may make, its scripts' included and its streams' not.",
    default: 10_000,
    min: 1,
    max: 10_000_000,
  }),
  scriptBusySeconds: number({
    doc: "How long, by the wall, a script may compute without awaiting a tool.",
    default: 10,
    min: 0.1,
    max: 600,
  }),
  scriptMegabytes: integer({ doc: "The memory that a script may use.", default: 256, min: 32, max: 8192 }),
};
