import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import t from "tap";
import { presetNames } from "#pawl/app/config/presets.js";
import { answers } from "#pawl/app/policy-server-port.js";
import { Pawl } from "#pawl/index.js";
import { pawl, start } from "../support/cli.js";

const SERVER = fileURLToPath(new URL("stand-in-server.js", import.meta.url));
const NODE = ["env", "-u", "NODE_OPTIONS", process.execPath];

function rig(t, { mood = "well", words = [], program = NODE, images } = {}) {
  const folder = t.testdir();
  const [preset, notes] = [join(folder, "mine.json"), join(folder, "notes")];
  const stated = {
    serve: { command: [...program, SERVER, "{port}", notes, mood, ...words] },
    prompting: "task",
    images,
    actions: { space: "cartesian", mode: "relative", rateHz: 20, stepsPerChunk: 5 },
    gripper: { open: -1, closed: 1, threshold: 0 },
  };
  writeFileSync(preset, JSON.stringify(stated));
  const starts = () => (existsSync(notes) ? readFileSync(notes, "utf8").split("\n").slice(0, -1).map(JSON.parse) : []);
  return { folder, preset, starts, gone: () => until(() => !starts()[0].pids.some(runs)) };
}

/** One that has ended may stay listed until it is reaped. */
function runs(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function until(isTrue) {
  for (let tries = 0; tries < 1200 && !isTrue(); tries++) await sleep(25);
  return isTrue();
}

async function serving(t, options, wanted = "serving  ws:") {
  const made = rig(t, options);
  const child = start(["policy", "serve", made.preset, "--port", "0"], made.folder);
  const closed = once(child, "close");
  t.teardown(() => child.kill());
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
  await until(() => said.includes(wanted));
  return { ...made, child, closed, said: () => said };
}

t.test("policy list names every preset", async (t) => {
  const { status, json } = await pawl(["policy", "list", "--json"]);
  t.same([status, json.presets.map(({ name }) => name)], [0, presetNames()]);
});

t.test("policy serve fills in the port, uses no shell, and ends the whole group", async (t) => {
  const words = ["$(touch x); *", '{"port": {port}}'];
  const { child, closed, starts, gone, said } = await serving(t, { words });
  const [{ port, words: got }] = starts();
  t.same(got, [words[0], `{"port": ${port}}`]);
  t.match(said(), `serving  ws://127.0.0.1:${port}`);
  t.match(said(), "loading the model");
  child.kill("SIGINT");
  t.same(await closed, [0, null]);
  t.ok(await gone());
});

t.test("the group ends when Pawl is killed, even if it ignores SIGTERM", async (t) => {
  const { child, gone } = await serving(t, { mood: "stubborn" });
  child.kill("SIGKILL");
  t.ok(await gone());
});

t.test("a signal ends the wait for a server that is still loading", async (t) => {
  const { child, closed, gone } = await serving(t, { mood: "deaf" }, "loading the model");
  child.kill("SIGTERM");
  t.same(await closed, [2, null]);
  t.ok(await gone());
});

t.test("a server that ends later takes its worker along", async (t) => {
  const { closed, starts, gone, said } = await serving(t);
  process.kill(starts()[0].pids[0], "SIGKILL");
  t.same(await closed, [3, null]);
  t.match(said(), "ended with SIGKILL");
  t.ok(await gone());
});

t.test("policy serve refuses what it cannot start", async (t) => {
  const { preset, starts } = rig(t);
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  t.teardown(() => taken.close());
  const refusals = {
    portTaken: [preset, "--port", String(taken.address().port)],
    noServeCommand: ["stand-in"],
    noCheckpoint: ["lerobot", "--port", "0"],
    badUsage: [preset, "--checkpoint", "x"],
  };
  for (const [code, words] of Object.entries(refusals))
    t.match(await pawl(["policy", "serve", ...words, "--json"]), { status: 2, json: { error: { code } } });
  t.same(starts(), []);
});

const open = (preset, set) => Pawl.open({ set: { "policy.preset": preset, "log.level": "silent", ...set } });

t.test("a server that does not come up is a refusal", async (t) => {
  await t.test("no such program", async (t) => {
    const { preset } = rig(t, { program: ["pawl-has-no-such-program"] });
    await t.rejects(open(preset), { code: "policyServerMissing", message: /no program "pawl-has.*--policy-url/ });
  });
  await t.test("an early exit", async (t) => {
    const { preset, gone } = rig(t, { mood: "crash" });
    await t.rejects(open(preset), { code: "policyServerEnded", message: /status 7.*CUDA out of memory/s });
    t.ok(await gone());
  });
  await t.test("no listening in time", async (t) => {
    const { preset } = rig(t, { mood: "deaf" });
    await t.rejects(open(preset, { "serving.startSeconds": 0.3 }), { code: "policyServerLate" });
  });
  await t.test("a missing camera, before any loading", async (t) => {
    const { preset, starts } = rig(t, { images: { top: { camera: "ceiling" } } });
    await t.rejects(open(preset), { code: "cameraMissing" });
    t.same(starts(), []);
  });
});

t.test("a port that takes connections only to drop them is not up", async (t) => {
  const forwarder = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(forwarder, "listening");
  t.teardown(() => forwarder.close());
  t.notOk(await answers(`ws://127.0.0.1:${forwarder.address().port}`));
});

t.test("a run starts its server and ends it", async (t) => {
  const { preset, folder, starts, gone } = rig(t);
  const { json } = await pawl(["run", "--policy", preset, "--max-seconds", "1", "--json"], folder);
  t.match(json, { outcome: "needs_person", cause: { code: "budgetSpent" }, policy: "mine" });
  t.same([json.faults, starts().length], [[], 1]);
  t.ok(await gone());
});

t.test("a task that cannot be read is refused before any loading", async (t) => {
  const { preset, folder, starts } = rig(t);
  const { json } = await pawl(["run", "tidy up", "--policy", preset, "--json"], folder);
  t.same([json.error.code, starts()], ["unclearTask", []]);
});

t.test("with a URL, none is started", async (t) => {
  const { preset, starts } = rig(t);
  await (await open(preset, { "policy.url": "ws://127.0.0.1:1" })).close();
  t.same(starts(), []);
});

t.test("the doctor starts it too", async (t) => {
  const { preset, folder, gone } = rig(t);
  const { json } = await pawl(["doctor", "--policy", preset, "--json"], folder);
  t.match(
    json.checks.filter(({ name }) => name.startsWith("policy.")),
    [
      { name: "policy.server", ok: true },
      { name: "policy.actions", ok: true },
    ],
  );
  t.ok(await gone());
});
