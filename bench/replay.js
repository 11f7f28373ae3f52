// Whether recordings replay to the same verdicts, and whether a long one takes more memory than a short one.
// Run it with `npm run bench:replay`; arguments set the episodes, the first seed and the long recording's seconds.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";

const [EPISODES = 50, FIRST_SEED = 3000, LONG_SECONDS = 600] = process.argv.slice(2).map(Number);
const DISTURBANCES = ["miss", "slip", "snatch", "wrong-object", "misplace", "occlude", "freeze-camera", "mixed"];
const STRICTER = "evidence.marginMetres=0.03";
const MAX_GROWTH = 1.2;
const BIN = fileURLToPath(new URL("../bin/pawl.js", import.meta.url));
// The usual maxRSS starts from the parent's, which here holds a simulator.
const PEAK = `data:text/javascript,import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(/VmHWM:\\s+(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));`;
const out = mkdtempSync(join(tmpdir(), "pawl-replay-"));

/** What survives a collection, which the peak's garbage would hide a slow leak in. */
const LIVE = `data:text/javascript,let most = 0;
  setInterval(() => { gc(); gc(); const { heapUsed, arrayBuffers } = process.memoryUsage(); most = Math.max(most, heapUsed + arrayBuffers); }, 500).unref();
  process.on("exit", () => console.error(most / 1000));`;

async function measured(probe, ...args) {
  const words = ["--expose-gc", "--import", probe, BIN, ...args, "--json", "--out", out];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { maxBuffer: 1e8 }).catch(
    (failed) => failed,
  );
  return { ...JSON.parse(stdout), megabytes: Number(stderr.trim().split("\n").at(-1)) / 1000 };
}
const pawl = (...args) => measured(PEAK, ...args);

async function episodes() {
  const total = { identical: 0, disturbed: 0, verdicts: 0, rulings: 0, commands: 0, changed: 0, bytes: 0, seconds: 0 };
  for (let i = 0; i < EPISODES; i++) {
    const [seed, disturb] = [FIRST_SEED + i, DISTURBANCES[i % DISTURBANCES.length]];
    const run = await pawl("run", "--seed", `${seed}`, "--disturb", disturb, "--scene", i % 3 === 2 ? "stack" : "sort");
    const [again, whatIf] = await Promise.all([
      pawl("replay", run.recording),
      pawl("replay", run.recording, "--set", STRICTER),
    ]);
    const replayed = run.subgoals.map((_, n) =>
      again.verdicts.filter(({ subgoal }) => subgoal === n).map((v) => v.replayed),
    );
    const same = JSON.stringify(replayed) === JSON.stringify(run.subgoals.map(({ verdicts }) => verdicts));
    const exact = same && again.identical && again.driftRadians === 0 && again.claimsChanged === 0;
    if (!exact) console.log(`seed ${seed} under ${disturb} differs: ${JSON.stringify([again.difference, again.gaps])}`);
    total.identical += exact;
    total.disturbed += run.truth.disturbed;
    total.verdicts += again.verdicts.length;
    total.rulings += again.compared.rulings;
    total.commands += again.compared.commands;
    total.changed += whatIf.difference?.kind === "verdict";
    total.bytes += statSync(run.recording).size;
    total.seconds += again.seconds;
    rmSync(run.recording);
  }
  console.log(
    `identical  ${total.identical} of ${EPISODES} episodes; the disturbance took effect in ${total.disturbed}`,
  );
  console.log(`compared   ${total.verdicts} verdicts, ${total.rulings} rulings and ${total.commands} commands`);
  console.log(`what if    ${STRICTER} changes a verdict in ${total.changed}`);
  console.log(`size       ${(total.bytes / 1e6 / total.seconds).toFixed(2)} MB a second`);
  return total.identical === EPISODES;
}

/** Moves a cube to and fro, so that there are looks from beginning to end. */
async function record(seconds) {
  const session = await Session.open(loadConfig(undefined, [["embedded.seed", FIRST_SEED]]));
  const recorder = await session.record(out, `${seconds}`);
  await session.start();
  for (let i = 0; session.cell.clock.now() < seconds; i++) {
    await session.runTask(session.plan(`put the red cube ${i % 2 === 0 ? "in the bin" : "on the blue cube"}`));
  }
  await session.cell.close();
  await Promise.all([recorder.close(), session.close()]);
  return recorder.file;
}

async function memory() {
  const rows = [];
  for (const seconds of [LONG_SECONDS / 5, LONG_SECONDS]) {
    const file = await record(seconds);
    const [again, live] = await Promise.all([pawl("replay", file), measured(LIVE, "replay", file)]);
    const what = `${again.seconds.toFixed(0)} s, ${(statSync(file).size / 1e6).toFixed(0)} MB, ${again.verdicts.length} verdicts`;
    console.log(
      `memory     peak ${again.megabytes.toFixed(0)} MB, live ${live.megabytes.toFixed(0)} MB for ${what}; identical ${again.identical}`,
    );
    rows.push({ peak: again.megabytes, live: live.megabytes, identical: again.identical });
    rmSync(file);
  }
  const [peak, live] = ["peak", "live"].map((key) => rows[1][key] / rows[0][key]);
  console.log(
    `growth     peak ${peak.toFixed(2)} and live ${live.toFixed(2)} times for five times the length (the target is under ${MAX_GROWTH})`,
  );
  return rows.every(({ identical }) => identical) && Math.max(peak, live) < MAX_GROWTH;
}

try {
  process.exitCode = [await episodes(), await memory()].every(Boolean) ? 0 : 1;
} finally {
  rmSync(out, { recursive: true });
}
