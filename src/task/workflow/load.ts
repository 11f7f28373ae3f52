import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { suggest } from "../../core/suggest.js";
import type { Inputs } from "../../core/workflow.js";
import { checkBindings, checkCalls, checkReferences, type Need, type Offer, unknownTool } from "./check-data.js";
import { checkHazards } from "./check-hazards.js";
import { checkShape } from "./check-shape.js";
import {
  type Finding,
  Findings,
  type Graph,
  hasScript,
  type Node,
  nodesOf,
  type Signatures,
  type Workflow,
  type WorkflowSource,
} from "./graph.js";
import { parseGraph } from "./parse.js";
import { readScripts, toolsNamedBy } from "./scripts/sources.js";
import { fill, MAX_WORKFLOW_BYTES, parseJson } from "./text.js";
import { isRecord, own } from "./values.js";

export type { Workflow };

const MAX_PROBLEMS = 100;

export interface LoadOptions extends Offer {
  /** They fill placeholders too. */
  readonly inputs?: Inputs | undefined;
  /** For `{{policy_id}}`, unless the inputs give one. */
  readonly policyId?: string | undefined;
  /** The run's inputs are not known yet, so that one that is missing is only noted. */
  readonly inputsToCome?: boolean | undefined;
}

export interface Inspection {
  /** Only if there are no problems. */
  readonly workflow: Workflow | undefined;
  readonly problems: readonly Finding[];
  readonly notes: readonly Finding[];
  /** The Python scripts that need a port. Each is among the problems too. */
  readonly ports: readonly string[];
}

const fileIn = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, "workflow.json") : path;

/** Tells a workflow, even a broken one, from a cell file or a preset. */
export function isWorkflow(path: string): boolean {
  const file = fileIn(path);
  if (basename(file) === "workflow.json") return true;
  const text = readUserText(file, MAX_WORKFLOW_BYTES);
  if (/"version"\s*:\s*3\b/.test(text)) return true;
  return /"(nodes|edges|subgraphs)"\s*:/.test(text) && !/\bcell"?\s*:/.test(text);
}

/** Reads a `workflow.json`, or the one in a folder, with its scripts. It runs nothing. */
export async function inspectWorkflow(path: string, options: LoadOptions): Promise<Inspection> {
  const file = fileIn(path);
  const folder = dirname(resolve(file));
  const name = basename(file) === "workflow.json" ? basename(folder) : basename(file, ".json");
  const { inputs = {}, policyId } = options;
  const source = { name, text: readUserText(file, MAX_WORKFLOW_BYTES), inputs, policyId };
  const findings = new Findings();
  const draft = readGraph(source, options, findings);
  const { scripts, ports } = await readScripts(folder, draft ? nodesOf(draft).filter(hasScript) : [], findings);
  const workflow = draft && withScripts(draft, { ...source, scripts }, options.tools, findings);
  const { problems, notes } = findings;
  return { workflow: problems.length > 0 ? undefined : workflow, problems: few(problems), notes: few(notes), ports };
}

/** Throws a `Refusal` that lists every problem. */
export async function loadWorkflow(path: string, options: LoadOptions): Promise<Workflow> {
  const { workflow, problems } = await inspectWorkflow(path, options);
  return workflow ?? refuse("badWorkflow", `The workflow ${path} cannot be run`, problems);
}

export function parseInputs(text: string): Inputs {
  const findings = new Findings();
  const inputs = parseJson(text, findings);
  if (isRecord(inputs) && findings.problems.length === 0) return inputs;
  return refuse("badInputs", '--inputs takes JSON, such as {"target": "red cube"}', findings.problems);
}

function refuse(code: string, heading: string, problems: readonly Finding[]): never {
  const lines = problems.map(({ where, message }) => `\n  ${where || "it"} ${message}`);
  throw new Refusal(code, `${heading}:${lines.join("")}`);
}

function few(all: readonly Finding[]): readonly Finding[] {
  const more = { where: "", message: `has ${all.length - MAX_PROBLEMS} more that are not listed.` };
  return all.length > MAX_PROBLEMS ? [...all.slice(0, MAX_PROBLEMS), more] : all;
}

type Draft = Graph & Pick<Workflow, "inputs">;

function readGraph(
  source: Omit<WorkflowSource, "scripts">,
  options: LoadOptions,
  findings: Findings,
): Draft | undefined {
  const stated = parseJson(source.text, findings);
  if (!isRecord(stated)) return undefined;
  const { meta, ...body } = stated;
  const defaults = isRecord(meta) && isRecord(meta.defaults) ? meta.defaults : {};
  const inputs = { ...defaults, ...source.inputs };
  const given: Inputs = { policy_id: source.policyId, ...inputs };

  /** Where each of the run's inputs is first needed. */
  const needed = new Map<string, string>();
  const need: Need = (input, where) => needed.set(input, needed.get(input) ?? where);
  const filled = fill(body, given, (input, where, fits) => {
    need(input, where);
    if (!fits && own(given, input) != null) findings.problem(where, `needs text or a number for {{${input}}}.`);
  });
  const graph = parseGraph({ ...(filled as Inputs), meta }, findings);
  if (graph === undefined) return undefined;
  checkShape(graph, findings);
  checkCalls(graph, options, findings);
  checkReferences(graph, need, findings);
  checkBindings(graph, need, findings);

  const subgraphs = [...graph.subgraphs.values()];
  const outputs = subgraphs.flatMap(({ outputs }) => [...outputs.keys()]);
  for (const [input, where] of [...needed].filter(([input]) => own(given, input) == null)) {
    const hint = suggest(input, [...Object.keys(inputs), ...outputs]).replace(/^Known.*/s, "");
    const message = `needs the input "${input}". Give it with --inputs, or in meta.defaults. ${hint}`;
    findings[options.inputsToCome ? "note" : "problem"](where, message);
  }
  const known = [
    ...new Set([...needed.keys(), ...Object.keys(defaults), ...subgraphs.flatMap(({ inputs }) => inputs)]),
  ];
  // `in` alone passes them all on.
  if (!/"\$ref"\s*:\s*"in"/.test(source.text))
    for (const input of Object.keys(source.inputs).filter((input) => !known.includes(input)))
      findings.problem("--inputs", `gives "${input}", which the graph does not use. ${suggest(input, known)}`);
  return { ...graph, inputs };
}

function withScripts(draft: Draft, source: WorkflowSource, tools: Signatures, findings: Findings): Workflow {
  const nodes = nodesOf(draft);
  const named = new Map(nodes.filter(hasScript).map((node) => [node, toolsNamedBy(node.detail, source.scripts)]));
  for (const [{ where }, names] of named)
    for (const name of names.filter((name) => !tools.get(name)))
      findings.note(where, `has a script that names ${unknownTool(name, tools)}`);
  const toolsOf = (node: Node): readonly string[] => (node.type === "tool" ? [node.detail] : (named.get(node) ?? []));
  checkHazards(draft, (node) => toolsOf(node).some((name) => tools.get(name)?.moves), findings);
  const all = nodes.flatMap((node) => [...toolsOf(node), ...node.recovery.map(({ tool }) => tool)]);
  const name = typeof draft.meta.name === "string" ? draft.meta.name : source.name;
  return { ...draft, name, source, toolNames: [...new Set([...all, ...draft.requires])] };
}
