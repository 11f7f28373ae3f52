// The two shipped graphs, on the embedded cell with the stand-in policy.

import { createServer } from "node:http";
import t from "tap";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { Desk } from "../operator/desk.js";
import { CLEAN } from "../support/episode.js";

const TABLE = { "embedded.scene": "clear-table", "embedded.seed": 1 };
const BRIEF = { ...TABLE, "recovery.patienceSeconds": 0.5 };

async function clear(workflow, settings, prepare = () => {}) {
  const desk = await Desk.open(settings);
  await desk.give("task", { workflow });
  await prepare(desk);
  await desk.ended();
  return { ...desk.results.at(-1), desk, truth: await desk.close() };
}

/** A cloth over the lens: the picture is dark, and nothing is near enough to have a depth. */
function cover({ session }) {
  let count = 0;
  const feed = session.senses.feed("scene");
  const add = feed.add.bind(feed);
  feed.add = ({ data, depth, ...frame }, body) => {
    const dark = new Uint8Array(data.length).fill(count++ % 3);
    add({ ...frame, data: dark, depth: { ...depth, data: depth.data.map(() => 0) } }, body);
  };
}

for (const name of ["clear-all", "grasp-then-place"]) {
  t.test(`${name} passes pawl check`, async (t) => {
    const { problems, notes } = await checkWorkflow(
      new URL(`../../config/workflows/${name}`, import.meta.url).pathname,
    );
    t.same([problems, notes], [[], []]);
  });

  t.test(`${name} does not take a covered camera for a cleared table`, async (t) => {
    const run = await clear(name, BRIEF, cover);
    t.match(run, { outcome: "needs_person", workflow: { count: 0 }, cause: { message: /next\.find/ }, truth: CLEAN });
  });

  t.test(`${name} does not take a failing detector for a cleared table`, async (t) => {
    const server = createServer((_, response) => response.writeHead(500).end("out of memory"));
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    t.teardown(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/detect`;
    const run = await clear(name, { ...BRIEF, "perception.proposals": "detector", "vision.detector.url": url });
    t.match(run, { outcome: "needs_person", workflow: { count: 0 }, cause: { message: /500/ }, truth: CLEAN });
  });
}

t.test("clear-all clears four things through a slip, and counts each once", async (t) => {
  const run = await clear("clear-all", { ...TABLE, "embedded.disturb": "slip" });
  t.match(run, { outcome: "achieved", workflow: { name: "clear-all", count: 4, holding: false } });
  t.has(run.truth, { ...CLEAN, success: true, disturbed: true, placed: 4 });
  t.ok(run.workflow.path.includes("put_back"), "the slip was a failed verdict");
});

t.test("grasp-then-place is not achieved when the camera is covered after one thing", async (t) => {
  const run = await clear("grasp-then-place", BRIEF, async (desk) => {
    await desk.until(({ task }) => task.workflow.count === 1);
    cover(desk);
  });
  t.match(run, { outcome: "needs_person", workflow: { count: 1 }, truth: { ...CLEAN, placed: 1 } });
});
