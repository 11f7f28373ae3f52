/** A small workflow's outline and its news, as the engine tells them. */
export const graph = (at, look = "look") => ({
  type: "graph",
  at,
  name: "tidy",
  scopes: [
    {
      name: "",
      nodes: [
        { name: "try", type: "subgraph", detail: "pick" },
        { name: "done", type: "end", detail: "success" },
        { name: "halt", type: "end", detail: "failure" },
      ],
      edges: [
        { from: "START", to: "try" },
        { from: "try", to: "try", when: "missed" },
        { from: "try", to: "done", when: "held" },
        { from: "try", to: "halt", when: "fault" },
      ],
    },
    {
      name: "pick",
      nodes: [{ name: look, type: "tool", detail: "gate.verify" }],
      edges: [
        { from: "START", to: look },
        { from: look, to: "END" },
      ],
    },
  ],
});

export const node = (at, name, state, more) => {
  const [inner, scope = ""] = name.split("/").reverse();
  return { type: "node", at, scope, node: inner, visit: 1, state, ...more };
};

/** One visit of the subgraph for each exit, and then the end that the last leads to. */
export function through(exits, pace = 1) {
  const news = exits.flatMap((route, i) => [
    node(0, "try", "started", { from: i === 0 ? "START" : "try", visit: i + 1 }),
    node(0, "pick/look", "started", { from: "START", visit: i + 1 }),
    route === "fault"
      ? node(0, "pick/look", "failed", { error: "the camera is covered" })
      : node(0, "pick/look", "finished", { output: { metres: pace } }),
    node(0, "try", "finished", { route }),
  ]);
  const end = exits.at(-1) === "held" ? "done" : "halt";
  news.push(node(0, end, "started", { from: "try" }), node(0, end, "finished"));
  return [graph(0), ...news.map((one, i) => ({ ...one, at: i * pace }))];
}
