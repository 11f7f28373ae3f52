import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import t from "tap";
import { DEFAULT_PORT } from "#pawl/console/settings.js";
import { Recording } from "#pawl/record/recording.js";
import { pawl, start, withFilesUpTo } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { Attended, FREE_PORT } from "./daemon.js";
import { SORT } from "./desk.js";

const QUICK = ["--set", "embedded.speed=4", ...FREE_PORT];

async function storyOf(file) {
  const story = [];
  for await (const item of (await Recording.open(file)).items()) {
    if (item.type === "order") story.push(item.order.order);
    else if (item.type === "result") story.push(item.outcome);
    else if (item.type === "gap") story.push("gap");
  }
  return story;
}

t.test("a daemon records each run apart, and a restart keeps a stop but not the shutdown's", async (t) => {
  const folder = t.testdir();
  const meet = (flags = FREE_PORT) => Attended.meet(t, start(["daemon", ...flags], folder));
  const first = await meet();
  await first.give("task", { task: SORT });
  await first.wait(0.5);
  await first.give("pause");
  await first.give("resume");
  const stopped = await first.give("stop");
  await first.exit("SIGKILL");
  t.same(await storyOf(stopped.task.recording), ["task", "pause", "resume", "stop", "stopped"]);

  const second = await meet();
  t.has(second.status, { state: "stopped", stop: stopped.stop, task: { instruction: SORT } });
  await second.give("resume");
  await second.wait(0.5);
  t.same(await second.exit("SIGTERM"), { status: 0, json: { tasks: 1 } });

  const third = await meet(QUICK);
  t.has(third.status, { state: "paused", task: { instruction: SORT } });
  const { task } = await third.follow("resume");
  t.same(await storyOf(task.recording), ["resume", "achieved"]);
  t.has(await pawl(["replay", task.recording, "--json"]), { status: 0, json: { identical: true } });
  await third.exit("SIGINT");
});

t.test("a daemon that can write nothing says so, and still does its task", async (t) => {
  const daemon = await Attended.meet(t, spawn(...withFilesUpTo(0, ["daemon", "--out", t.testdir(), ...QUICK])));
  t.has(await daemon.follow("task", { task: "pick up the red cube" }), { task: { outcome: "achieved" } });
  t.match((await daemon.remote.stop()).message, /a restart would clear it/);
  t.match(daemon.stderr, /Cannot write the journal.*EFBIG/);
  t.match(daemon.stderr, /this run is not recorded/);
  t.has(await daemon.exit("SIGTERM"), { status: 0 });
});

t.test("run --console waits for its operator, and writes one recording", LONG, async (t) => {
  const folder = t.testdir();
  const flags = ["--disturb", "miss", "--seed", "7", "--intervene", "stop", ...QUICK];
  const run = await Attended.meet(t, start(["run", "--console", ...flags], folder));
  await run.until(({ state }) => state === "needs_person");
  await t.rejects(run.give("task", { task: SORT }), { code: "oneTask" });
  await run.give("retry");
  await run.give("stop");
  await run.wait(0.5);
  await run.give("resume");
  const { status, json } = await run.exit();
  t.has({ status, ...json }, { status: 0, outcome: "achieved", truth: { success: true, falseAdvances: 0 } });
  const recording = join(folder, json.recording);
  t.same(await storyOf(recording), ["needs_person", "retry", "stop", "stopped", "resume", "achieved"]);
  t.has(await pawl(["replay", recording, "--json"]), { status: 0, json: { identical: true } });
  t.ok(existsSync(join(folder, json.pictures)));
});

t.test("run --console ends on a cancel or a signal", LONG, async (t) => {
  const folder = t.testdir();
  const endings = { cancelled: (run) => run.give("cancel"), interrupted: (run) => run.child.kill("SIGTERM") };
  for (const [code, end] of Object.entries(endings)) {
    const run = await Attended.meet(t, start(["run", "--console", ...FREE_PORT], folder));
    await run.give("pause");
    await end(run);
    t.has(await run.exit(), { status: 3, json: { outcome: "stopped", cause: { code }, truth: { armStill: true } } });
  }
});

t.test("a daemon outlives a taken default port and a damaged journal, and shares no journal", async (t) => {
  const folder = t.testdir({ "journal.json": '{"version": 1, "ce' });
  const flags = ["daemon", "--set", "journal.file=journal.json", "--json"];
  // If something else on this computer has the port already, that serves as well.
  const squatter = createServer().listen(DEFAULT_PORT, "127.0.0.1");
  await once(squatter, "listening").catch(() => {});
  t.teardown(() => squatter.close());
  const daemon = await Attended.meet(t, start(flags, folder));
  t.match(daemon.stderr, `Port ${DEFAULT_PORT} is taken`);
  t.match([daemon.status.state, daemon.notes], ["stopped", [/is damaged.*kept as/]]);
  t.has(await pawl(["ctl", "resume", "--json"]), { status: 2, json: { error: { code: "whichDaemon" } } });
  t.has(await pawl(flags, folder), { status: 2, json: { error: { code: "journalTaken" } } });
  await daemon.exit("SIGTERM");
});

t.test("a refused run leaves no recording", async (t) => {
  const folder = t.testdir();
  const refused = await pawl(["run", "put the sponge in the bin", "--console", ...FREE_PORT], folder);
  t.has(refused, { status: 2, json: { error: { code: "noWitness" } } });
  t.same(readdirSync(join(folder, "runs")), []);
});
