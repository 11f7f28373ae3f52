import type { Clock } from "../../core/clock.js";
import { suggest } from "../../core/suggest.js";
import { type Inputs, WorkflowStop } from "../../core/workflow.js";
import { Branches } from "./branches.js";
import type { Calls } from "./calls.js";
import { exitsOf, type Node, OBSERVATION_STREAM, type Subgraph, type Workflow } from "./graph.js";
import { Outputs } from "./outputs.js";
import type { ScriptLimits } from "./scripts/script-worker.js";
import type { Scripts } from "./scripts/scripts.js";
import { follow, isRecord, NodeError, own, spellings } from "./values.js";
import type { Visits } from "./visits.js";
import { childOf } from "./waiting.js";
import { type Outcome, together, type Visit, Walk } from "./walk.js";

const MAX_SENDS = 64;
/** Tools read the cameras themselves, so the stream that the format injects is only a token. */
export const STREAM_TOKEN = { [OBSERVATION_STREAM]: { tool: "robot.get_observation" } };

export interface WorkflowSettings extends ScriptLimits {
  readonly nodeSeconds: number;
  readonly maxVisits: number;
  readonly maxCalls: number;
}

export interface Caught {
  readonly node: string;
  readonly code: string;
  readonly message: string;
}

export interface NodeParts {
  readonly workflow: Workflow;
  readonly clock: Clock;
  readonly settings: WorkflowSettings;
  readonly calls: Calls;
  readonly scripts: Scripts;
  readonly visits: Visits;
  stop(why: WorkflowStop): void;
  log(node: string, text: string): void;
}

/** What each type of node does. */
export class Nodes {
  /** The errors that became `on_error` exits. */
  readonly caught: Caught[] = [];
  /** The last node to start, and the last at the top level. */
  latest: { readonly id?: string; readonly top?: string } = {};
  /** Each subgraph's newest outputs, in the order of their first runs. */
  readonly #produced = new Map<string, Inputs>();
  readonly #returned = new Map<Node, Inputs>();
  #calls = 0;

  constructor(private readonly parts: NodeParts) {}

  readonly visit = async (visit: Visit): Promise<Outcome> => {
    const { visits, settings } = this.parts;
    const { scope, node, from, signal } = visit;
    signal.throwIfAborted();
    if (!node.streaming) this.latest = { id: node.id, top: scope.name === "" ? node.name : this.latest.top };
    const cap = node.maxVisits ?? settings.maxVisits;
    if (visits.count(node.id) >= cap) {
      const key = node.maxVisits === undefined ? "workflow.maxVisits" : "its max_visits";
      this.#stop(
        "loopCap",
        `${node.id} has run ${cap} times, and the graph loops to it again. End the loop, or raise ${key}.`,
      );
    }
    const isOpenEnded = node.streaming || node.type === "subgraph";
    const timeoutSeconds = node.timeoutSeconds ?? (isOpenEnded ? undefined : settings.nodeSeconds);
    return visits.run({ scope: scope.name, node: node.name, from, signal, timeoutSeconds }, async (signal, count) => {
      const output = await this.#act({ ...visit, signal }, count);
      return { output, ...(visit.sent === undefined && route(visit, output)) };
    });
  };

  #stop(code: string, message: string): never {
    const stop = new WorkflowStop(code, message);
    this.parts.stop(stop);
    throw stop;
  }

  async #act(visit: Visit, count: number): Promise<unknown> {
    const { calls, scripts, settings, workflow, log } = this.parts;
    const { node, outputs, branch, signal, sent = {} } = visit;
    if (node.type === "noop") return {};
    if (node.type === "end") return { status: node.detail };
    if (node.type === "subgraph") return this.#enter(workflow.subgraphs.get(node.detail) as Subgraph, visit);

    const unsent = Object.entries(node.inputs).filter(([name]) => !Object.hasOwn(sent, name));
    const inputs = { ...(await outputs.resolve(Object.fromEntries(unsent), signal)), ...sent };
    const publish = (value: unknown): void => {
      if (node.streaming && !signal.aborted) outputs.set(node.name, value);
    };
    const call = async (tool: string, inputs: Inputs, signal: AbortSignal): Promise<Inputs> => {
      // A stream polls for as long as its scope lasts.
      if (!node.streaming && ++this.#calls > settings.maxCalls) {
        const advice = "End the loop, or raise workflow.maxCalls.";
        this.#stop(
          "callCap",
          `${node.id} calls ${tool} after the run's ${settings.maxCalls} calls are spent. ${advice}`,
        );
      }
      return calls.call(tool, inputs, { node: node.id, signal, recovering: false, publish, branch });
    };
    if (node.type === "tool") return call(node.detail, inputs, signal);

    const previous = this.#returned.get(node);
    const doing = {
      node: node.id,
      visit: count,
      previous,
      signal,
      call,
      publish,
      log: (text: string) => log(node.id, text),
    };
    const output = (await scripts.run(node.detail, inputs, doing)) ?? {};
    if (!isRecord(output)) throw new NodeError("nodeFailed", `${node.detail} must return an object of named outputs.`);
    this.#returned.set(node, output);
    if (node.type === "script") return output;
    if (typeof output.route === "string") return output.route;
    if (Array.isArray(output.route)) return this.#send(output.route, visit);
    throw new NodeError("unmappedRoute", `${node.detail} must return { route: "key" } or { route: [{ to, inputs }] }.`);
  }

  /** Runs a copy of a node for each entry of a router's list, and follows none of the copies' edges. */
  async #send(list: readonly unknown[], visit: Visit): Promise<unknown[]> {
    if (list.length > MAX_SENDS)
      throw new NodeError("unmappedRoute", `It sends to ${list.length} nodes, and the limit is ${MAX_SENDS}.`);
    const fit = [...visit.scope.nodes.values()].filter(
      ({ type, streaming }) => !streaming && type !== "end" && type !== "router",
    );
    const sends = list.map((entry) => {
      const { to, inputs } = isRecord(entry) ? entry : ({} as Inputs);
      const node = fit.find(({ name }) => name === to);
      if (node && isRecord(inputs ?? {})) return { node, sent: (inputs ?? {}) as Inputs };
      const hint = node
        ? "Its inputs must be an object."
        : suggest(
            String(to),
            fit.map(({ name }) => name),
          );
      throw new NodeError("unmappedRoute", `It cannot send to "${to}". ${hint}`);
    });
    const life = childOf(visit.signal);
    const branches = new Branches(visit.branch);
    const copy = (send: (typeof sends)[number]) =>
      this.visit({
        ...visit,
        ...send,
        from: visit.node.name,
        signal: life.signal,
        branch: branches.open(send.node.name),
      });
    return (await together(sends, life, copy).finally(life.end)).map(({ output }) => output);
  }

  async #enter(subgraph: Subgraph, visit: Visit): Promise<Inputs> {
    const { clock } = this.parts;
    const outputs = new Outputs(clock, await this.#bind(subgraph, visit));
    let last: Node | undefined;
    let exit: string | undefined;
    try {
      last = await new Walk(clock, subgraph, outputs, visit, this.visit).run();
    } catch (error) {
      // Its own timeout is an error like any other, but what ends the scope around it is not for it to catch.
      const isOwn = error instanceof NodeError && (!visit.signal.aborted || error.node === visit.node.id);
      if (!isOwn || subgraph.onError === undefined) throw error;
      this.caught.push({ node: error.node ?? visit.node.id, code: error.code, message: error.message });
      exit = subgraph.onError;
    }
    exit ??= exitOf(subgraph, last, outputs);
    const bound = [...subgraph.outputs].flatMap(([name, path]) => {
      try {
        return [[name, outputs.read(path)]];
      } catch {
        // Each exit binds only what the nodes on its way gave.
        return [];
      }
    });
    this.#produced.set(subgraph.name, Object.fromEntries(bound));
    return { ...Object.fromEntries(bound), exit, _exit: exit };
  }

  async #bind({ name, inputs }: Subgraph, { node, outputs, signal, sent = {} }: Visit): Promise<Inputs> {
    const bound = new Map<string, unknown>(Object.entries(STREAM_TOKEN));
    const producers = [this.parts.workflow.inputs, ...this.#produced.values()];
    for (const input of inputs) {
      let why = "";
      const { passed } = await outputs.resolve({ passed: own(node.inputs, input) }, signal).catch((error): Inputs => {
        signal.throwIfAborted();
        why = ` ${error.message}`;
        return {};
      });
      const produced = producers.findLast((producer) => Object.hasOwn(producer, input))?.[input];
      const value = own(sent, input) ?? passed ?? bound.get(input) ?? produced ?? null;
      if (value === null) throw new NodeError("missingInput", `Nothing has given ${name} its input "${input}".${why}`);
      bound.set(input, value);
    }
    return Object.fromEntries(bound);
  }
}

function exitOf(subgraph: Subgraph, last: Node | undefined, outputs: Outputs): string {
  const { name, exitField } = subgraph;
  if (!last) throw new NodeError("noEnd", `${name} ran out of nodes before END. Only a conditional edge makes a loop.`);
  const stated = exitField === undefined ? [last.name] : spellings(outputs.read(`${last.name}.${exitField}`));
  const exit = stated.find((value) => exitsOf(subgraph).includes(value));
  if (exit !== undefined) return exit;
  throw new NodeError("unmappedRoute", `${name} left by "${stated[0]}", which is not in its exit.success_values.`);
}

function route({ scope, node }: Visit, output: unknown): { route: string; target: string } | undefined {
  const condition = scope.conditions.get(node.name);
  if (!condition || node.type === "end" || (node.type === "router" && Array.isArray(output))) return undefined;
  const stated = spellings(node.type === "router" ? output : follow(`${node.name}.${condition.field}`, output));
  const route = stated.find((value) => condition.mapping.has(value));
  if (route !== undefined) return { route, target: condition.mapping.get(route) as string };
  const hint = suggest(stated[0], [...condition.mapping.keys()]);
  throw new NodeError("unmappedRoute", `It gave "${stated[0]}", which its conditional edge does not map. ${hint}`);
}
