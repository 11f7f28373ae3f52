import { existsSync, readdirSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Subgoal } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import { resolveName, unbound } from "../core/names.js";
import { suggest } from "../core/suggest.js";
import type { Inputs, WorkflowOrder } from "../core/workflow.js";
import { lasting } from "../task/graph/accounts.js";
import type { Graph } from "../task/graph/graph.js";
import { GATE_TOOLS, inCellsWords, statedEffect, subgoalOf } from "../task/graph/specs.js";
import type { Task } from "../task/run.js";
import { loadWorkflow, type Workflow } from "../task/workflow/load.js";
import type { Gate } from "../task/workflow/tools/parts.js";
import { describeTool, OWN_POLICY, toolSignatures } from "../task/workflow/tools/table.js";
import type { Config } from "./config/schema.js";
import { openTools } from "./open-tools.js";
import type { Session } from "./session.js";

const SHIPPED = fileURLToPath(new URL("../../config/workflows", import.meta.url));

/** For the checks, which call no tool. */
const NO_GATE: Gate = { drive: () => Promise.reject(new Error("Nothing may move yet.")), mayHold: () => true };

type Lacks = (tool: string, literals: Inputs) => string | undefined;

function pathOf(file: string): string {
  if (existsSync(file)) return resolve(file);
  const shipped = readdirSync(SHIPPED);
  if (shipped.includes(file)) return join(SHIPPED, file);
  const why = `There is no workflow ${JSON.stringify(file)}. Give a workflow.json, its folder, or a shipped one's name.`;
  throw new Refusal("badWorkflow", `${why} ${suggest(file, shipped)}`.trim());
}

/** Needs no open cell, so that a broken graph is refused before a policy's server is waited for. */
export function readWorkflow({ file, inputs }: WorkflowOrder, config: Config, lacks?: Lacks): Promise<Workflow> {
  if (config.task.shadow)
    throw new Refusal("badUsage", "A shadow moves nothing, so it runs no workflow. Give it a task.");
  const tools = new Map([...toolSignatures(parse(config.policy.preset).name), ...Object.entries(GATE_TOOLS)]);
  return loadWorkflow(pathOf(file), {
    tools,
    inputs,
    policyId: OWN_POLICY,
    lacks: (tool, literals) => tools.get(tool)?.check(literals) ?? lacks?.(tool, literals),
  });
}

/**
 * A task that runs the graph. Moves nothing, and rejects with a `Refusal` if the graph is broken or the cell cannot
 * serve it.
 * @param before its subgoals before a restart.
 */
export async function workflowTask(
  session: Session,
  order: WorkflowOrder,
  before: readonly Subgoal[] = [],
): Promise<Task> {
  const { config, things, planning } = session;
  const { instruction, until } = order;
  if (until !== undefined && instruction === undefined)
    throw new Refusal("badUsage", "--until needs a task, which says what the work is. Give one.");
  const nameOf = (word: string): string | undefined =>
    resolveName([...Object.keys(things.objects), ...Object.keys(things.places)], word, things.objects);
  const { lacks } = openTools(session, NO_GATE);
  const stated: Subgoal[] = [];
  let prompt: string | undefined;
  const workflow = await readWorkflow(order, config, (tool, literals) => {
    const effect = tool === "gate.verify" ? statedEffect(literals) : undefined;
    if (effect) stated.push(subgoalOf(inCellsWords(effect, nameOf)));
    if (isTurn(tool) && typeof literals.prompt === "string") prompt ??= literals.prompt;
    return tool in GATE_TOOLS ? undefined : lacks(tool, literals);
  });

  const planned =
    instruction === undefined ? undefined : (planning.atOnce(instruction, until) ?? session.plan(instruction));
  if (planned?.subgoals.length === 0)
    throw new Refusal("unclearTask", "The task names no effect that Pawl can judge. Leave it out, or give --until.");
  const graph: Graph = {
    order: { ...order, file: pathOf(order.file) },
    workflow,
    settings: config.workflow,
    goal: lasting(planned?.subgoals ?? []).map(({ effect }) => subgoalOf(inCellsWords(effect, nameOf))),
    stated,
    prompt: workflow.toolNames.some(isTurn) ? (prompt ?? instruction ?? workflow.name) : undefined,
    open: (gate) => openTools(session, gate),
    nameOf,
    tell: (news) => session.tell(news),
  };
  // A numbered name meant something only to the process that gave it.
  const subgoals = lasting(before).filter(
    ({ effect: { kind, subject } }) => kind !== "held" && unbound(subject) === subject,
  );
  return { instruction: instruction ?? `workflow ${workflow.name}`, subgoals, graph };
}

const isTurn = (tool: string): boolean => describeTool(tool) === describeTool(`${OWN_POLICY}.run`);
