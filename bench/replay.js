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
const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const out = mkdtempSync(join(tmpdir(), "pawl-replay-"));

async function pawl(...args) {
  const run = promisify(execFile)(process.execPath, ["--import", PEAK, BIN, ...args, "--json", "--out", out], {
    maxBuffer: 1e8,
  });
  const { stdout, stderr } = await run.catch((failed) => failed);
  return { ...JSON.parse(stdout), peakMegabytes: Number(stderr.trim().split("\n").at(-1)) / 1000 };
}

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
  const peaks = [];
  let identical = true;
  for (const seconds of [LONG_SECONDS / 5, LONG_SECONDS]) {
    const file = await record(seconds);
    const began = performance.now();
    const again = await pawl("replay", file);
    const speed = (1000 * again.seconds) / (performance.now() - began);
    const size = `${(statSync(file).size / 1e6).toFixed(0)} MB, ${again.verdicts.length} verdicts, identical ${again.identical}`;
    console.log(
      `memory     ${again.peakMegabytes.toFixed(0)} MB at most for ${again.seconds.toFixed(0)} s (${size}), at ${speed.toFixed(0)} times real time`,
    );
    peaks.push(again.peakMegabytes);
    identical &&= again.identical;
    rmSync(file);
  }
  console.log(
    `growth     ${(peaks[1] / peaks[0]).toFixed(2)} times for five times the length (the target is under ${MAX_GROWTH})`,
  );
  return identical && peaks[1] / peaks[0] < MAX_GROWTH;
}

try {
  process.exitCode = [await episodes(), await memory()].every(Boolean) ? 0 : 1;
} finally {
  rmSync(out, { recursive: true });
}
