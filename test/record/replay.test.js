import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { sleep } from "#pawl/core/clock.js";
import { Recording } from "#pawl/record/recording.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";

const folder = scratch(t);
const whatIf = (file, settings) => replayRecording(file, { overrides: Object.entries(settings) });

async function replaysExactly(t, run) {
  const replayed = await replayRecording(run.file);
  t.has(replayed, { identical: true, difference: undefined, driftRadians: 0, claimsChanged: 0 });
  t.same(
    run.subgoals.map((_, i) => replayed.verdicts.filter(({ subgoal }) => subgoal === i).map((v) => v.replayed)),
    run.subgoals.map(({ verdicts }) => verdicts),
    "the verdicts are the run's own",
  );
  t.ok(replayed.compared.commands > 500);
  return replayed;
}

for (const [disturb, more] of [
  ["slip", {}],
  ["wrong-object", { "embedded.scene": "stack" }],
  ["misplace,occlude", { "embedded.depth": false, "embedded.wrench": false }],
  ["freeze-camera,snatch", {}],
]) {
  t.test(`an episode under ${disturb} replays exactly`, disturb === "slip" ? {} : LONG, async (t) => {
    await replaysExactly(t, await recorded(folder, { "embedded.disturb": disturb, "embedded.seed": 11, ...more }));
  });
}

t.test("a recording that begins after other tasks, and after a stop, replays exactly", async (t) => {
  const before = async (session) => {
    const { reflex, clock } = session.cell;
    await session.runTask(session.plan("put the blue cube in the bin"));
    clock.after(1.2, () => reflex.raise("interrupted", "a test"));
    t.equal((await session.runTask(session.plan("pick up the red cube"))).outcome, "stopped");
    reflex.clearStop();
    await sleep(clock, 0.05);
  };
  const run = await recorded(folder, {}, { before });
  t.equal(run.outcome, "achieved");
  await replaysExactly(t, run);
});

t.test("a chunk that is not finite replays as the same fault", async (t) => {
  const act = ({ body }) => ({ space: "joint", stepSeconds: 0.1, rows: [{ values: body.joints.with(2, Infinity) }] });
  const run = await recorded(folder, {}, { additions: { skill: { name: "broken", act } } });
  t.equal(run.cause.code, "nonFiniteTarget");
  t.has(await replayRecording(run.file), { identical: true, compared: { events: 3 } });
});

t.test("a look that ran out of time is not made again", LONG, async (t) => {
  const run = await recorded(folder, { "embedded.latency.pixelsSeconds": 0.7, "task.maxSeconds": 18 });
  const lapsed = (await itemsOf(run.file)).filter(({ lapses }) => lapses?.witnesses.length > 0);
  t.ok(lapsed.length > 0);
  t.has(await replayRecording(run.file), { identical: true, claimsChanged: 0 });
});

t.test("other settings", async (t) => {
  const secrets = { "policy.apiKey": "hush-key", "console.token": "hush-token-of-some-length" };
  const { file } = await recorded(folder, { "embedded.disturb": "miss", ...secrets });

  t.test("secrets stay out, and everything else is in", async (t) => {
    const [items, { header }] = await Promise.all([itemsOf(file), Recording.open(file)]);
    t.notMatch(JSON.stringify([header, items.filter(({ data, tape }) => !data && !tape)]), /hush/);
    t.has(header.config, { embedded: { disturb: "miss" }, evidence: { liftMetres: 0.03 } });
    const types = new Set(items.map(({ type, request }) => request?.call ?? type));
    for (const type of "tape preview follow trigger testimony verdict policyRequest policyPicture policyReply signals task result end".split(
      " ",
    )) {
      t.ok(types.has(type), type);
    }
    const grasp = items.find(({ type, ruling }) => type === "verdict" && ruling.verdict === "achieved");
    t.ok(
      grasp.pictures.every(({ tracks }) => tracks.length > 10),
      "a grasp's pictures have their tracks",
    );
  });

  t.test("a threshold changes a verdict, and the replay says which and ends there", async (t) => {
    const replayed = await whatIf(file, { "evidence.marginMetres": 0.05 });
    t.has(replayed, { identical: false, difference: { kind: "verdict" } });
    t.same(
      replayed.verdicts.map(({ identical }) => identical),
      [true, true, false],
    );
    t.has(replayed.verdicts[2], { effect: "in(red cube, bin)", recorded: "achieved", replayed: "unknown" });
    t.match(replayed.verdicts[2].claims.at(-1).reason, /too near the edge/);
  });

  t.test("one that changes nothing is identical", async (t) => {
    t.has(await whatIf(file, { "evidence.restSeconds": 0.25, "evidence.strayMetres": 0.2 }), { gaps: { length: 0 } });
    t.has(await whatIf(file, { "evidence.minBrightness": 0.05, "limits.forceNewtons": 400 }), { identical: true });
  });

  t.test("the reflex's settings change a trigger, a fault or a command", async (t) => {
    t.has((await whatIf(file, { "gripper.stillSeconds": 0.2 })).difference, { kind: "trigger", recorded: "closed" });
    t.match((await whatIf(file, { "limits.forceNewtons": 1 })).difference, { kind: "fault", replayed: /^forceLimit/ });
    t.has((await whatIf(file, { "limits.toolSpeedMetresPerS": 0.05 })).difference, { kind: "command" });
  });

  t.test("an object's new colour and a cell file's new place are used", async (t) => {
    const blue = await whatIf(file, { "objects.red cube.colour": "purple" });
    t.has(blue.verdicts.at(-1), { effect: "held(red cube)", recorded: "achieved", replayed: "unknown" });
    const cell = join(folder, "moved.yaml");
    writeFileSync(
      cell,
      "cell: {kind: embedded}\nplaces:\n  bin: {minMetres: [0.4, -0.3, 0], maxMetres: [0.5, -0.2, 0.05]}\n",
    );
    t.has((await replayRecording(file, { file: cell })).verdicts.at(-1), { recorded: "achieved", replayed: "failed" });
  });

  t.test("null takes a key back, and another arm is refused", LONG, async (t) => {
    t.has(await whatIf(file, { "evidence.liftMetres": null }), { identical: true });
    t.has(await whatIf(file, { "places.bin": null }), { identical: false });
    const cell = join(folder, "other-arm.yaml");
    const urdf = new URL("../robot/arm.urdf", import.meta.url).pathname;
    writeFileSync(cell, JSON.stringify({ cell: { kind: "embedded" }, robot: { urdf, tipLink: "tool" } }));
    await t.rejects(replayRecording(file, { file: cell }), { code: "notReplayable" });
  });

  t.test("a folder of recordings says which runs a setting changes", LONG, async (t) => {
    const runs = t.testdir({ "a.mcap": readFileSync(file) });
    t.has(await pawl(["replay", runs]), { status: 0, stdout: "a.mcap  identical\n1 of 1 identical.\n" });
    t.has(await pawl(["replay", runs, "--json", "--set", "evidence.liftMetres=0.05"]), {
      status: 1,
      json: { identical: false, recordings: [{ recording: "a.mcap", difference: { kind: "verdict" } }] },
    });
  });

  t.test("the command", LONG, async (t) => {
    t.has(await pawl(["replay", file, "--json"]), { status: 0, json: { identical: true, verdicts: { length: 3 } } });
    const changed = await pawl(["replay", file, "--set", "evidence.liftMetres=0.05"]);
    t.match(changed, {
      status: 1,
      stdout: /held\(red cube\): achieved, now unknown[\s\S]*first decision that changes is a verdict/,
    });
    for (const [set, code] of [
      ["recovery.retries=1", "notReplayable"],
      ["robot={urdf: other.urdf}", "notReplayable"],
      ["evidence.liftMeters=1", "badConfig"],
    ]) {
      t.has(await pawl(["replay", file, "--json", "--set", set]), { status: 2, json: { error: { code } } }, set);
    }
    t.has(await pawl(["replay", join(folder, "none.mcap"), "--json"]), {
      status: 2,
      json: { error: { code: "badBag" } },
    });
    const bytes = readFileSync(file);
    bytes.write("9", bytes.indexOf("version") + "version".length + 4);
    writeFileSync(join(folder, "newer.mcap"), bytes);
    t.has((await pawl(["replay", join(folder, "newer.mcap"), "--json"])).json, { error: { code: "newerRecording" } });
  });
});

t.test("frames that were not kept are a gap, and not guessed at", async (t) => {
  const { file } = await recorded(folder, { "recording.spareSeconds": 0 });
  t.has(await replayRecording(file), { identical: true });
  const replayed = await whatIf(file, { "evidence.restSeconds": 0.6 });
  t.has(replayed, { identical: false, difference: undefined, gaps: [{ kind: "frames" }] });
  t.has(replayed.verdicts, [{ identical: true }, { recorded: "achieved", replayed: null, identical: false }]);
});
