import { suggest } from "../../core/suggest.js";
import { type Inputs, NODE_TYPES, type NodeType } from "../../core/workflow.js";
import {
  type Condition,
  END,
  type Findings,
  type Graph,
  IN,
  type Node,
  type RecoveryStep,
  type Scope,
  START,
  type Subgraph,
} from "./graph.js";
import { inShort, isRecord, referenceOf } from "./values.js";

const VERSION = 3;
const MAX_NODES = 500;
const MAX_EDGES = 2000;
const MAX_RECOVERY_STEPS = 32;
const MAX_NAME_LENGTH = 100;
export const MAX_TIMEOUT_SECONDS = 86_400;
export const MAX_VISITS = 100_000;

const SCOPE_KEYS = ["nodes", "edges", "conditional_edges"];
const ROOT_KEYS = ["version", "meta", ...SCOPE_KEYS, "subgraphs", "requires"];
const SUBGRAPH_KEYS = [...SCOPE_KEYS, "exit", "inputs", "outputs", "on_error", "skill", "agent", "stage"];
const NODE_KEYS = ["type", "inputs", "streaming", "timeout_seconds", "max_visits"];
const DETAIL_KEYS = { tool: "tool", script: "script", router: "script", subgraph: "ref", end: "status", noop: "" };
const RETIRED_TYPES = ["service", "skill", "policy"];
const RETIRED_KEYS = new Map([
  ["values", 'List the good exits in "success_values", and name the bad one in the subgraph\'s "on_error".'],
  ["service", 'Give one flat name as "tool".'],
  ["method", 'Give one flat name as "tool".'],
]);

/** Reads the shape of a graph. It goes on past a problem with what is left, so that all are found at once. */
class Reader {
  #nodes = 0;
  #edges = 0;

  constructor(private readonly findings: Findings) {}

  graph(root: Inputs): Graph | undefined {
    if (root.version !== VERSION) {
      this.#wrong("version", root.version, `the number ${VERSION}`);
      // Another version's keys would all be reported as mistakes.
      if (typeof root.version === "number") return undefined;
    }
    this.#keys(root, "", ROOT_KEYS);
    const subgraphs = Object.entries(this.#record(root.subgraphs ?? {}, "subgraphs"));
    const requires = this.#record(root.requires ?? {}, "requires", ["tools"]);
    const graph = {
      meta: this.#record(root.meta ?? {}, "meta"),
      top: this.#scope("", root),
      subgraphs: new Map(subgraphs.map(([name, stated]) => [name, this.#subgraph(name, stated)])),
      requires: this.#texts(requires.tools ?? [], "requires.tools"),
    };
    if (this.#nodes > MAX_NODES) this.findings.problem("", `has ${this.#nodes} nodes, and the limit is ${MAX_NODES}.`);
    if (this.#edges > MAX_EDGES) this.findings.problem("", `has ${this.#edges} edges, and the limit is ${MAX_EDGES}.`);
    return this.#nodes > MAX_NODES || this.#edges > MAX_EDGES ? undefined : graph;
  }

  #subgraph(name: string, value: unknown): Subgraph {
    const where = `subgraphs.${name}`;
    this.#name(name, where);
    const stated = this.#record(value, where, SUBGRAPH_KEYS);
    const exit = this.#record(stated.exit, `${where}.exit`, ["router_field", "success_values"]);
    const exits = this.#texts(exit.success_values ?? [], `${where}.exit.success_values`);
    if (exits.length === 0 && isRecord(stated.exit))
      this.findings.problem(`${where}.exit.success_values`, "must list at least one exit.");
    const inputs = this.#record(stated.inputs ?? {}, `${where}.inputs`);
    for (const [input, type] of Object.entries(inputs))
      if (typeof type !== "string") this.#wrong(`${where}.inputs.${input}`, type, 'the name of a type, such as "str"');
    const outputs = new Map<string, string>();
    for (const [output, reference] of Object.entries(this.#record(stated.outputs ?? {}, `${where}.outputs`))) {
      const path = referenceOf(reference);
      if (path === undefined) this.#wrong(`${where}.outputs.${output}`, reference, '{"$ref": "node.field"}');
      else outputs.set(output, path);
    }
    return {
      ...this.#scope(name, stated),
      inputs: Object.keys(inputs),
      outputs,
      exits,
      exitField: this.#optionalText(exit.router_field, `${where}.exit.router_field`),
      onError: this.#optionalText(stated.on_error, `${where}.on_error`),
    };
  }

  #scope(name: string, stated: Inputs): Scope {
    const prefix = name === "" ? "" : `subgraphs.${name}.`;
    const nodes = new Map<string, Node>();
    for (const [key, value] of Object.entries(this.#record(stated.nodes, `${prefix}nodes`))) {
      const where = `${prefix}nodes.${key}`;
      this.#nodes += 1;
      this.#name(key, where);
      if ([START, END, IN].includes(key)) this.findings.problem(where, "has a reserved name. Rename it.");
      else nodes.set(key, this.#node({ name: key, id: name === "" ? key : `${name}.${key}`, where }, value));
    }
    const edges = new Map<string, Set<string>>();
    for (const [index, edge] of this.#list(stated.edges ?? [], `${prefix}edges`).entries()) {
      this.#edges += 1;
      if (Array.isArray(edge) && edge.length === 2 && edge.every((end) => typeof end === "string")) {
        const [from, to] = edge as [string, string];
        edges.set(from, (edges.get(from) ?? new Set<string>()).add(to));
      } else this.#wrong(`${prefix}edges[${index}]`, edge, 'a pair of names, ["from", "to"]');
    }
    const conditional = Object.entries(this.#record(stated.conditional_edges ?? {}, `${prefix}conditional_edges`));
    const conditions = new Map(
      conditional.map(([from, value]) => [from, this.#condition(value, `${prefix}conditional_edges.${from}`)]),
    );
    return {
      name,
      prefix,
      nodes,
      edges: new Map([...edges].map(([from, targets]) => [from, [...targets]])),
      conditions,
    };
  }

  #condition(value: unknown, where: string): Condition {
    const stated = this.#record(value, where, ["router_field", "mapping"]);
    const entries = Object.entries(this.#record(stated.mapping, `${where}.mapping`));
    if (entries.length === 0 && isRecord(stated.mapping))
      this.findings.problem(`${where}.mapping`, "must map at least one value to a node.");
    this.#edges += entries.length;
    const mapping = entries.map(([key, to]) => [key, this.#text(to, `${where}.mapping.${key}`)] as const);
    return {
      field: this.#optionalText(stated.router_field, `${where}.router_field`),
      mapping: new Map(mapping.filter(([, to]) => to !== "")),
    };
  }

  #node(place: Pick<Node, "name" | "id" | "where">, value: unknown): Node {
    const { where } = place;
    const stated = this.#record(value, where);
    const known = isRecord(value) ? this.#type(stated.type, `${where}.type`) : undefined;
    const type = known ?? (stated.status === undefined ? "noop" : "end");
    const key = known ? DETAIL_KEYS[known] : "";
    if (known)
      this.#keys(stated, where, [...NODE_KEYS, ...(key ? [key] : []), ...(type === "end" ? ["recovery"] : [])]);
    const detail = key === "" ? "" : this.#text(stated[key], `${where}.${key}`);
    if (type === "end" && !["", "success", "failure"].includes(detail))
      this.#wrong(`${where}.status`, detail, '"success" or "failure"');
    const streaming = stated.streaming ?? false;
    if (typeof streaming !== "boolean") this.#wrong(`${where}.streaming`, streaming, "true or false");
    else if (streaming && known && type !== "tool" && type !== "script")
      this.findings.problem(where, "cannot stream: only tools and scripts can.");
    const steps = this.#list(stated.recovery ?? [], `${where}.recovery`);
    if (steps.length > MAX_RECOVERY_STEPS)
      this.findings.problem(`${where}.recovery`, `has ${steps.length} steps, and the limit is ${MAX_RECOVERY_STEPS}.`);
    return {
      ...place,
      type,
      detail,
      inputs: this.#record(stated.inputs ?? {}, `${where}.inputs`),
      streaming: streaming === true,
      recovery: steps.slice(0, MAX_RECOVERY_STEPS).map((step, at) => this.#step(step, `${where}.recovery[${at}]`)),
      timeoutSeconds: this.#limit(stated.timeout_seconds, `${where}.timeout_seconds`, 0.01, MAX_TIMEOUT_SECONDS),
      maxVisits: this.#limit(stated.max_visits, `${where}.max_visits`, 1, MAX_VISITS),
    };
  }

  #type(value: unknown, where: string): NodeType | undefined {
    const type = NODE_TYPES.find((known) => known === value);
    if (type !== undefined) return type;
    if (typeof value !== "string") this.#wrong(where, value, `one of ${NODE_TYPES.join(", ")}`);
    else if (RETIRED_TYPES.includes(value))
      this.findings.problem(where, `is "${value}", which is retired. Write {"type": "tool", "tool": "its.name"}.`);
    else this.findings.problem(where, `is "${value}", which is no type of node. ${suggest(value, NODE_TYPES)}`);
    return undefined;
  }

  #step(value: unknown, where: string): RecoveryStep {
    const stated = this.#record(value, where, ["tool", "inputs"]);
    return {
      tool: isRecord(value) ? this.#text(stated.tool, `${where}.tool`) : "",
      inputs: this.#record(stated.inputs ?? {}, `${where}.inputs`),
    };
  }

  #name(name: string, where: string): void {
    if (name === "" || name.length > MAX_NAME_LENGTH || /[.[\]]/.test(name))
      this.findings.problem(where, `needs a name of 1 to ${MAX_NAME_LENGTH} characters, without dots or brackets.`);
  }

  #limit(value: unknown, where: string, min: number, max: number): number | undefined {
    if (typeof value === "number" && value >= min && value <= max) return value;
    if (value !== undefined) this.#wrong(where, value, `a number from ${min} to ${max}`);
    return undefined;
  }

  #keys(stated: Inputs, where: string, known: readonly string[]): void {
    for (const key of Object.keys(stated).filter((key) => !known.includes(key))) {
      const retired = RETIRED_KEYS.get(key);
      const message = retired ? `is retired. ${retired}` : `is not a key here. ${suggest(key, known)}`;
      this.findings.problem(where === "" ? key : `${where}.${key}`, message);
    }
  }

  #record(value: unknown, where: string, known?: readonly string[]): Inputs {
    if (!isRecord(value)) this.#wrong(where, value, "an object");
    else if (known) this.#keys(value, where, known);
    return isRecord(value) ? value : {};
  }

  #list(value: unknown, where: string): readonly unknown[] {
    if (!Array.isArray(value)) this.#wrong(where, value, "a list");
    return Array.isArray(value) ? value : [];
  }

  #texts(value: unknown, where: string): string[] {
    const texts = this.#list(value, where).map((item, index) => this.#text(item, `${where}[${index}]`));
    return texts.filter((text) => text !== "");
  }

  /** Gives "" once it has reported a problem. */
  #text(value: unknown, where: string): string {
    if (typeof value === "string" && value !== "") return value;
    this.#wrong(where, value, "text");
    return "";
  }

  #optionalText(value: unknown, where: string): string | undefined {
    return value === undefined || value === null ? undefined : this.#text(value, where);
  }

  #wrong(where: string, value: unknown, expected: string): void {
    const stated = JSON.stringify(inShort(value))?.slice(0, 80);
    this.findings.problem(
      where,
      stated ? `must be ${expected}, not ${stated}.` : `is missing. It must be ${expected}.`,
    );
  }
}

export const parseGraph = (root: Inputs, findings: Findings): Graph | undefined => new Reader(findings).graph(root);
