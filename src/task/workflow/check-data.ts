import { suggest } from "../../core/suggest.js";
import type { Inputs, Tool } from "../../core/workflow.js";
import {
  calledBy,
  type Findings,
  type Graph,
  IN,
  leadsIn,
  type Node,
  nodesOf,
  OBSERVATION_STREAM,
  type Scope,
  type Signatures,
  scopesOf,
} from "./graph.js";
import { hasPlaceholder } from "./text.js";
import { own, referencesIn, segmentsOf } from "./values.js";

export interface Offer {
  readonly tools: Signatures;
  /** Why this call cannot be served, judged by those of its inputs that are already known. */
  readonly lacks?: ((tool: string, literals: Inputs) => string | undefined) | undefined;
}

/** Hears of each use of one of the run's inputs. */
export type Need = (input: string, where: string) => void;

export const unknownTool = (name: string, tools: Signatures): string =>
  `"${name}", which is not a tool. ${suggest(name, [...tools.keys()])}`;

/** Each continues a sentence about the caller. */
export function inputMistakes(name: string, { required, optional }: Omit<Tool, "run">, inputs: Inputs): string[] {
  const known = [...required, ...optional];
  const unknown = Object.keys(inputs).filter((input) => !known.includes(input));
  const missing = required.filter((input) => (own(inputs, input) ?? null) === null);
  return [
    ...unknown.map(
      (input) => `gives ${name} the unknown input "${input}". ${suggest(input, known) || "It takes none."}`,
    ),
    ...missing.map((input) => `gives ${name} no "${input}", which it needs.`),
  ];
}

export function checkCalls(graph: Graph, { tools, lacks }: Offer, findings: Findings): void {
  const check = (name: string, inputs: Inputs | undefined, where: string): void => {
    if (name === "" || hasPlaceholder(name)) return;
    const tool = tools.get(name);
    const isKnown = (value: unknown): boolean =>
      referencesIn(value).length === 0 && !hasPlaceholder(JSON.stringify(value));
    const mistakes = tool && inputs ? inputMistakes(name, tool, inputs) : [];
    const literals = Object.entries(inputs ?? {}).filter(([, value]) => isKnown(value));
    const why = mistakes.length > 0 ? undefined : lacks?.(name, Object.fromEntries(literals));
    if (why !== undefined) findings.problem(where, `cannot call ${name}: ${why}`);
    else if (!tool) findings.problem(where, `names ${unknownTool(name, tools)}`);
    for (const mistake of mistakes) findings.problem(where, mistake);
  };
  for (const name of graph.requires) check(name, undefined, "requires.tools");
  for (const scope of scopesOf(graph))
    for (const node of scope.nodes.values()) {
      // A router may supply the inputs that its target leaves out.
      const open = (tools.get(node.detail)?.required ?? []).map((input) => [input, { $ref: IN }]);
      const inputs = followsRouter(scope, node) ? { ...Object.fromEntries(open), ...node.inputs } : node.inputs;
      if (node.type === "tool") check(node.detail, inputs, node.where);
      for (const [at, step] of node.recovery.entries()) check(step.tool, step.inputs, `${node.where}.recovery[${at}]`);
    }
}

const followsRouter = (scope: Scope, { name }: Node): boolean =>
  [...scope.conditions].some(
    ([from, { mapping }]) => scope.nodes.get(from)?.type === "router" && [...mapping.values()].includes(name),
  );

export function checkReferences(graph: Graph, need: Need, findings: Findings): void {
  /** What is wrong with a reference, if anything. */
  const fault = (scope: Scope, path: string, where: string): string | undefined => {
    const [head = "", field] = segmentsOf(path);
    if (hasPlaceholder(path)) return undefined;
    if (head === IN) {
      if (field === undefined || field === OBSERVATION_STREAM) return undefined;
      const inputs = graph.subgraphs.get(scope.name)?.inputs;
      if (inputs === undefined) need(field, where);
      else if (!inputs.includes(field)) return `${scope.name} declares no input "${field}". ${suggest(field, inputs)}`;
      return undefined;
    }
    if (!scope.nodes.has(head)) return `"${head}" is not a node here. ${suggest(head, [...scope.nodes.keys(), IN])}`;
    const called = calledBy(graph, scope.nodes.get(head));
    if (!called || field === undefined || ["exit", "_exit", ...called.outputs.keys()].includes(field)) return undefined;
    return `${called.name} has no output "${field}". ${suggest(field, ["exit", ...called.outputs.keys()])}`;
  };

  for (const scope of scopesOf(graph))
    for (const node of scope.nodes.values())
      for (const path of referencesIn([Object.values(node.inputs), node.recovery])) {
        const why = fault(scope, path, node.where) ?? tooEarly(scope, node, segmentsOf(path)[0] ?? "");
        // The format lets a subgraph's input fall back on an earlier output of the same name.
        if (why) findings[node.type === "subgraph" ? "note" : "problem"](node.where, `refers to "${path}", but ${why}`);
      }
  for (const subgraph of graph.subgraphs.values())
    for (const [output, path] of subgraph.outputs) {
      const where = `${subgraph.prefix}outputs.${output}`;
      const why = fault(subgraph, path, where);
      if (why) findings.problem(where, `refers to "${path}", but ${why}`);
    }
}

function tooEarly(scope: Scope, { name }: Node, head: string): string | undefined {
  if (head === name) return "a node cannot read its own output.";
  return !leadsIn(scope, head, name) && leadsIn(scope, name, head) ? `"${head}" runs only after it.` : undefined;
}

/** Each input of a subgraph must come from its caller, from some subgraph's outputs or from the run. */
export function checkBindings(graph: Graph, need: Need, findings: Findings): void {
  for (const node of nodesOf(graph)) {
    const called = calledBy(graph, node);
    if (!called) continue;
    const others = [...graph.subgraphs.values()].filter((other) => other !== called);
    const produced = new Set([OBSERVATION_STREAM, ...others.flatMap(({ outputs }) => [...outputs.keys()])]);
    for (const input of called.inputs)
      if (!produced.has(input) && (own(node.inputs, input) ?? null) === null && !followsRouter(graph.top, node))
        need(input, node.where);
    for (const input of Object.keys(node.inputs).filter((input) => !called.inputs.includes(input)))
      findings.note(node.where, `passes "${input}", which ${called.name} ignores. ${suggest(input, called.inputs)}`);
  }
}
