import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import t from "tap";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { inspectWorkflow, isWorkflow, loadWorkflow, parseInputs } from "#pawl/task/workflow/load.js";
import { pawl } from "../support/cli.js";
import {
  around,
  chain,
  DONE,
  edges,
  HALT,
  NOOP,
  on,
  ref,
  save,
  script,
  standInTools,
  subgraph,
  tool,
} from "../support/graphs.js";

const tools = standInTools();
const lines = (findings) => findings.map(({ where, message }) => `${where} ${message}`.trim());
const top = (nodes, paths, conditions) => ({
  version: 3,
  nodes: { ...nodes, done: DONE, halt: HALT },
  edges: edges(...paths),
  conditional_edges: conditions,
});
const [echo, move] = [tool("echo"), tool("move")];
const sub = (more) => around(subgraph({ a: echo }, more));

/** Each has just the problems given. */
const BROKEN = {
  "another version": [{ version: 2, states: {} }, "version must be the number 3, not 2"],
  "a misspelt key": [chain({ a: echo }, { subgrafs: {} }), /^subgrafs is not a key here. Did you mean "subgraphs"/],
  "a misspelt type": [chain({ a: { type: "tol", tool: "echo" } }), /^nodes.a.type .* Did you mean "tool"/],
  "a retired type": [chain({ a: { type: "service" } }), /^nodes.a.type .* retired/],
  "a reserved name": [top({ in: echo }, ["START done"]), "nodes.in has a reserved name"],
  "a bad timeout": [chain({ a: { ...echo, timeout_seconds: "5" } }), /^nodes.a.timeout_seconds must be a number/],
  "an unknown tool": [chain({ a: tool("ehco") }), /^nodes.a names "ehco".* Did you mean "echo"/],
  "a misspelt input": [
    chain({ a: tool("count", { valeu: 1 }) }),
    /"valeu". Did you mean "value"/,
    /gives count no "value"/,
  ],
  "a bad recovery": [
    top({ bad: { ...HALT, recovery: [{ tool: "mov" }] } }, ["START bad"]),
    /^nodes.bad.recovery\[0\] names/,
  ],
  "a required tool": [chain({ a: echo }, { requires: { tools: ["lidar"] } }), /^requires.tools names "lidar"/],
  "a misspelt edge": [top({ look: echo }, ["START look dnoe"]), /^nodes.look has an edge to "dnoe".* "done"\?/],
  "no start": [top({ a: echo }, ["a done"]), "edges has no edge from START"],
  "no end": [{ version: 3, nodes: { a: echo }, edges: edges("START a END") }, "nodes has no end node"],
  "an island": [top({ a: echo }, ["START done", "a done"]), "nodes.a cannot be reached"],
  "a dead end": [top({ a: echo }, ["START a"]), "nodes.a has no way out"],
  "an edge from a stream": [chain({ a: { ...echo, streaming: true } }), "nodes.a streams"],
  "a route from a noop": [top({ a: NOOP }, ["START a"], { a: on("x", { y: "done" }) }), "starts from a noop"],
  "a reference to no node": [
    chain({ look: echo, b: tool("echo", { value: ref("lok.value") }) }),
    /^nodes.b .* "look"\?/,
  ],
  "a reference ahead": [chain({ a: tool("echo", { value: ref("b.value") }), b: echo }), '"b" runs only after it'],
  "an undeclared input": [
    around(subgraph({ a: tool("echo", { value: ref("in.x") }) })),
    /^subgraphs.sub.nodes.a .* no input "x"/,
  ],
  "an input from nowhere": [sub({ inputs: { box: "Box" } }), 'nodes.call needs the input "box"'],
  "an empty placeholder": [
    chain({ a: tool("echo", { value: "{{target}}" }) }),
    'nodes.a.inputs.value needs the input "target"',
  ],
  "an output of no node": [sub({ outputs: { x: ref("b.value") } }), /^subgraphs.sub.outputs.x refers to "b.value"/],
  "an exit with no edge": [sub({ on_error: "fault" }), 'conditional_edges.call has no target for "fault"'],
  "an exit that is no noop": [
    around(subgraph({ a: echo }, { nodes: { a: echo, ok: echo } })),
    /lists "ok", which must be a noop/,
  ],
  "on_error as a node": [around(subgraph({ failed: NOOP })), /^subgraphs.sub.on_error /],
  "a subgraph in a subgraph": [
    around(subgraph({ a: { type: "subgraph", ref: "sub" } })),
    /only the top level may hold/,
  ],
  "a loop with no way out": [
    top({ a: echo, b: echo }, ["START a b"], { b: on("value", { x: "a" }) }),
    "nodes.a is in a loop that never ends (a, b)",
  ],
  "a loop whose way out is no exit": [
    { ...sub(), conditional_edges: { call: on("exit", { ok: "call", failed: "call", none: "done" }) } },
    "nodes.call is in a loop that never ends",
  ],
  "two branches that move": [
    top({ fork: echo, a: move, wait: echo, b: move }, ["START fork a done", "fork wait b done"]),
    'nodes.b commands the arm, and so does "a" on another branch from "fork"',
  ],
  "a subgraph that moves beside a move": [
    {
      ...top({ a: move, b: { type: "subgraph", ref: "sub" } }, ["START a done", "START b done"]),
      subgraphs: { sub: subgraph({ move }) },
    },
    'nodes.b commands the arm, and so does "a"',
  ],
  "a missing comma": ['{\n"version": 3\n"nodes": {}}', /^line [23], column \d+ is not valid JSON/],
  "a node stated twice": [
    JSON.stringify(chain({ a: echo })).replace('"a":', '"a":{},\n"a":'),
    /^line 2, column 1 repeats the key "a"/,
  ],
  "deep nesting": [`{"meta":${"[".repeat(50_000)}`, "is nested 50001 deep, and the limit is 32"],
  "too many nodes": [
    chain(Object.fromEntries(Array.from({ length: 499 }, (_, at) => [`n${at}`, NOOP]))),
    "has 501 nodes",
  ],
};

for (const [name, [graph, ...expected]] of Object.entries(BROKEN))
  t.test(name, async (t) => {
    const { workflow, problems } = await inspectWorkflow(save(t, graph), { tools });
    t.match(
      { workflow, found: lines(problems), count: problems.length },
      { workflow: undefined, found: expected, count: expected.length },
    );
  });

t.test("moves that exclude or follow each other are no conflict", async (t) => {
  const graph = top(
    { before: move, look: echo, ask: echo, left: move, right: move, after: move },
    ["START before ask", "before look after", "left after", "right after"],
    { ask: on("value", { l: "left", r: "right" }), after: on("value", { again: "before", stop: "done" }) },
  );
  t.same((await inspectWorkflow(save(t, graph), { tools })).problems, []);
});

t.test("scripts are compiled and not run", async (t) => {
  const run = "export function run(ctx) {}";
  const files = {
    "syntax.js": `${run}\nconst = 1;`,
    "norun.js": "export function main() {}",
    "node.js": `import "node:fs"; ${run}`,
    "up.js": `import "../other.js"; ${run}`,
    "lost.js": `import "./gone.js"; ${run}`,
    "fine.js": `// ctx.tool("commented")\nthrow new Error("ran"); export const run = (ctx) => ctx.tool("mvoe");`,
  };
  const nodes = [...Object.keys(files), "old.py"].map((file) => [file.slice(0, -3), script(file)]);
  const { problems, notes, ports } = await inspectWorkflow(save(t, chain(Object.fromEntries(nodes)), files), { tools });
  const expected = [
    /^nodes.syntax .* line 2: /,
    /^nodes.norun .*export async function run/,
    /imports "node:fs"/,
    /outside the graph's folder/,
    /gone.js is not in/,
    /^nodes.old .* needs a port/,
  ];
  t.match(lines(problems), expected);
  t.equal(problems.length, expected.length);
  t.same(ports, ["old.py"]);
  t.same(lines(notes), ['nodes.fine has a script that names "mvoe", which is not a tool. Did you mean "move"?']);
});

t.test("a script that moves beside a move is seen beforehand", async (t) => {
  const graph = top({ a: move, b: script("b.js") }, ["START a done", "START b done"]);
  const file = save(t, graph, { "b.js": 'export const run = (ctx) => ctx.tool("move");' });
  await t.rejects(loadWorkflow(file, { tools }), { code: "badWorkflow", message: /nodes.b commands the arm/ });
});

t.test("a file as people save it reads like a clean one", async (t) => {
  const file = save(t, chain({ a: tool("echo", { value: "http://cell/#1 /* kept */" }) }));
  const clean = await loadWorkflow(file, { tools });
  const text = readFileSync(file, "utf8").replaceAll("  ", "\t").replace('"noop"', '"noop",');
  writeFileSync(
    file,
    `\ufeff// mine\n\n${text.replace('"version": 3,', '"version": 3, /* a\n"b */').replace(/\s*}$/, ",}")}`.replaceAll(
      "\n",
      "\r\n",
    ),
  );
  t.same((await loadWorkflow(dirname(file), { tools })).top, clean.top);
});

t.test("inputs are an object that the graph uses", async (t) => {
  t.throws(() => parseInputs("[1]"), { code: "badInputs" });
  t.throws(() => parseInputs("{target: mug}"), { message: /needs double quotes/ });
  const file = save(
    t,
    chain({ a: tool("echo", { value: "the {{target}}" }) }, { meta: { defaults: { target: "mug" } } }),
  );
  await t.rejects(loadWorkflow(file, { tools, inputs: { traget: "cup" } }), { message: /Did you mean "target"/ });
  await t.rejects(loadWorkflow(file, { tools, inputs: { target: {} } }), { message: /needs text or a number/ });
});

t.test("a cell file in JSON is not taken for a workflow", async (t) => {
  const folder = t.testdir({
    "a.json": '{"cell":{"kind":"embedded"},"objects":{"nodes":{}}}',
    "b.json": '{"nodes": {',
  });
  t.same([isWorkflow(`${folder}/a.json`), isWorkflow(`${folder}/b.json`)], [false, true]);
});

t.test("the inputs of Pawl's own tools are checked by value", async (t) => {
  const graph = chain({ a: tool("{{policy_id}}.run", { prompt: "{{prompt}}", arm_id: 1 }), b: tool("sim.reset") });
  const { problems, notes } = await checkWorkflow(save(t, { ...graph, nodes: { ...graph.nodes, halt: undefined } }));
  t.match(lines(problems), [/^nodes.a cannot call policy.run: .*arm_id/, /^nodes.b cannot call sim.reset/]);
  t.match(lines(notes), [/needs the input "prompt"/]);
});

t.test("pawl check lists every problem by node, with notes and ports", async (t) => {
  const graph = around(
    subgraph({
      see: script("see.py"),
      go: tool("robot.go_to_pos"),
      open: tool("robot.open_gripper", { setle_steps: 3 }),
    }),
  );
  graph.conditional_edges.call.mapping.failed = "done";
  graph.nodes.halt = undefined;
  const file = save(t, graph);
  const { status, json } = await pawl(["check", file, "--json"]);
  t.equal(status, 1);
  t.match(json, {
    problems: [
      { file, where: "subgraphs.sub.nodes.go", message: /Did you mean "robot.go_to_pose"/ },
      { file, where: "subgraphs.sub.nodes.open", message: /Did you mean "settle_steps"/ },
      { file, where: "subgraphs.sub.nodes.see", message: /needs a port/ },
    ],
    notes: [{ file, where: "nodes.call", message: /takes any error \("failed"\) to the success "done"/ }],
    ports: [{ file, script: "see.py" }],
  });
});

t.test("the manual's graph needs its port, and nothing else", async (t) => {
  const page = readFileSync(new URL("../../docs/workflows.md", import.meta.url), "utf8");
  const block = (language) => page.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const file = save(t, block("json"));
  t.same((await checkWorkflow(file)).ports, ["hover.py"]);
  writeFileSync(`${dirname(file)}/hover.js`, block("js"));
  const { problems, notes } = await checkWorkflow(file);
  t.same([...problems, ...notes], []);
});
