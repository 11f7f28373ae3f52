// Whether ten times the cameras' pixels, the plan's length or the graph's size costs at most ten times as much.
// Run it with `npm run bench:scale`; arguments name the rows. It exits with 1 if a job fails or a cost grows faster.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { rowOf } from "./scale/graphs.js";
import { PawlProcess } from "./soak/process.js";

const TIMES = 10;
/** The cell waits for pixel work however long it takes, so a busy computer changes no episode. */
const FLAGS = ["--seed=3000", "--max-seconds=3000", "--set=embedded.hangSeconds=600"];
/** As many pixels as 640 by 480. */
const USUAL_SIDE = 554;
const USUAL = { subgoals: 4, nodes: 49 };
const CHECKS = 10;
const root = mkdtempSync(join(tmpdir(), "pawl-scale-"));

/** A whole `pawl run`, with its recording. Its time counts from any line `begun`, so that start-up flatters no ratio. */
async function run(folder, begun, ...words) {
  const log = join(folder, "run.log");
  const pawl = new PawlProcess(["run", `--out=${folder}`, ...FLAGS, ...words], log);
  if (begun) await pawl.said(begun);
  const before = begun ? pawl.spentSoFar() : { cpuSeconds: 0, mainSeconds: 0 };
  const after = await pawl.spent();
  if (after.status !== 0) throw new Error(`The task was not achieved. See ${log}.`);
  const [all, main] = [after.cpuSeconds - before.cpuSeconds, after.mainSeconds - before.mainSeconds];
  // The simulator shares the main thread. The pixel work and the recording have their own.
  return { "CPU seconds": all, "of them off the main thread": all - main, "MB at the peak": after.peakMegabytes };
}

function saveGraph(folder, times) {
  const file = join(folder, "workflow.json");
  writeFileSync(file, JSON.stringify(rowOf(USUAL.nodes * times)));
  return file;
}

const ROWS = {
  pixels(folder, times) {
    const side = Math.round(USUAL_SIDE * Math.sqrt(times));
    return run(folder, /subgoal +1\./, `--set=embedded.framePixels=${side}`);
  },
  plan: (folder, times) =>
    run(folder, /subgoal +1\./, `pick up the cube and put it back, ${(USUAL.subgoals * times) / 2} times`),
  /** It is over too soon to be timed apart from start-up. Most of the rest is the next row. */
  graph: (folder, times) => run(folder, undefined, `--workflow=${saveGraph(folder, times)}`),
  /** The least of several, since the first are spent compiling. */
  async check(folder, times) {
    const file = saveGraph(folder, times);
    let seconds = Number.POSITIVE_INFINITY;
    for (let i = 0; i < CHECKS; i++) {
      const began = process.cpuUsage();
      for (let repeat = 0; repeat < TIMES / times; repeat++)
        if ((await checkWorkflow(file)).problems.length > 0) throw new Error(`${file} has problems.`);
      const { user, system } = process.cpuUsage(began);
      seconds = Math.min(seconds, (((user + system) / 1e6) * times) / TIMES);
    }
    return { "CPU seconds": seconds };
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS);
if (!names.every((name) => Object.hasOwn(ROWS, name))) {
  console.error(`The rows are ${Object.keys(ROWS).join(", ")}.`);
  process.exit(2);
}
/** Two measurements of one job differ by about this much. */
const NOISE = 1.2;
for (const name of names) {
  const usual = await ROWS[name](mkdtempSync(join(root, name)), 1);
  const tenfold = await ROWS[name](mkdtempSync(join(root, name)), TIMES);
  const costs = Object.keys(usual).map((cost) => {
    const ratio = tenfold[cost] / usual[cost];
    if (ratio > NOISE * TIMES) process.exitCode = 1;
    const [from, to] = [usual[cost], tenfold[cost]].map((value) => Number(value.toPrecision(3)));
    return `${from} to ${to} ${cost} (${ratio.toFixed(1)} times)`;
  });
  console.log(`${name.padEnd(7)}${costs.join("; ")}`);
}
rmSync(root, { recursive: true });
