import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { scratch } from "../support/recorded.js";
import { drawEpisode, FAULTS } from "./draw.js";
import { checkRecording } from "./recording.js";
import { Schedule } from "./schedule.js";
import { Watch } from "./watch.js";

const RUN = fileURLToPath(new URL("run.js", import.meta.url));
const SEED = 584;

function campaign(out, episodes) {
  const flags = ["--first-seed", SEED, "--episodes", episodes, "--jobs", 1, "--replay-every", 2, "--out", out];
  const { status, stdout, stderr } = spawnSync(process.execPath, [RUN, ...flags, "--json", "--keep"], {
    encoding: "utf8",
  });
  return { status, stderr, ...JSON.parse(stdout) };
}

t.test("two episodes keep the promises, a killed campaign resumes, and a crash is counted", async (t) => {
  const out = scratch(t);
  const file = join(out, "episodes.jsonl");
  const crashed = { version: 1, ...drawEpisode(SEED + 2), error: "the process ended with SIGSEGV" };
  t.match(campaign(out, 2), { status: 0, succeeded: 2, replayed: 1, needlessStops: 0, struck: { episodes: 2 } });

  appendFileSync(file, `${JSON.stringify(crashed)}\n{"version":1,"se`);
  t.has(campaign(out, 3), { status: 1, stderr: "", episodes: 3, succeeded: 2, seeds: { errors: [SEED + 2] } });

  const recording = join(out, `seed-${SEED}.mcap`);
  t.match(await checkRecording(recording, { verdicts: [] }), { unreadable: /has the verdicts/ });
  writeFileSync(recording, readFileSync(recording).subarray(0, 100_000));
  t.match(await checkRecording(recording, { verdicts: [], mayHaveGaps: true }), { unreadable: /no footer/ });
});

t.test("a look is scored at the time of its pictures, and not at the date that Pawl gives them", async (t) => {
  const watch = new Watch();
  const frame = { data: new Uint8Array(), observedAt: 3.3 };
  watch.see(frame);
  for (const lookedAt of [3.1, 3.5])
    t.equal(watch.lookedAt({ lookedAt, pictures: [{ after: { ...frame, observedAt: lookedAt } }] }), 3.3);
});

t.test("a hundred seeds draw every fault, and each seed the same again", async (t) => {
  const draw = () => Array.from({ length: 100 }, (_, seed) => drawEpisode(seed));
  t.same(new Set(draw().flatMap(({ faults }) => faults.map(({ kind }) => kind))).size, Object.keys(FAULTS).length);
  t.same(draw(), draw());
});

t.test("the watch notices an arm that breaks its promises", async (t) => {
  const schedule = new Schedule([]);
  const watch = new Watch({ position: () => 0.01 * schedule.now, closing: () => false }, schedule);
  const frame = { data: new Uint8Array(), observedAt: 0 };
  watch.see(frame);
  watch.hear({ type: "fault", fault: { code: "jointsStale", response: "stop" } });
  for (; schedule.now < 3; schedule.now += 0.01) watch.step(0);
  watch.hear({ type: "verdict", lookedAt: 3, ruling: { change: "advanced" }, pictures: [{ after: frame }] });
  t.match(watch.broken, { movedUnderStop: /joint1 moves/, movedBlind: /joint1 moves/, staleInput: /from 0 s/ });
  t.has(watch.stops, [{ code: "jointsStale", needless: true }]);
});
