// Graphs on the embedded cell, under the real gate and guard.

import { join } from "node:path";
import t from "tap";
import { Journal } from "#pawl/app/operator/journal.js";
import { Desk, SORT } from "../operator/desk.js";
import { CLEAN } from "../support/episode.js";
import { chain, DONE, edges, on, ref, save, script, tool } from "../support/graphs.js";

const OPEN = { type: "end", status: "failure", recovery: [{ tool: "robot.open_gripper" }] };
const PICK = {
  find: tool("pawl.find", { name: "red cube" }),
  grasp: tool("pawl.grasp", { obb: ref("find.obb"), object: "red cube" }),
};
const PLACE = {
  bin: tool("pawl.locate", { name: "bin" }),
  place: tool("pawl.place", { obb: ref("bin.obb"), held: ref("find.obb") }),
  verify: tool("gate.verify", { effect: "in(red cube, bin)" }),
};
const CYCLE = tool("policy.run", { prompt: SORT, gripper_cycle_termination: true, max_windows: 70 });
const FAR = tool("robot.go_to_pose", {
  pose: { position: { x: 3, y: 0, z: 1 }, rotation: { w: 0, x: 1, y: 0, z: 0 } },
});

const TRY = {
  "try.js": `export const run = (ctx) => ctx.tool("robot.go_to_pose", ${JSON.stringify(FAR.inputs)}).catch(() => ({}));`,
};

/** The nodes in a row. A failure opens the fingers, as GaP's graphs do. */
function row(nodes) {
  const graph = chain(nodes);
  return { ...graph, nodes: { ...graph.nodes, halt: OPEN } };
}

async function begin(t, graph, { settings, files, options, ...order } = {}) {
  const desk = await Desk.open({ "embedded.seed": 2, ...settings }, options);
  await desk.give("task", { workflow: save(t, graph, files), ...order });
  return desk;
}

async function finish(desk) {
  await desk.ended();
  const { grip } = desk.body;
  const setDown = desk.news.some(({ text }) => text?.includes("would drop"));
  return { ...desk.results.at(-1), grip, drops: desk.drops, setDown, truth: await desk.close() };
}

const play = async (...given) => finish(await begin(...given));
const entered = (desk, name) => desk.until(() => desk.news.some(({ node }) => node === name));

t.test("a gripper cycle on air is no success", async (t) => {
  const settings = { "embedded.disturb": "miss" };
  await t.test("if the graph verifies nothing", async (t) => {
    const run = await play(t, row({ CYCLE }), { settings });
    t.match(run, { outcome: "unverified", cause: { code: "nothingVerified" }, truth: { success: false } });
  });
  await t.test("if it goes on past a failed verdict", async (t) => {
    const run = await play(t, row({ CYCLE, verify: PLACE.verify }), { settings });
    t.match(run, { outcome: "needs_person", cause: { code: "refuted" }, workflow: { count: 0 }, truth: CLEAN });
  });
});

t.test("a task names what must hold, whatever the graph verifies", async (t) => {
  await t.test("and it does", async (t) => {
    const run = await play(t, row({ CYCLE }), { task: SORT });
    t.match(run, { outcome: "achieved", workflow: { count: 1 }, truth: { ...CLEAN, success: true } });
  });
  await t.test("and the graph did nothing", async (t) => {
    const run = await play(t, row({ look: tool("robot.get_ee_pose") }), { task: SORT });
    t.match(run, { outcome: "needs_person", cause: { code: "refuted", message: "in(red cube, bin)" } });
  });
});

t.test("an error that a script swallows on the way to success is not achieved", async (t) => {
  const run = await play(t, row({ attempt: script("try.js") }), { files: TRY });
  t.match(run, { outcome: "unverified", cause: { code: "errorIgnored" } });
});

t.test("a failed run sets down what it holds before its recovery opens the fingers", async (t) => {
  const run = await play(t, row({ ...PICK, FAR }));
  t.match(run, { outcome: "needs_person", grip: "open", drops: 0, workflow: { holding: false }, truth: CLEAN });
});

t.test("fingers that are opened after a lapse set down what they hold", async (t) => {
  const open = tool("robot.open_gripper");
  await t.test("a turn that ran out of windows in mid-air", async (t) => {
    const run = await play(t, row({ turn: tool("policy.run", { prompt: SORT, max_seconds: 3.2 }), open }));
    t.match(run, { cause: { code: "windowsSpent" }, grip: "open", drops: 0, setDown: true });
  });
  await t.test("a move whose error a script has caught", async (t) => {
    const run = await play(t, row({ ...PICK, attempt: script("try.js"), open }), { files: TRY });
    t.match(run, { cause: { code: "errorIgnored" }, grip: "open", drops: 0, setDown: true });
  });
});

t.test("a verdict on one thing says nothing of another that was handled", async (t) => {
  const turn = tool("policy.run", { prompt: "wait", object: "blue cube", max_windows: 1, settle_steps: 0 });
  const verify = tool("gate.verify", { effect: "held(red cube)" });
  const run = await play(t, row({ turn, ...PICK, verify }));
  t.match(run, { outcome: "unverified", cause: { code: "nothingVerified", message: "blue cube after turn" } });
});

t.test("a grasp goes on after a pause in its lift, and a placement that names its effect is judged", async (t) => {
  const place = tool("pawl.place", { ...PLACE.place.inputs, object: "red cube", target: "bin" });
  const desk = await begin(t, row({ ...PICK, bin: PLACE.bin, place }));
  await desk.until(() => desk.body.grip === "holding" && desk.body.tool.position[2] > 0.04);
  await desk.give("pause");
  await desk.wait(0.5);
  await desk.give("resume");
  t.match(await finish(desk), { cause: { code: "nothingVerified" }, workflow: { count: 1 }, drops: 0 });
});

t.test("a policy with no start pose starts again from where the graph first began", async (t) => {
  const turn = tool("policy.run", { prompt: SORT, max_windows: 2, settle_steps: 0 });
  const desk = await Desk.open({ "embedded.seed": 2 });
  desk.session.parts.skill.startJoints = undefined;
  await desk.give("task", { workflow: save(t, row({ start: tool("robot.get_ee_pose"), turn, FAR })) });
  await desk.ended();
  await desk.answer("retry");
  await desk.until(() => desk.results.length === 2);
  await desk.close();
  const [first, second] = desk.news.flatMap(({ node, output }) => (node === "start" && output?.pose.position) || []);
  t.ok(Math.hypot(first.x - second.x, first.y - second.y, first.z - second.z) < 0.01);
});

t.test("without a recovery it keeps hold, and says so", async (t) => {
  const graph = row({ ...PICK, FAR });
  const run = await play(t, { ...graph, nodes: { ...graph.nodes, halt: { type: "end", status: "failure" } } });
  t.match(run, { grip: "holding", workflow: { holding: true }, cause: { message: "may hold something" } });
});

t.test("a stop runs no recovery, and after it the graph starts again with an empty hand", async (t) => {
  const desk = await begin(t, row({ ...PICK, ...PLACE }));
  await entered(desk, "place");
  await desk.wait(1);
  await desk.give("stop");
  t.match(await desk.ended(), { task: { outcome: "stopped", workflow: { holding: true } } });
  t.ok((await desk.drift(1)) < 0.001);
  t.equal(desk.body.grip, "holding");
  await desk.give("resume");
  t.match(await finish(desk), { outcome: "achieved", drops: 0, truth: { ...CLEAN, success: true } });
});

t.test("a pause holds the graph where it is, and uses up no timeout", async (t) => {
  const desk = await begin(t, row({ ...PICK, ...PLACE, place: { ...PLACE.place, timeout_seconds: 8 } }));
  await entered(desk, "place");
  await desk.wait(1);
  await desk.give("pause");
  await desk.wait(0.5);
  t.ok((await desk.drift(8)) < 0.001);
  await desk.give("resume");
  const run = await finish(desk);
  t.match(run, { outcome: "achieved", drops: 0, truth: { ...CLEAN, success: true } });
  t.equal(run.workflow.path.filter((node) => node === "grasp").length, 1);
});

t.test("after a restart nothing moves, and what was counted has to be seen again", async (t) => {
  const file = join(t.testdir(), "journal.json");
  const graph = row({ ...PICK, ...PLACE, home: tool("robot.go_home") });
  await t.test("on the same world", async (t) => {
    const journal = await Journal.open(file, "a cell", t.fail);
    const before = await begin(t, graph, { options: { journal } });
    await entered(before, "home");
    await before.give("pause");
    await before.close();
    await journal.close();

    const kept = await Journal.open(file, "a cell", t.fail);
    const after = await Desk.open({ "embedded.seed": 2 }, { journal: kept, world: before.world });
    t.match(after.status, { state: "paused", task: { pointer: 0, subgoals: [{ effect: "in(red cube, bin)" }] } });
    t.ok((await after.drift(1)) < 0.001);
    await after.close();
    await kept.close();
  });
});

t.test("a loop that never ends, and two branches that move, are stopped by name", async (t) => {
  await t.test("loop", async (t) => {
    const nodes = { ask: tool("robot.get_gripper", {}, { max_visits: 5 }), done: DONE };
    const conditional_edges = { ask: on("grip", { open: "ask", holding: "done" }) };
    const run = await play(t, { version: 3, nodes, edges: edges("START ask"), conditional_edges });
    t.match(run, { outcome: "stopped", cause: { code: "loopCap", message: "ask" } });
  });
  await t.test("branches", async (t) => {
    // No check can read this tool's name.
    const files = { "move.js": 'export const run = (ctx) => ctx.tool(["robot", "go_home"].join("."));' };
    const nodes = { a: { type: "script", script: "move.js" }, b: tool("robot.close_gripper"), done: DONE };
    const run = await play(t, { version: 3, nodes, edges: edges("START a done", "START b done") }, { files });
    t.match(run, { outcome: "stopped", cause: { code: "armConflict" }, truth: CLEAN });
  });
});
