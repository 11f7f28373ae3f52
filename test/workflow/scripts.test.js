import t from "tap";
import { WorkflowStop } from "#pawl/core/workflow.js";
import { around, chain, DONE, edges, NOOP, on, play, ref, script, subgraph, tool } from "../support/graphs.js";

const body = (text) => `export async function run(ctx, inputs) {\n${text}\n}`;
const outputOf = ({ news }, node) => news.findLast((item) => item.node === node).output;

/** Each script in a subgraph of its own, one after the other whatever becomes of them. */
function inTurn(t, bodies, options) {
  const names = Object.keys(bodies);
  const graph = chain(Object.fromEntries(names.map((name) => [name, { type: "subgraph", ref: name }])), {
    subgraphs: Object.fromEntries(names.map((name) => [name, subgraph({ s: script(`${name}.js`) })])),
  });
  return play(t, graph, {
    ...options,
    files: Object.fromEntries(names.map((name) => [`${name}.js`, body(bodies[name])])),
  });
}

t.test("a script moves the arm on the embedded clock, and has the tools and nothing else", async (t) => {
  const files = {
    "main.py": "def run(ctx): ...",
    "main.js": `import { twice } from "./lib/maths.js";
      ${body(`const began = ctx.now();
        await ctx.tool("move", { seconds: twice(inputs.seconds) });
        const { value } = await ctx.tool("echo", { value: new Float32Array([1, 2]) });
        const error = await ctx.tool("mvoe").catch((error) => error);
        console.log("sum", value[0] + value[1]);
        globalThis.visits = (globalThis.visits ?? 0) + 1;
        return {
          took: Math.round(ctx.now() - began), typed: value instanceof Float32Array, visits, random: Math.random(),
          error: error instanceof Error && error.message,
          seen: ["process", "require", "fetch", "setTimeout", "Date"].filter((name) => name in globalThis),
        };`)}`,
    lib: { "maths.js": "export const twice = (x) => 2 * x;" },
  };
  const graph = chain({ a: script("main.py", { seconds: 1 }), b: script("main.js", { seconds: 2 }) });
  const lines = [];
  const run = await play(t, graph, { files, options: () => ({ log: (...line) => lines.push(line) }) });
  t.match(outputOf(run, "a"), { took: 2, typed: true, visits: 1, error: /Did you mean "move"/, seen: { length: 0 } });
  t.match(outputOf(run, "b"), { took: 4, visits: 1 }, "each visit has fresh globals");
  t.same(lines[0], ["a", "sum 3"]);
  await t.test("and does the same again", async (t) => {
    t.same((await play(t, graph, { files })).news.slice(1), run.news.slice(1));
  });
});

t.test("a script can count its own tries", async (t) => {
  const files = {
    "tries.js": body("const tries = (ctx.previous?.tries ?? 0) + 1; return { tries, again: tries < 3 };"),
  };
  const graph = chain({ a: script("tries.js") }, { edges: edges("START a") });
  const run = await play(
    t,
    { ...graph, conditional_edges: { a: on("again", { true: "a", false: "done" }) } },
    { files },
  );
  t.same(run.path, ["a", "a", "a", "done"]);
});

t.test("a script's mistakes are its node's errors", async (t) => {
  const { end, log } = await inTurn(t, {
    thrown: "const x = undefined;\nx.y;",
    loose: 'ctx.tool("move"); await ctx.sleep(0.1);',
    never: "await new Promise(() => {});",
    code: "return { f() {} };",
    list: "return [1];",
    input: 'await ctx.tool("move", { secnds: 1 });',
    flood: 'for (;;) ctx.tool("echo");',
    imported: 'await import("node:fs");',
  });
  t.match(
    end.caught.map(({ message }) => message),
    [
      /^thrown.js, line 3: Cannot read/,
      /without awaiting its call of move/,
      /can never come/,
      /could not be cloned/,
      /must return an object/,
      /Did you mean "seconds"/,
      /Only 64 calls/,
      /import/,
    ],
  );
  t.same(log, ["loose.s", "loose.s at rest"]);
});

t.test("a busy script is ended, and the next has a new worker", async (t) => {
  const run = await inTurn(
    t,
    { spin: "for (;;);", next: "return { fine: true };" },
    { settings: { scriptBusySeconds: 1.5 } },
  );
  t.match(run.end.caught[0], { node: "spin.s", code: "scriptBusy" });
  t.same(outputOf(run, "s"), { fine: true });
});

t.test("a greedy script is ended, whether it fills the heap or typed arrays", async (t) => {
  const bodies = {
    heap: "const all = []; for (;;) all.push(1.5);",
    typed: "const all = []; for (;;) all.push(new Uint8Array(2 ** 20).fill(1));",
  };
  const { end } = await inTurn(t, bodies, { settings: { scriptMegabytes: 32, scriptBusySeconds: 120 } });
  t.same(
    end.caught.map(({ code }) => code),
    ["scriptMemory", "scriptMemory"],
  );
});

t.test("a script cannot catch a stop", async (t) => {
  const extra = () => ({ trip: () => Promise.reject(new WorkflowStop("estop", "Pressed.")) });
  const bodies = { sly: 'try { await ctx.tool("trip"); } finally { await ctx.tool("move"); }' };
  const { end, calls } = await inTurn(t, bodies, { extra, options: () => ({ mayRecover: () => false }) });
  t.match(end, { status: "stopped", node: "sly.s", cause: { code: "estop" } });
  t.same(
    calls.map(({ name }) => name),
    ["trip"],
  );
});

t.test("nor its timeout", async (t) => {
  const files = { "a.js": body('for (;;) await ctx.tool("move").catch(() => {});') };
  const { end, log } = await play(t, around(subgraph({ a: script("a.js", {}, { timeout_seconds: 1.5 }) })), { files });
  t.match(end.caught, [{ code: "nodeTimeout" }]);
  t.same(log, ["sub.a", "sub.a", "sub.a at rest", "halt.recovery[0]"]);
});

t.test("a script cannot command the arm twice at once", async (t) => {
  const { end } = await inTurn(t, { both: 'await Promise.allSettled([ctx.tool("move"), ctx.tool("move")]);' });
  t.match(end, { status: "stopped", cause: { code: "armConflict", message: /both.s commands the arm twice/ } });
});

t.test("routers, lists of sends and a streaming script", async (t) => {
  const files = {
    "pick.js": body("return { route: inputs.route };"),
    "feed.js": body("for (let n = 1; ; n++) { ctx.publish({ n }); await ctx.sleep(1); }"),
  };
  const router = (route) => ({ type: "router", script: "pick.js", inputs: { route } });
  const sends = [3, 1].map((seconds) => ({ to: "each", inputs: { seconds: seconds + 0.5, value: seconds } }));
  const graph = (each) => ({
    version: 3,
    nodes: {
      feed: script("feed.js", {}, { streaming: true }),
      choose: router("go"),
      fan: router(sends),
      each,
      gather: tool("echo", { value: [ref("fan"), ref("feed.n")] }),
      other: NOOP,
      done: DONE,
    },
    edges: edges("START feed", "START choose", "fan gather done", "each gather", "other done"),
    conditional_edges: { choose: on(null, { go: "fan", stay: "other" }), fan: on(null, { each: "each" }) },
  });
  const run = await play(t, graph(tool("wait", { value: ref("other.unset") })), { files });
  t.same(outputOf(run, "gather").value, [[{ value: 3 }, { value: 1 }], 4]);
  t.same(run.path, ["feed", "choose", "fan", "each", "each", "gather", "done"]);
  await t.test("sends are branches", async (t) => {
    t.equal((await play(t, graph(tool("move")), { files })).end.cause.code, "armConflict");
  });
});
