// Whether ten times the cameras' pixels, the plan's length or the graph's size costs at most ten times as much.
// Run it with `npm run bench:scale`; arguments name the rows. It exits with 1 if a job fails or a cost grows faster.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { rowOf } from "./scale/graphs.js";
import { PawlProcess } from "./soak/process.js";

const TIMES = 10;
const SEED = "--seed=3000";
/** As many pixels as 640 by 480. */
const USUAL_SIDE = 554;
const USUAL = { subgoals: 4, nodes: 49 };
const CHECKS = 10;
const root = mkdtempSync(join(tmpdir(), "pawl-scale-"));

/** A whole `pawl run`, with its recording. Its time counts from any line `begun`, so that start-up flatters no ratio. */
async function run(folder, begun, ...words) {
  const log = join(folder, "run.log");
  const pawl = new PawlProcess(["run", `--out=${folder}`, "--max-seconds=3000", ...words], log);
  const before = begun ? await pawl.said(begun).then(() => pawl.cpuSeconds) : 0;
  const { status, cpuSeconds, peakMegabytes } = await pawl.spent();
  if (status !== 0) throw new Error(`The task was not achieved. See ${log}.`);
  return { seconds: cpuSeconds - before, megabytes: peakMegabytes };
}

function saveGraph(folder, times) {
  const file = join(folder, "workflow.json");
  writeFileSync(file, JSON.stringify(rowOf(USUAL.nodes * times)));
  return file;
}

const ROWS = {
  /** Over ROS 2, so that the renderer's work is in another process. */
  async pixels(folder, times) {
    const cell = join(folder, "cell.yaml");
    const side = `--set=embedded.framePixels=${Math.round(USUAL_SIDE * Math.sqrt(times))}`;
    const sim = new PawlProcess(
      ["sim", SEED, side, "--policy-port=0", `--write-cell=${cell}`],
      join(folder, "sim.log"),
    );
    try {
      await sim.said(/^serving /m);
      return await run(folder, /subgoal +1\./, `--config=${cell}`, "put the red cube in the bin");
    } finally {
      await sim.end();
    }
  },
  plan: (folder, times) =>
    run(folder, /subgoal +1\./, SEED, `pick up the cube and put it back, ${(USUAL.subgoals * times) / 2} times`),
  /** It is over too soon to be timed apart from start-up. Most of the rest is the next row. */
  graph: (folder, times) => run(folder, undefined, SEED, `--workflow=${saveGraph(folder, times)}`),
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
    return { seconds };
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
    return `${from} to ${to} ${cost === "seconds" ? "CPU seconds" : "MB at the peak"} (${ratio.toFixed(1)} times)`;
  });
  console.log(`${name.padEnd(7)}${costs.join("; ")}`);
}
rmSync(root, { recursive: true });
