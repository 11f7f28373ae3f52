// What a graph's searches found has to be accounted for, whatever became of it.
import t from "tap";
import { Desk, IN_BIN } from "../operator/desk.js";
import { chain, save, script, tool } from "../support/graphs.js";
import { LONG } from "../support/long.js";

const FIND = tool("pawl.find", { outside: "bin" });
const BEYOND_THE_SEARCH = [0.5, -0.42, 0.024];
const files = { "wait.js": "export const run = (ctx) => ctx.sleep(0.2);" };

/** Searches twice, and in between a person carries off the red cube. */
async function searchTwice(t, settings, to, before = {}) {
  const desk = await Desk.open({ "embedded.seed": 2, "recovery.patienceSeconds": 0.5, ...settings });
  const graph = chain({ ...before, first: FIND, wait: script("wait.js"), second: FIND });
  graph.nodes.halt = { type: "end", status: "failure" };
  await desk.give("task", { workflow: save(t, graph, files) });
  await desk.until(() => desk.news.some(({ node }) => node === "wait"));
  await desk.give("pause");
  await desk.carry("red cube", to(desk.world.cube("red cube").pose.position));
  await desk.give("resume");
  await desk.ended();
  await desk.close();
  const names = desk.news.flatMap(({ state, output }) => (state === "finished" && output?.name) || []);
  return { ...desk.results.at(-1), names };
}

const ASK = { ask: tool("gate.verify", { effect: "in(blue cube, bin)", optional: true, look_around: false }) };

t.test("a thing that has left the search area, and is not in the container, is not cleared", async (t) => {
  await t.test("with a name", async (t) => {
    const run = await searchTwice(t, {}, () => BEYOND_THE_SEARCH, ASK);
    t.not(run.outcome, "achieved");
    t.match(run.cause.message, "in(red cube, bin)");
  });
  await t.test("without one", async (t) => {
    const run = await searchTwice(t, { "perception.names": false }, () => BEYOND_THE_SEARCH, ASK);
    t.match(run, { outcome: "unverified", cause: { code: "unconfirmed", message: "in(everything, bin)" } });
  });
});

t.test("a thing with no name keeps its number when it is moved, so that it is counted once", LONG, async (t) => {
  const settings = { "perception.names": false };
  const { names } = await searchTwice(t, settings, () => [0.35, -0.02, 0.024]);
  t.same(names, ["thing #1", "thing #1"]);
});

t.test("a confirmed thing that cannot be seen at the end is named", LONG, async (t) => {
  const desk = await Desk.open({ "embedded.seed": 2 });
  await desk.carry("red cube", IN_BIN);
  const graph = chain({ verify: tool("gate.verify", { effect: "in(red cube, bin)" }), wait: script("wait.js") });
  graph.nodes.halt = { type: "end", status: "failure" };
  await desk.give("task", { workflow: save(t, graph, files) });
  await desk.until(() => desk.news.some(({ node }) => node === "wait"));
  await desk.give("pause");
  await desk.carry("red cube", BEYOND_THE_SEARCH);
  await desk.give("resume");
  await desk.ended();
  await desk.close();
  t.ok(desk.news.some(({ text }) => text === "in(red cube, bin) was confirmed earlier, and cannot be seen now."));
});
