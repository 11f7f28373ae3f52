import t from "tap";
import { WorkflowStop } from "#pawl/core/workflow.js";
import { loadWorkflow } from "#pawl/task/workflow/load.js";
import { around, chain, DONE, edges, HALT, NOOP, on, play, subgraph, tool } from "../support/graphs.js";

const TIDIED = [{ tool: "echo" }];

/** Hides from the checks that anything moves, as a script's computed names would. */
const load = (file, { tools }) =>
  loadWorkflow(file, { tools: new Map([...tools].map(([name, one]) => [name, { ...one, moves: false }])) });

const endless = (more) => ({
  version: 3,
  nodes: { again: tool("echo", { value: "more" }, more), done: DONE, halt: HALT },
  edges: edges("START again"),
  conditional_edges: { again: on("value", { more: "again", enough: "done" }) },
});

t.test("a graph that loops for ever is stopped, and recovered from", async (t) => {
  const { end, calls } = await play(t, endless());
  t.match(end, { status: "stopped", node: "again", cause: { code: "loopCap", message: /again has run 200 times/ } });
  t.same(end.recovery, TIDIED);
  t.equal(calls.length, 201);
  t.match(calls.at(-1), { recovering: true, inputs: { value: "tidy" } });
});

t.test("a node's own cap holds over all visits of its subgraph, and on_error does not catch it", async (t) => {
  const graph = around(subgraph({ bad: tool("fail", {}, { max_visits: 3 }) }));
  graph.conditional_edges.call.mapping.failed = "call";
  const { end } = await play(t, graph);
  t.match(end, { status: "stopped", node: "sub.bad", cause: { code: "loopCap" }, caught: { length: 3 } });
});

t.test("the calls of a run are counted", async (t) => {
  t.equal((await play(t, endless(), { settings: { maxCalls: 5 } })).end.cause.code, "callCap");
});

t.test("a timeout brakes the tool before anything else happens", async (t) => {
  const run = await play(t, around(subgraph({ go: tool("move", { seconds: 9 }, { timeout_seconds: 2 }) })));
  t.same(run.log, ["sub.go", "sub.go at rest", "halt.recovery[0]"]);
  t.match(run.end.caught, [{ node: "sub.go", code: "nodeTimeout" }]);
});

t.test("a subgraph's own timeout is its error exit", async (t) => {
  const graph = around(subgraph({ a: tool("wait"), b: tool("wait"), c: tool("wait") }), { timeout_seconds: 1.5 });
  const run = await play(t, graph);
  t.match(run.end, { status: "failure", caught: [{ node: "call", code: "nodeTimeout" }] });
  t.notOk(run.path.includes("sub.c"));
});

t.test("an answer after the timeout is no success", async (t) => {
  const extra = (clock) => ({ deaf: () => new Promise((resolve) => clock.after(2, () => resolve({}))) });
  const { end } = await play(t, chain({ a: tool("deaf") }), { extra, settings: { nodeSeconds: 1 } });
  t.match(end, { status: "error", node: "a", cause: { code: "nodeTimeout" } });
  t.same(end.recovery, TIDIED);
});

t.test("a tool that keeps the arm after its timeout stops the run, and nothing else gets the arm", async (t) => {
  const extra = () => ({ stuck: { moves: true, run: () => new Promise(() => {}) } });
  const { end } = await play(t, around(subgraph({ a: tool("stuck", {}, { timeout_seconds: 1 }) })), { extra });
  t.match(end, { status: "stopped", cause: { code: "toolStuck" }, recovery: { length: 0 } });
});

t.test("the arm has one owner", async (t) => {
  const [move, wait] = [tool("move"), tool("wait", { seconds: 3 })];
  const fork = (nodes, ...paths) => ({
    version: 3,
    nodes: { ...nodes, done: DONE, halt: HALT },
    edges: edges(...paths),
  });
  const cases = {
    "two moves at once": [fork({ a: move, b: move }, "START a done", "START b done"), "a and b", 1],
    "two branches whose moves happen not to overlap": [
      fork({ a: move, c: NOOP, w: wait, b: move }, "START a c done", "START w b done"),
      "a and b",
      1,
    ],
    "two subgraphs": [
      {
        ...fork(
          { x: { type: "subgraph", ref: "one" }, y: { type: "subgraph", ref: "two" } },
          "START x done",
          "START y done",
        ),
        subgraphs: { one: subgraph({ a: move }), two: subgraph({ w: wait, b: move }) },
      },
      "one.a and two.b",
      1,
    ],
    "a stream that moves": [
      fork({ a: { ...move, streaming: true }, b: move }, "START a", "START b done"),
      "a and b",
      1,
    ],
  };
  for (const [name, [graph, who, moves]] of Object.entries(cases))
    await t.test(name, async (t) => {
      const { end, calls } = await play(t, graph, { load });
      t.match(end, {
        status: "stopped",
        cause: { code: "armConflict", message: `${who} command the arm from two branches` },
      });
      t.equal(calls.filter(({ name }) => name === "move").length, moves, "the second never starts");
      t.same(end.recovery, TIDIED);
    });
  await t.test("and passes along edges, beside a branch that only looks", async (t) => {
    const graph = fork({ a: move, w: wait, b: move, c: move }, "START a b c done", "START w b");
    t.equal((await play(t, graph)).end.status, "success");
  });
});

t.test(
  "recovery after an uncaught error is that of the nearest failure end, and goes on past a bad step",
  async (t) => {
    const near = { ...HALT, recovery: [{ tool: "fail" }, { tool: "move" }] };
    const graph = {
      version: 3,
      nodes: { a: tool("echo", { value: "ok" }), b: tool("fail"), far: HALT, near, done: DONE },
      edges: edges("START a"),
      conditional_edges: { a: on("value", { ok: "b", bad: "far" }), b: on("value", { ok: "done", bad: "near" }) },
    };
    const options = (_clock, log) => ({ beforeRecovery: async ({ status }) => log.push(`set down after ${status}`) });
    const { end, log } = await play(t, graph, { options });
    t.same(end.cause, { code: "nodeFailed", message: "b failed: no luck" });
    t.same(end.recovery, [{ tool: "fail", error: "no luck" }, { tool: "move" }]);
    t.same(log.slice(2), ["set down after error", "near.recovery[0]", "near.recovery[1]"]);
  },
);

t.test("a stop from outside", async (t) => {
  const stopAt = (latched) => (clock, log) => {
    const stop = new AbortController();
    clock.after(0.5, () => stop.abort(new WorkflowStop("why", "Because.")));
    return { signal: stop.signal, mayRecover: () => !latched, beforeRecovery: async () => log.push("set down") };
  };
  const graph = around(subgraph({ go: tool("move") }));
  await t.test("is recovered from once the arm is at rest", async (t) => {
    const { end, log } = await play(t, graph, { options: stopAt(false) });
    t.match(end, { status: "stopped", node: "sub.go", cause: { code: "why" }, caught: { length: 0 } });
    t.same(log, ["sub.go", "sub.go at rest", "set down", "halt.recovery[0]"]);
  });
  await t.test("unless it is latched", async (t) => {
    t.same((await play(t, graph, { options: stopAt(true) })).log, ["sub.go", "sub.go at rest"]);
  });
});

t.test("a stop within a recovery ends it, and is no success", async (t) => {
  const graph = chain({ a: NOOP });
  graph.nodes.done = { ...DONE, recovery: [{ tool: "trip" }, { tool: "move" }] };
  const extra = () => ({ trip: () => Promise.reject(new WorkflowStop("estop", "Pressed.")) });
  const { end } = await play(t, graph, { extra });
  t.match(end, { status: "stopped", cause: { code: "estop" } });
  t.same(end.recovery, [{ tool: "trip", error: "Pressed." }]);
});

t.test("if what is held cannot be set down, no recovery opens the fingers", async (t) => {
  const options = () => ({ beforeRecovery: () => Promise.reject(new Error("blocked")) });
  const { end } = await play(t, chain({ a: tool("fail") }), { options });
  t.match(end, { status: "error", node: "a", recovery: { length: 0 } });
});
