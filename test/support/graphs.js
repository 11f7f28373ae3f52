import { join } from "node:path";
import { workflowSection } from "#pawl/app/config/sections/workflow.js";
import { SteppedClock } from "#pawl/sim/clock.js";
import { loadWorkflow } from "#pawl/task/workflow/load.js";
import { runWorkflow } from "#pawl/task/workflow/run.js";

export const tool = (name, inputs, more) => ({ type: "tool", tool: name, inputs, ...more });
export const script = (file, inputs, more) => ({ type: "script", script: file, inputs, ...more });
export const ref = (path) => ({ $ref: path });
export const NOOP = { type: "noop" };
export const DONE = { type: "end", status: "success" };
export const HALT = { type: "end", status: "failure", recovery: [{ tool: "echo", inputs: { value: "tidy" } }] };

/** "START a b" gives the edges from each name to the next. */
export const edges = (...paths) =>
  paths.map((path) => path.split(" ")).flatMap((names) => names.slice(1).map((to, at) => [names[at], to]));

export const on = (field, mapping) => ({ router_field: field, mapping });

/** The nodes in a row, and then a success. The failure end is there for its recovery. */
export const chain = (nodes, more) => ({
  version: 3,
  nodes: { ...nodes, done: DONE, halt: HALT },
  edges: edges(`START ${Object.keys(nodes).join(" ")} done`),
  ...more,
});

/** A subgraph of the nodes in a row, with the exits "ok" and "failed". */
export const subgraph = (nodes, more) => ({
  nodes: { ...nodes, ok: NOOP },
  edges: edges(`START ${Object.keys(nodes).join(" ")} ok END`),
  exit: { router_field: null, success_values: ["ok"] },
  on_error: "failed",
  ...more,
});

/** One call of the subgraph "sub", whose error leads to the failure end. */
export const around = (sub, node) => ({
  version: 3,
  nodes: { call: { type: "subgraph", ref: "sub", ...node }, done: DONE, halt: HALT },
  edges: edges("START call"),
  conditional_edges: { call: on("exit", { ok: "done", failed: "halt" }) },
  subgraphs: { sub },
});

/** Stand-in tools that take the cell's time. `move` needs 0.2 s to brake. */
export function standInTools(clock, log = []) {
  const lasting = (brakeSeconds) => (inputs, call) =>
    new Promise((resolve, reject) => {
      const cancel = clock.after(inputs.seconds ?? 1, () => {
        call.signal.removeEventListener("abort", brake);
        resolve({ value: inputs.value });
      });
      const brake = () => {
        cancel();
        clock.after(brakeSeconds, () => {
          log.push(`${call.node} at rest`);
          reject(new Error("braked"));
        });
      };
      call.signal.addEventListener("abort", brake);
    });
  const define = (run, more) => ({ moves: false, required: [], optional: ["value", "seconds"], run, ...more });
  let count = 0;
  return new Map([
    ["echo", define(async (inputs) => inputs)],
    ["count", define(async ({ value }) => ({ count: ++count, enough: count >= value }), { required: ["value"] })],
    ["wait", define(lasting(0))],
    ["move", define(lasting(0.2), { moves: true })],
    ["fail", define(() => Promise.reject(new Error("no luck")))],
  ]);
}

export function save(t, graph, files) {
  const text = typeof graph === "string" ? graph : JSON.stringify(graph, undefined, 2);
  return join(t.testdir({ ...files, "workflow.json": text }), "workflow.json");
}

const DEFAULTS = Object.fromEntries(Object.entries(workflowSection).map(([key, { spec }]) => [key, spec.default]));

/** Runs a graph on the embedded clock. `extra` and `options` are functions of that clock. */
export async function play(t, graph, { files, inputs, settings, extra, options, load = loadWorkflow } = {}) {
  const clock = new SteppedClock({ seed: 1, stepSeconds: 0.01, latencySeconds: { script: [0, 0] }, hangSeconds: 60 });
  const log = [];
  const calls = [];
  const tools = standInTools(clock, log);
  for (const [name, run] of Object.entries(extra?.(clock) ?? {}))
    tools.set(name, {
      moves: false,
      required: [],
      optional: ["value"],
      ...(typeof run === "function" ? { run } : run),
    });
  for (const [name, { run, ...signature }] of tools) {
    const logged = (given, call) => {
      log.push(call.node);
      calls.push({ name, inputs: given, node: call.node, recovering: call.recovering, at: clock.now() });
      return run(given, call);
    };
    tools.set(name, { ...signature, run: logged });
  }
  const workflow = await load(save(t, graph, files), { tools, inputs });
  const news = [];
  const running = runWorkflow(workflow, {
    clock,
    tools,
    settings: { ...DEFAULTS, ...settings },
    tell: (item) => news.push(item),
    ...options?.(clock, log),
  }).finally(() => clock.halt());
  await clock.run(() => {});
  const path = news
    .filter(({ state }) => state === "started")
    .map(({ scope, node }) => (scope ? `${scope}.${node}` : node));
  return { end: await running, news, path, log, calls, workflow, tools, seconds: clock.now() };
}
