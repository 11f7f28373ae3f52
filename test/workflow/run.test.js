import t from "tap";
import { around, chain, DONE, edges, HALT, NOOP, on, play, ref, subgraph, tool } from "../support/graphs.js";

const valueAt = ({ calls }, node) => calls.findLast((call) => call.node === node).inputs.value;

t.test("references reach fields, indices, typed arrays and the run's inputs", async (t) => {
  const run = await play(
    t,
    chain({
      a: tool("cloud"),
      b: tool("echo", { value: [ref("a.list[0].x"), ref("a.list.-1.x"), { deep: ref("a.points.1") }, ref("in.n")] }),
    }),
    {
      inputs: { n: 7 },
      extra: () => ({ cloud: async () => ({ list: [{ x: 1 }, { x: 2 }], points: new Float32Array(3000).fill(0.5) }) }),
    },
  );
  t.same(valueAt(run, "b"), [1, 2, { deep: 0.5 }, 7]);
  t.same(run.end, { status: "success", node: "done", caught: [], recovery: [] });
  t.match(run.news[0], { type: "graph", scopes: [{ name: "", edges: [{ from: "START", to: "a" }] }] });
  t.match(run.news[1], { node: "a", visit: 1, state: "started", from: "START" });
  t.same(run.news[2].output, { list: [{ x: 1 }, { x: 2 }], points: "3000 items" }, "news holds no points");
});

t.test("a reference to a field that is not there names the node and the likely field", async (t) => {
  const { end } = await play(t, chain({ a: tool("echo", { value: 1 }), b: tool("echo", { value: ref("a.valeu") }) }));
  t.match(end, { status: "error", node: "b", cause: { code: "badReference", message: /Did you mean "value"/ } });
});

t.test("placeholders are filled from inputs and defaults, and stay text", async (t) => {
  const target = 'mug", "type": "end';
  const graph = chain(
    { a: tool("{{which}}", { value: ["put the {{target}} in the {{ container }}", "{{n}}"] }) },
    { meta: { defaults: { container: "bin", target: "cube", which: "echo" } } },
  );
  t.strictSame(valueAt(await play(t, graph, { inputs: { target, n: 3 } }), "a"), [`put the ${target} in the bin`, 3]);
});

t.test("branches run together in steps, and the first to arrive starts a join", async (t) => {
  const run = await play(t, {
    version: 3,
    nodes: {
      slow: tool("wait", { seconds: 2 }),
      quick: tool("wait"),
      after: tool("echo"),
      join: tool("echo"),
      last: NOOP,
      done: DONE,
    },
    edges: edges("START slow join last done", "START quick after join"),
  });
  t.same(run.path, ["slow", "quick", "join", "after", "last", "done"]);
  t.same(
    run.calls.map(({ at }) => at),
    [0, 0, 2, 2],
  );
});

t.test("eight nodes run at once, and the ninth waits", async (t) => {
  const names = [..."abcdefghi"];
  const nodes = Object.fromEntries(names.map((name) => [name, tool("wait")]));
  const run = await play(t, {
    version: 3,
    nodes: { ...nodes, done: DONE },
    edges: edges(...names.map((name) => `START ${name} done`)),
  });
  t.same(
    run.calls.map(({ at }) => at),
    [0, 0, 0, 0, 0, 0, 0, 0, 1],
  );
});

t.test("a failure that is reached beside a success is the end", async (t) => {
  const { end } = await play(t, {
    version: 3,
    nodes: { done: DONE, halt: HALT },
    edges: edges("START done", "START halt"),
  });
  t.match(end, { status: "failure", node: "halt" });
});

t.test("a conditional edge loops, by Python's spelling of a boolean", async (t) => {
  const run = await play(t, {
    version: 3,
    nodes: { body: tool("echo"), test: tool("count", { value: 3 }), done: DONE },
    edges: edges("START body test"),
    conditional_edges: { test: on("enough", { True: "done", False: "body" }) },
  });
  t.equal(run.path.join(" "), "body test body test body test done");
  const routes = run.news.filter(({ route }) => route).map(({ visit, route }) => `${visit} ${route}`);
  t.same(routes, ["1 False", "2 False", "3 True"]);
});

t.test("a value with no edge is an error", async (t) => {
  const graph = chain({ a: tool("echo", { value: "fuond" }) }, { edges: edges("START a") });
  const { end } = await play(t, { ...graph, conditional_edges: { a: on("value", { found: "done" }) } });
  t.match(end, { status: "error", node: "a", cause: { code: "unmappedRoute", message: /Did you mean "found"/ } });
});

t.test("a subgraph's inputs come from its caller, then from earlier outputs, then from the run", async (t) => {
  const inputs = { x: "str", y: "str", z: "str", observation_stream: "ObservationStream" };
  const graph = chain(
    {
      first: { type: "subgraph", ref: "maker" },
      second: { type: "subgraph", ref: "user", inputs: { x: "caller", y: null } },
    },
    {
      subgraphs: {
        maker: subgraph(
          { a: tool("echo", { value: "maker" }) },
          { outputs: { x: ref("a.value"), y: ref("a.value"), z: ref("a.none") } },
        ),
        user: subgraph(
          { b: tool("echo", { value: Object.keys(inputs).map((name) => ref(`in.${name}`)) }) },
          { inputs },
        ),
      },
    },
  );
  const run = await play(t, graph, { inputs: { x: "run", y: "run", z: "run" } });
  t.match(valueAt(run, "user.b"), ["caller", "maker", "run", Object]);
  await t.test("and one that nothing gave is not for on_error", async (t) => {
    t.match((await play(t, graph)).end, {
      status: "error",
      node: "second",
      cause: { code: "missingInput" },
      caught: { length: 0 },
    });
  });
});

t.test("an exit may be a field of the last node, and must be declared", async (t) => {
  const exit = { router_field: "value", success_values: ["ok"] };
  const graph = (value) =>
    around({ nodes: { a: tool("echo", { value }) }, edges: edges("START a END"), exit, on_error: "failed" });
  await t.test("declared", async (t) => t.equal((await play(t, graph("ok"))).end.status, "success"));
  await t.test("not", async (t) =>
    t.match((await play(t, graph("odd"))).end.cause, { code: "unmappedRoute", message: /"odd"/ }),
  );
});

t.test("on_error turns an error into an exit, once its other branches are at rest", async (t) => {
  const run = await play(
    t,
    around(subgraph({ go: tool("move"), bad: tool("fail") }, { edges: edges("START go ok END", "START bad ok") })),
  );
  t.same(run.log, ["sub.go", "sub.bad", "sub.go at rest", "halt.recovery[0]"]);
  t.match(run.end, { status: "failure", cause: { code: "failureEnd", message: /sub.bad: no luck/ } });
  t.same(run.end.caught, [{ node: "sub.bad", code: "nodeFailed", message: "no luck" }]);
  t.ok(run.news.some(({ node, state }) => node === "go" && state === "cancelled"));
});

const ticker = (clock) => ({
  ticks: ({ value: failAt }, { publish, signal }) =>
    new Promise((resolve, reject) => {
      const tick = (count) => {
        if (signal.aborted) return resolve({});
        if (count === failAt) return reject(new Error("the camera froze"));
        publish({ count });
        clock.after(0.5, () => tick(count + 1));
      };
      clock.after(0.5, () => tick(1));
    }),
  mute: () => new Promise(() => {}),
});
const streaming = (name, value) =>
  around(
    subgraph(
      {
        feed: tool(name, { value }, { streaming: true }),
        a: tool("wait", { value: ref("feed.count"), seconds: 1.2 }),
        b: tool("echo", { value: ref("feed.count") }),
      },
      { edges: edges("START a b ok END", "START feed") },
    ),
  );

t.test("a reference waits for a stream's first value, and then reads its newest", async (t) => {
  const run = await play(t, streaming("ticks"), { extra: ticker });
  t.same([valueAt(run, "sub.a"), valueAt(run, "sub.b"), run.end.status], [1, 3, "success"]);
  t.equal(run.news.findLast(({ node }) => node === "feed").state, "cancelled");
});

t.test("a stream that fails fails its scope", async (t) => {
  const run = await play(t, streaming("ticks", 2), { extra: ticker });
  t.match(run.end, { status: "failure", caught: [{ node: "sub.feed", message: "the camera froze" }] });
  t.notOk(run.path.includes("sub.b"));
});

t.test("a silent stream is waited for 60 s, and left behind after 2 more", async (t) => {
  const run = await play(t, streaming("mute"), { extra: ticker });
  t.match(run.end.caught, [{ node: "sub.a", message: /feed gave nothing in 60 s/ }]);
  t.equal(Math.round(run.seconds), 62);
});
