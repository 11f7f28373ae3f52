// Whether `pawl daemon` holds its memory and handles level over ROS 2, through task after task on `pawl sim`.
// Run it with `npm run soak -- --minutes 60`. It exits with 1 unless they are flat and the tasks were done.
import { appendFileSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { SoakOperator } from "./soak/operator.js";
import { PawlProcess } from "./soak/process.js";
import { trends } from "./soak/trend.js";

const SAMPLE_MS = 2000;
/** Between tasks, so that the daemon is also seen with no run's handles open. */
const REST_MS = 2000;
const WARM_UP_SHARE = 1 / 6;
const MIN_ACHIEVED_SHARE = 0.9;
const BUDGET_MEGABYTES = 250;

const option = (fallback) => ({ type: "string", default: fallback });
const { values: flags } = parseArgs({
  options: { minutes: option("60"), speed: option("1"), seed: option("3000"), out: option("runs") },
});
const seconds = 60 * Number(flags.minutes);
if (!(seconds >= 60)) {
  console.error("--minutes must be a number, 1 or more.");
  process.exit(2);
}
mkdirSync(flags.out, { recursive: true });
const folder = mkdtempSync(join(flags.out, "soak-"));
const [cell, samplesFile] = [join(folder, "cell.yaml"), join(folder, "samples.jsonl")];
const processes = [];
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (interrupted = true));

function start(...words) {
  processes.unshift(new PawlProcess(words, join(folder, `${words[0]}.log`)));
  return processes[0];
}

async function soak(daemon, operator) {
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  const samples = [];
  let working = true;
  const sample = async () => {
    samples.push({ seconds: elapsed(), ...(await daemon.usage()) });
    appendFileSync(samplesFile, `${JSON.stringify(samples.at(-1))}\n`);
  };
  const watch = async () => {
    for (; working; await sleep(SAMPLE_MS)) await sample();
  };
  const work = async () => {
    while (elapsed() < seconds && !interrupted) {
      const outcome = await operator.playTask();
      await sleep(REST_MS);
      await sample();
      const resident = samples.at(-1).residentMegabytes.toFixed(0);
      console.error(`${(elapsed() / 60).toFixed(1).padStart(5)} min  ${outcome.padEnd(12)} ${resident} MB`);
    }
  };
  await Promise.all([watch(), work().finally(() => (working = false))]);
  return samples;
}

function report(samples, { outcomes, interruptions, pictures }, exit) {
  const last = samples.at(-1);
  const rows = trends(samples.filter((sample) => sample.seconds >= WARM_UP_SHARE * last.seconds));
  const tasks = Object.values(outcomes).reduce((sum, count) => sum + count, 0);
  const worked = (outcomes.achieved ?? 0) >= MIN_ACHIEVED_SHARE * tasks && pictures > 0;
  const passed = worked && exit === 0 && !interrupted && rows.every(({ flat }) => flat);
  const round = (value) => Number(value.toFixed(1));
  console.table(
    rows.map(({ figure, levels, perHour, flat }) => ({
      figure,
      "levels after warm-up": levels.map(round).join(" "),
      "slope an hour": round(perHour),
      flat,
    })),
  );
  console.log(`${round(last.seconds / 60)} minutes, at ${(last.cpuSeconds / last.seconds).toFixed(2)} of a core.`);
  console.log(`Tasks: ${JSON.stringify(outcomes)}. Stops and questions on the way: ${JSON.stringify(interruptions)}.`);
  console.log(`The console sent ${pictures} pictures. The daemon ended with ${exit}.`);
  console.log(`Resident memory peaked at ${last.peakMegabytes.toFixed(0)} MB; the aim is under ${BUDGET_MEGABYTES}.`);
  console.log(`${passed ? "Passed" : "FAILED"}. The samples and the logs are in ${folder}.`);
  writeFileSync(join(folder, "soak.json"), JSON.stringify({ version: 1, passed, outcomes, interruptions, rows, last }));
  return passed;
}

try {
  const world = ["--scene=stack", `--seed=${flags.seed}`, `--speed=${flags.speed}`];
  await start("sim", ...world, "--policy-port=0", `--write-cell=${cell}`).said(/^serving /m);
  const settings = ["console.port=0", "recording.maxTotalMegabytes=300"].map((setting) => `--set=${setting}`);
  const daemon = start("daemon", `--config=${cell}`, `--out=${join(folder, "runs")}`, ...settings);
  const operator = new SoakOperator((await daemon.said(/^console +(http\S+)/m))[1]);
  await operator.ready();
  const samples = await soak(daemon, operator);
  process.exitCode = report(samples, operator, await daemon.end()) ? 0 : 1;
} finally {
  for (const each of processes) await each.end();
}
