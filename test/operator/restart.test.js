import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { Journal } from "#pawl/app/operator/journal.js";
import { BOTH, Desk, FLAWLESS, SORT } from "./desk.js";

const SETTINGS = { "embedded.seed": 2 };

async function open(file, world, settings = {}) {
  const warnings = [];
  const journal = await Journal.open(file, "a cell", (text) => warnings.push(text));
  const desk = await Desk.open({ ...SETTINGS, ...settings }, { journal, world });
  const close = desk.close.bind(desk);
  desk.close = (instruction) => close(instruction).finally(() => journal.close());
  return Object.assign(desk, { journal, warnings });
}

/** Pawl ends at this point with nothing more written, and the robot stays as it is. */
async function cutOff(t, instruction, when) {
  const file = join(t.testdir(), "journal.json");
  const desk = await open(file);
  const home = desk.world.cube("red cube").pose.position;
  await desk.task(instruction);
  await desk.until((status) => when(status, desk));
  await desk.give("pause");
  await desk.wait(0.5);
  while (desk.journal.behind) await desk.journal.written();
  copyFileSync(file, `${file}.then`);
  await desk.close();
  copyFileSync(`${file}.then`, file);
  return { file, home, world: desk.world };
}

const at = (pointer) => (status) => status.task.pointer === pointer;

t.test("a placement is regained by a look, and a grasp only by a lift after resume", async (t) => {
  const { file, world } = await cutOff(t, BOTH, at(3));
  for (const restart of ["first", "second"]) {
    const desk = await open(file, world);
    t.match(desk.status, { state: "paused", task: { instruction: BOTH, pointer: 2, journalPointer: 3 } }, restart);
    t.match(desk.verdicts.at(-1).claims, [{ witness: "grip" }, { witness: "geometry", stance: "supports" }]);
    t.ok((await desk.drift(1)) < 0.001);
    if (restart === "first") {
      await desk.close();
      continue;
    }
    await desk.give("resume");
    t.match(await desk.ended(), { task: { outcome: "achieved" } });
    t.same([desk.rungs, desk.drops], [["betterLook"], 0]);
    t.has(await desk.close(BOTH), FLAWLESS);
  }
  t.same(JSON.parse(readFileSync(file, "utf8")), { version: 2, cell: "a cell" }, "a finished task is not kept");
});

t.test("a grip outlives its cancelled task and a restart, even where the opening does not show it", async (t) => {
  const { file, world } = await cutOff(t, SORT, at(1));
  const first = await open(file, world);
  await first.give("cancel");
  await first.close();
  t.match(JSON.parse(readFileSync(file, "utf8")), { grip: { openingMetres: Number }, task: undefined });
  const desk = await open(file, world, { "gripper.maxOpeningMetres": 0.042 });
  await desk.task("pick up the blue cube");
  t.match(await desk.ended(), { question: { text: /Are the fingers empty/ } });
  t.ok(world.cube("red cube").fingersTouching > 0);
  await desk.close();
});

t.test("a placement that is no longer so is not regained, and is done again", async (t) => {
  const { file } = await cutOff(t, BOTH, at(2));
  const desk = await open(file, undefined);
  t.match(desk.status, { state: "paused", task: { pointer: 0, journalPointer: 2 } });
  await desk.give("resume");
  await desk.ended();
  t.has(await desk.close(BOTH), FLAWLESS);
});

t.test("a placement that cannot be seen is a question, even after a stop that the restart kept", async (t) => {
  const { file, world } = await cutOff(t, BOTH, at(2));
  const first = await open(file, world);
  await first.give("stop");
  await first.close();

  const desk = await open(file, world);
  desk.mute("geometry");
  t.match(desk.status, { state: "stopped", stop: { message: /from Ada/ }, task: { pointer: 0, journalPointer: 2 } });
  t.ok(desk.session.reflex.stop(), "the reflex has it too");
  const drift = desk.drift(2);
  await desk.give("clear");
  t.match(desk.status, { state: "needs_person", question: { text: "Is the red cube in the bin?" } });
  t.ok((await drift) < 0.001);
  await desk.answer("confirm");
  await desk.until(at(3));
  await desk.close();
});

t.test("a let-go that was never judged is not gained by the restart, only after resume", async (t) => {
  const { file, world } = await cutOff(t, SORT, (_, { releases }) => releases.length > 0);
  const desk = await open(file, world);
  t.match(desk.status, { state: "paused", task: { pointer: 0, journalPointer: 1 } });
  await desk.give("resume");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.notOk(
    desk.news.some(({ trigger }) => trigger === "closed"),
    "the cube was not picked up again",
  );
  t.has(await desk.close(), FLAWLESS);
});

t.test("a grasp that cannot be seen again is kept and asked about, and a new task drops nothing", async (t) => {
  const { file, world } = await cutOff(t, SORT, at(1));
  const desk = await open(file, world);
  desk.mute("identity");
  await desk.give("resume");
  t.match(await desk.ended(), { state: "needs_person", question: { text: "Do the fingers hold the red cube?" } });
  await desk.task("pick up the blue cube");
  t.match(await desk.ended(), { task: { cause: { code: "handNotEmpty" } } });
  t.equal(world.cube("red cube").fingersTouching, 2);
  await desk.close();
});

t.test("a task that cannot be taken up is set aside", async (t) => {
  const folder = t.testdir();
  const task = { instruction: "put the sponge in the bin", pointer: 1, begun: true, fingersClosed: false };
  writeFileSync(join(folder, "journal.json"), JSON.stringify({ version: 1, cell: "a cell", task }));
  const desk = await open(join(folder, "journal.json"));
  t.match([desk.status.state, desk.warnings], ["idle", [/cannot be taken up.*sponge.*kept as/]]);
  await desk.close();
  t.match(readdirSync(folder), [/\.unused$/]);
});
