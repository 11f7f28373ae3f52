import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as wallSleep } from "node:timers/promises";
import { Pawl } from "pawl";
import t from "tap";
import { Journal } from "#pawl/app/operator/journal.js";
import { chatServer, NEVER } from "../support/chat.js";
import { declined, plan } from "../support/plans.js";
import { Desk, FLAWLESS, SORT } from "./desk.js";

const CHORE = "the red one belongs with the rubbish";
const SORTED = plan("pick_up red cube", "place_in red cube/bin");

/** The embedded clock stands still while a model thinks. */
async function asked({ requests }, count) {
  while (requests.length < count) await wallSleep(5);
}

async function open(file, settings, world) {
  const journal = await Journal.open(file, "a cell", (text) => t.fail(text));
  const desk = await Desk.open(settings, { journal, world });
  const close = desk.close.bind(desk);
  return Object.assign(desk, { close: (instruction) => close(instruction).finally(() => journal.close()) });
}

t.test("while a model plans, nothing moves, no other task is taken, and any halt ends it", async (t) => {
  const server = await chatServer(t, () => NEVER);
  const desk = await Desk.open({ "models.planner.url": server.url });
  const from = desk.world.tool().position;
  for (const [i, order] of ["cancel", "pause", "stop"].entries()) {
    const refused = t.rejects(desk.task(CHORE), { code: order === "stop" ? "stopped" : "cancelled" }, order);
    await asked(server, i + 1);
    t.same([desk.status.state, desk.status.allowed], ["planning", ["pause", "stop", "cancel"]]);
    await t.rejects(desk.task(SORT), { code: "busy" });
    await desk.give(order);
    await refused;
    t.has(desk.status, { state: order === "stop" ? "stopped" : "idle", task: undefined });
  }
  await desk.give("clear");
  t.ok((await desk.drift(0.5)) < 0.001);
  t.ok(desk.world.tool().position.every((metres, axis) => Math.abs(metres - from[axis]) < 0.001));
  const last = t.rejects(desk.task(CHORE), { code: "stopped" });
  await asked(server, 4);
  await desk.close();
  await last;
  t.same(desk.results, []);
});

t.test("a model's plan outlives a restart without the model, and version 1 is planned again", async (t) => {
  const server = await chatServer(t, (_, i) => (i === 0 ? plan("pick_up rubbish") : SORTED));
  const file = join(t.testdir(), "journal.json");
  const first = await open(file, { "models.planner.url": server.url });
  await first.task(CHORE);
  t.match(server.requests[1].text, /"red cube".*Nothing in this cell can check held\(rubbish\)/s);
  t.equal(server.requests[0].pictures[0].toString("hex", 0, 3), "ffd8ff");
  await first.until(({ task }) => task.pointer === 1);
  await first.give("pause");
  await first.close();

  const kept = JSON.parse(readFileSync(file, "utf8"));
  const { subgoals, ...task } = kept.task;
  const texts = ["pick up the red cube", "place the red cube in the bin"];
  t.same([kept.version, subgoals.map(({ text }) => text)], [2, texts]);
  const old = `${file}.old`;
  writeFileSync(old, JSON.stringify({ ...kept, version: 1, task: { ...task, instruction: SORT } }));
  const migrated = await open(old, {}, first.world);
  t.match(migrated.status, { state: "paused", task: { instruction: SORT, journalPointer: 1 } });
  await migrated.close();
  t.has(JSON.parse(readFileSync(old, "utf8")), { version: 2, task: { subgoals } });

  const second = await open(file, {}, first.world);
  t.match(second.status, { state: "paused", task: { instruction: CHORE, subgoals: texts.map((text) => ({ text })) } });
  await second.give("resume");
  t.match(await second.ended(), { task: { outcome: "achieved" } });
  t.has(await second.close(SORT), FLAWLESS);
});

t.test("the journal and the status follow a replan", async (t) => {
  const server = await chatServer(t, () =>
    plan("pick_up blue cube", "place_in blue cube/bin", "pick_up red cube", "place_in red cube/bin"),
  );
  const file = join(t.testdir(), "journal.json");
  const desk = await open(file, { "models.planner.url": server.url, "recovery.retries": 0, "policy.prompt": "wait" });
  await desk.task(SORT);
  await desk.until(({ task }) => task.subgoals.length === 4);
  await desk.give("pause");
  await desk.close();
  t.match(server.requests[0].text, '"failedPlan":["pick up the red cube"');
  t.equal(JSON.parse(readFileSync(file, "utf8")).task.subgoals[0].text, "pick up the blue cube");
});

t.test("a person at the console judges an until", async (t) => {
  const desk = await Desk.open();
  await desk.give("task", { task: "pick up the red cube", until: "Is a cube in the air?" });
  const { task, question } = await desk.until(({ state }) => state === "needs_person");
  t.match([task.subgoals, question.text], [[{ effect: "until(Is a cube in the air?)" }], "Is a cube in the air?"]);
  await desk.answer("confirm");
  t.match(await desk.until(({ state }) => state === "idle"), { task: { outcome: "achieved" } });
  await desk.close();
});

t.test("the API plans with the model, and a refusal or a stop leaves no recording", async (t) => {
  const server = await chatServer(t, (_, i) => [declined("cannot"), NEVER][i] ?? plan("pick_up red cube"));
  const out = t.testdir();
  const pawl = await Pawl.open({ out, set: { "models.planner.url": server.url } });
  t.teardown(() => pawl.close());
  await t.rejects(pawl.run("dance"), { code: "unclearTask" });
  await t.rejects(pawl.run("dance", { until: "Has it danced?" }), { code: "noWitness", message: /until\(Has it/ });
  const stopped = t.rejects(pawl.run("dance"), { code: "stopped" });
  await asked(server, 2);
  await t.rejects(pawl.run(SORT), { code: "busy" });
  pawl.stop();
  await stopped;
  t.same(readdirSync(out), []);
  await pawl.clearStop();
  t.match(await pawl.run("show me the red one"), { outcome: "achieved", subgoals: [{ effect: "held(red cube)" }] });
});
