import type { Inputs, NodeType, ScopeOutline, Tool } from "../../core/workflow.js";

export const START = "START";
export const END = "END";
/** The head of a reference to a scope's inputs. */
export const IN = "in";
export const OBSERVATION_STREAM = "observation_stream";

/** What is known of the tools before a cell is open. A `Tools` map will do. */
export interface Signatures {
  get(name: string): Omit<Tool, "run"> | undefined;
  keys(): Iterable<string>;
}

export interface RecoveryStep {
  readonly tool: string;
  readonly inputs: Inputs;
}

export interface Node {
  readonly name: string;
  /** `subgraph.node`, or at the top level `node`. */
  readonly id: string;
  /** Its dotted key in the file. */
  readonly where: string;
  readonly type: NodeType;
  /** The tool, the script, the subgraph or an end's status. */
  readonly detail: string;
  readonly inputs: Inputs;
  readonly streaming: boolean;
  readonly recovery: readonly RecoveryStep[];
  readonly timeoutSeconds: number | undefined;
  readonly maxVisits: number | undefined;
}

export interface Condition {
  /** None for a router, whose script gives the value. */
  readonly field: string | undefined;
  readonly mapping: ReadonlyMap<string, string>;
}

export interface Scope {
  /** "" for the top level. */
  readonly name: string;
  /** What goes before its keys in a problem: `subgraphs.name.`, or nothing. */
  readonly prefix: string;
  readonly nodes: ReadonlyMap<string, Node>;
  /** The targets of each source's plain edges, in the file's order. */
  readonly edges: ReadonlyMap<string, readonly string[]>;
  readonly conditions: ReadonlyMap<string, Condition>;
}

export interface Subgraph extends Scope {
  readonly inputs: readonly string[];
  /** The path of each output's reference. */
  readonly outputs: ReadonlyMap<string, string>;
  /** None if the exit is the last node's name. */
  readonly exitField: string | undefined;
  readonly exits: readonly string[];
  readonly onError: string | undefined;
}

export interface Graph {
  readonly meta: Inputs;
  readonly top: Scope;
  readonly subgraphs: ReadonlyMap<string, Subgraph>;
  readonly requires: readonly string[];
}

/** All that a run reads from disk or from its caller. */
export interface WorkflowSource {
  readonly name: string;
  readonly text: string;
  /** By path from the graph's folder, with what they import. */
  readonly scripts: Readonly<Record<string, string>>;
  readonly inputs: Inputs;
  readonly policyId?: string | undefined;
}

export interface Workflow extends Graph {
  readonly name: string;
  readonly source: WorkflowSource;
  /** The run's inputs over the graph's defaults. */
  readonly inputs: Inputs;
  /** Named by nodes, recoveries and `requires`, or literally by scripts. */
  readonly toolNames: readonly string[];
}

export interface Finding {
  /** A dotted key, or a line and column. */
  readonly where: string;
  /** Continues from `where`. */
  readonly message: string;
}

/** Problems keep a graph from running, and notes do not. */
export class Findings {
  readonly problems: Finding[] = [];
  readonly notes: Finding[] = [];

  problem(where: string, message: string): void {
    this.problems.push({ where, message: message.trimEnd() });
  }

  note(where: string, message: string): void {
    this.notes.push({ where, message: message.trimEnd() });
  }
}

export const scopesOf = (graph: Graph): Scope[] => [graph.top, ...graph.subgraphs.values()];
export const nodesOf = (graph: Graph): Node[] => scopesOf(graph).flatMap(({ nodes }) => [...nodes.values()]);
export const hasScript = ({ type }: Node): boolean => type === "script" || type === "router";

export const calledBy = (graph: Graph, node: Node | undefined): Subgraph | undefined =>
  node?.type === "subgraph" ? graph.subgraphs.get(node.detail) : undefined;

export const exitsOf = ({ exits, onError }: Subgraph): readonly string[] =>
  onError === undefined ? exits : [...exits, onError];

export const routesOnExit = (condition: Condition | undefined): condition is Condition =>
  condition?.field === "exit" || condition?.field === "_exit";

export function successors(scope: Scope, name: string): string[] {
  return [...(scope.edges.get(name) ?? []), ...(scope.conditions.get(name)?.mapping.values() ?? [])];
}

/** The starts and all that they lead to, nearest first. */
export function reach(starts: Iterable<string>, next: (name: string) => Iterable<string>): Set<string> {
  const seen = new Set(starts);
  for (const name of seen) for (const other of next(name)) seen.add(other);
  return seen;
}

/** Whether `to` comes after `from`. It looks no further than it must. */
export function leadsIn(scope: Scope, from: string, to: string): boolean {
  const seen = new Set(successors(scope, from));
  for (const name of seen) {
    if (name === to) return true;
    for (const other of successors(scope, name)) seen.add(other);
  }
  return false;
}

/** The names that lie on a ring, or after one. */
export function pastRings(names: readonly string[], next: (name: string) => readonly string[]): Set<string> {
  const entering = new Map(names.map((name) => [name, 0]));
  for (const to of names.flatMap(next)) entering.set(to, (entering.get(to) ?? 0) + 1);
  const free = names.filter((name) => entering.get(name) === 0);
  for (const name of free) {
    for (const to of next(name)) {
      entering.set(to, (entering.get(to) ?? 0) - 1);
      if (entering.get(to) === 0) free.push(to);
    }
  }
  return new Set(names.filter((name) => entering.get(name) !== 0));
}

export const reachIn = (scope: Scope, starts: Iterable<string>): Set<string> =>
  reach(starts, (name) => successors(scope, name));

export function outline(graph: Graph): ScopeOutline[] {
  return scopesOf(graph).map(({ name, nodes, edges, conditions }) => ({
    name,
    nodes: [...nodes.values()].map(({ name, type, detail }) => ({ name, type, detail })),
    edges: [
      ...[...edges].flatMap(([from, targets]) => targets.map((to) => ({ from, to }))),
      ...[...conditions].flatMap(([from, { mapping }]) => [...mapping].map(([when, to]) => ({ from, to, when }))),
    ],
  }));
}
