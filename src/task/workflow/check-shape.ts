import { suggest } from "../../core/suggest.js";
import {
  calledBy,
  END,
  exitsOf,
  type Findings,
  type Graph,
  reachIn,
  routesOnExit,
  type Scope,
  START,
  type Subgraph,
  scopesOf,
  successors,
} from "./graph.js";

/** Whether the nodes and edges make a graph that can be walked. */
export function checkShape(graph: Graph, findings: Findings): void {
  for (const scope of scopesOf(graph)) {
    const joined = checkEdges(scope, findings);
    checkNodes(graph, scope, joined, findings);
    checkConditions(graph, scope, findings);
  }
  const nodes = [...graph.top.nodes.values()];
  if (!nodes.some(({ type }) => type === "end"))
    findings.problem("nodes", 'has no end node. Add one, such as {"type": "end", "status": "success"}.');
  for (const subgraph of graph.subgraphs.values()) {
    checkExits(subgraph, findings);
    if (!nodes.some((node) => calledBy(graph, node) === subgraph))
      findings.note(`subgraphs.${subgraph.name}`, "is called by no node.");
  }
}

/** Gives whether every edge has both its ends. If not, what they leave unreached is no news. */
function checkEdges({ prefix, nodes, edges, conditions }: Scope, findings: Findings): boolean {
  const before = findings.problems.length;
  const check = (name: string, virtual: readonly string[], where: string, how: string): void => {
    if (!nodes.has(name) && !virtual.includes(name))
      findings.problem(where, `${how} "${name}", which is not a node. ${suggest(name, [...nodes.keys(), ...virtual])}`);
  };
  for (const [from, targets] of edges) {
    check(from, [START], `${prefix}edges`, "has an edge from");
    for (const to of targets) check(to, [END], nodes.get(from)?.where ?? `${prefix}edges`, "has an edge to");
  }
  for (const [from, { mapping }] of conditions) {
    const where = `${prefix}conditional_edges.${from}`;
    check(from, [], where, "starts from");
    for (const [value, to] of mapping) check(to, [END], where, `sends "${value}" to`);
  }
  if (!edges.has(START)) findings.problem(`${prefix}edges`, 'has no edge from START. Add ["START", "first_node"].');
  return findings.problems.length === before;
}

function checkNodes(graph: Graph, scope: Scope, joined: boolean, findings: Findings): void {
  const reached = reachIn(scope, [START]);
  for (const node of scope.nodes.values()) {
    const { name, where, type, detail, streaming } = node;
    const leaves = successors(scope, name).length > 0;
    if (scope !== graph.top && (type === "subgraph" || type === "end"))
      findings.problem(where, `is of type ${type}, which only the top level may hold.`);
    if (type === "subgraph" && detail !== "" && !calledBy(graph, node))
      findings.problem(
        where,
        `calls "${detail}", which is no subgraph. ${suggest(detail, [...graph.subgraphs.keys()])}`,
      );
    if (streaming && leaves) findings.problem(where, "streams, so no edge may leave it. Read it with a $ref.");
    if (type === "end" && leaves) findings.note(where, "is an end, so its edges are never followed.");
    if (type === "end") continue;
    if (joined && !reached.has(name)) findings.problem(where, "cannot be reached from START. Add an edge to it.");
    if (!streaming && !leaves) findings.problem(where, "has no way out. Add an edge from it.");
  }
  const ends = [...scope.nodes.values()].filter(({ type }) => type === "end");
  if (joined && reached.has(END) && ends.length > 0 && !ends.some(({ name }) => reached.has(name)))
    findings.problem(`${scope.prefix}edges`, `never leads to an end node. Add an edge to "${ends[0]?.name}".`);
}

function checkConditions(graph: Graph, scope: Scope, findings: Findings): void {
  for (const [from, condition] of scope.conditions) {
    const node = scope.nodes.get(from);
    const where = `${scope.prefix}conditional_edges.${from}`;
    if (node === undefined || node.type === "router") continue;
    const { field, mapping } = condition;
    const subgraph = calledBy(graph, node);
    if (node.type === "noop") findings.problem(where, "starts from a noop, which has no output to route on.");
    else if (field === undefined) {
      const advice = node.type === "subgraph" ? 'Give it "exit".' : "Name the field of the output to route on.";
      findings.problem(where, `has no router_field, which only a router may leave out. ${advice}`);
    } else if (subgraph && routesOnExit(condition)) {
      const exits = exitsOf(subgraph);
      for (const exit of exits.filter((exit) => !mapping.has(exit)))
        findings.problem(where, `has no target for "${exit}", an exit of ${subgraph.name}. Add it to the mapping.`);
      for (const value of [...mapping.keys()].filter((value) => !exits.includes(value)))
        findings.note(where, `maps "${value}", which is no exit of ${subgraph.name}. ${suggest(value, exits)}`);
    } else if (subgraph && !subgraph.outputs.has(field)) {
      const known = ["exit", ...subgraph.outputs.keys()];
      findings.problem(where, `routes on "${field}", which ${subgraph.name} does not give. ${suggest(field, known)}`);
    }
  }
}

function checkExits(subgraph: Subgraph, findings: Findings): void {
  const { prefix, nodes, exits, exitField, onError, conditions } = subgraph;
  const where = `${prefix}exit.success_values`;
  const noops = [...nodes.values()].filter(({ type }) => type === "noop").map(({ name }) => name);
  for (const exit of exits) {
    if (exitField === undefined && !noops.includes(exit))
      findings.problem(where, `lists "${exit}", which must be a noop node. ${suggest(exit, noops)}`);
    if (exitField !== undefined && nodes.has(exit))
      findings.problem(where, `lists the node "${exit}", but exits are read from the field "${exitField}".`);
  }
  for (const { name, where } of nodes.values())
    if (exitField === undefined && !exits.includes(name) && subgraph.edges.get(name)?.includes(END))
      findings.note(where, `leads to END, and is not in exit.success_values: to leave by it is an error.`);
  if (onError === undefined) return;
  const targeted = [...conditions.values()].some(({ mapping }) => [...mapping.values()].includes(onError));
  if (nodes.has(onError) || targeted)
    findings.problem(`${prefix}on_error`, `is "${onError}", which must be neither a node nor an edge's target.`);
}
