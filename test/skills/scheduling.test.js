// The policy runner in the embedded cell, with scripts in place of a policy. All times are the cell's.
import { join } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { sleep } from "#pawl/core/clock.js";
import { distance } from "#pawl/core/geometry.js";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";
import { serve } from "../models/server.js";
import { CLEAN, episode } from "../support/episode.js";
import { LONG } from "../support/long.js";

const SPEED = 0.04;
const STEP = [0, SPEED / 20, 0, 0, 0, 0, -1];
const PRESET = `
prompting: task
actions: { space: cartesian, mode: relative, rateHz: 20, stepsPerChunk: 10 }
gripper: { open: -1, closed: 1, threshold: 0 }
`;

/** A server that always says "sideways" in chunks of 500 ms. `latency` gives each call's time in place of the seed. */
async function sideways(t, settings, latency) {
  const actions = NdArray.float32(Array(10).fill(STEP).flat(), [10, 7]);
  const { url } = await serve(t, (socket) => socket.send(encode({ actions })));
  const preset = join(t.testdir({ "sideways.yaml": PRESET }), "sideways.yaml");
  const stated = { "policy.preset": preset, "policy.url": url, ...settings };
  const session = await Session.open(loadConfig(undefined, Object.entries(stated)));
  t.teardown(() => session.close());
  const { clock, reflex } = session.cell;
  const job = clock.job.bind(clock);
  if (latency) {
    clock.job = async (kind, work) =>
      (await Promise.all([job(kind, work), kind === "policy" && sleep(clock, latency(clock.now()))]))[0];
  }
  const seen = { chunks: [], commands: [], notes: [], faults: [] };
  reflex.tap({
    request: (at, { chunk }) => chunk && seen.chunks.push({ at, ...chunk }),
    turn: (at) => reflex.command.send && seen.commands.push({ at, position: reflex.command.tool.position }),
  });
  reflex.onEvent((event) => event.type === "fault" && seen.faults.push(event.fault.code));
  const { skill } = session.parts;
  skill.onNote((text) => seen.notes.push(text));
  await session.start();
  await skill.warmUp("go");
  const epoch = await reflex.beginAttempt();
  skill.run("go", epoch);
  return { ...seen, session, skill, epoch, wait: (seconds) => sleep(clock, seconds) };
}

const QUICK = { "embedded.latency.policySeconds": 0 };
const endOf = ({ startAt, rows, stepSeconds }) => startAt + rows.length * stepSeconds;
const skipped = ({ at, startAt }) => at - startAt;

/** The lowest speed of the commanded tool over any five commands, after the lead-in. */
function slowest({ commands, chunks }) {
  const moving = commands.filter(({ at }) => at > chunks[0].at + 0.6);
  const speeds = moving.slice(5).map((to, i) => distance(moving[i].position, to.position) / (to.at - moving[i].at));
  return Math.min(...speeds);
}

for (const mode of ["overlap", "blend", "ensemble"]) {
  t.test(`${mode}: with 200 ms of latency and chunks of 500 ms, the arm never waits`, async (t) => {
    const run = await sideways(t, { ...QUICK, "schedule.mode": mode }, () => 0.2);
    await run.wait(4);
    t.ok(run.chunks.length > 10);
    t.ok(run.chunks.slice(1).every(({ at }, i) => at < endOf(run.chunks[i])));
    t.ok(slowest(run) > 0.5 * SPEED, `its lowest speed is ${slowest(run).toFixed(4)} m/s of ${SPEED}`);
    t.same([run.notes, run.faults], [[], []]);
  });
}

t.test("nor does it stop when each answer takes from 133 to 267 ms", async (t) => {
  const run = await sideways(t, { "embedded.latency.policySeconds": 0.2 });
  await run.wait(6);
  t.ok(slowest(run) > 0.1 * SPEED, `its lowest speed is ${slowest(run).toFixed(4)} m/s of ${SPEED}`);
});

t.test("blocking runs the whole chunk, stops, and only then observes", async (t) => {
  const run = await sideways(t, { ...QUICK, "schedule.mode": "blocking" }, () => 0.2);
  await run.wait(3);
  t.ok(run.chunks.length >= 3);
  t.ok(run.chunks.every((chunk) => skipped(chunk) === 0 && chunk.rows.length === 10));
  t.ok(run.chunks.slice(1).every(({ observedAt }, i) => observedAt > endOf(run.chunks[i])));
  t.ok(slowest(run) < 0.01 * SPEED);
  t.same(run.notes, []);
});

t.test("a server slower than its chunks gets blocking until it recovers", async (t) => {
  const run = await sideways(t, { ...QUICK, "schedule.mode": "blend" }, (now) => (now > 1 && now < 5 ? 0.7 : 0.1));
  await run.wait(9);
  t.match(run.notes, [/answers in 70\d ms, and a chunk lasts 500 ms.*blocking/, /overlap again/]);
  t.equal(run.notes.length, 2);
  const slow = run.chunks.filter(({ at }) => at > 3.5 && at < 5.5);
  t.ok(slow.length > 0 && slow.every((chunk) => skipped(chunk) === 0), "no row is skipped that never ran");
  t.ok(skipped(run.chunks.at(-1)) > 0.1);
  t.same(run.faults, []);
});

t.test("a slow warm-up and one slow answer are not the server's latency", async (t) => {
  const times = [3, 0.1, 0.1, 0.7];
  const run = await sideways(t, QUICK, () => times.shift() ?? 0.1);
  t.same(run.commands, [], "nothing moves in the warm-up");
  await run.wait(2.5);
  t.same([times, run.notes, run.faults], [[], [], []]);
});

const BREAKS = {
  "a new prompt": ({ skill, epoch }) => skill.run("other", epoch),
  "a new epoch": async ({ skill, session }) => skill.run("go", await session.reflex.beginAttempt()),
  "a fault": ({ session }) => session.reflex.raise("cameraStale", "a test"),
};

t.test("nothing is averaged across a break", async (t) => {
  const run = await sideways(t, { ...QUICK, "schedule.mode": "ensemble" }, () => 0.06);
  const bodies = new Map();
  const { reflex } = run.session;
  reflex.tap({ turn: () => bodies.set(reflex.body().observedAt, reflex.body()) });
  const isOwn = ({ relativeTo, observedAt, rows }) =>
    relativeTo !== undefined ||
    rows.every(
      ({ values }, i) => Math.abs(values[1] - bodies.get(observedAt).tool.position[1] - (i + 1) * STEP[1]) < 1e-7,
    );
  for (const [name, cause] of Object.entries(BREAKS)) {
    await run.wait(1);
    t.notOk(isOwn(run.chunks.at(-1)), "before it, chunks are averaged");
    await cause(run);
    const count = run.chunks.length;
    await run.wait(0.6);
    t.ok(isOwn(run.chunks[count]), name);
  }
});

for (const mode of ["blend", "ensemble", "blocking"]) {
  t.test(`${mode}: a missed grasp is retried, and the task achieved`, async (t) => {
    const run = await episode({ "schedule.mode": mode, "embedded.disturb": "miss", "embedded.seed": 3000 });
    t.match(run, { outcome: "achieved", truth: { ...CLEAN, success: true } });
    t.same([run.verdicts, run.faults], [[["failed", "achieved"], ["achieved"]], []]);
  });
}

t.test("a run says once that it fell back, over all its attempts", LONG, async (t) => {
  const slow = { "embedded.latency.policySeconds": 1.3, "policy.deadlineSeconds": 3, "limits.chunkAgeSeconds": 3 };
  const run = await episode({ ...slow, "embedded.disturb": "miss" }, { instruction: "pick up the red cube" });
  t.match(run, { outcome: "achieved", truth: { ...CLEAN, success: true } });
  t.ok(run.rungs.includes("retry"));
  t.equal(run.events.filter(({ type, text }) => type === "note" && /blocking/.test(text)).length, 1);
});
