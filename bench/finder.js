// Scores the depth route against the embedded simulator's truth, and times it.
// node bench/finder.js [--layouts N] [--first-seed N]
import { parseArgs } from "node:util";
import { distance } from "#pawl/core/geometry.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { drawScene } from "#pawl/sim/scenes.js";
import { clock, grounderOf, turnBetween, underAnArm, viewOf } from "../test/finding/rig.js";

const { values } = parseArgs({
  options: { layouts: { type: "string", default: "100" }, "first-seed": { type: "string", default: "1000" } },
});
const [layouts, firstSeed] = [Number(values.layouts), Number(values["first-seed"])];
if (!(Number.isInteger(layouts) && layouts > 0 && Number.isInteger(firstSeed)))
  throw new Error("--layouts and --first-seed take whole numbers, and there must be a layout.");

const pixels = new WorkerPixels(clock);
const grounder = await grounderOf(pixels);
const answers = { present: {}, absent: {} };
const figures = { "centre, mm": [], "side, mm": [], "turn, degrees": [], "search, ms": [], "of CPU, ms": [] };
for (let seed = firstSeed; seed < firstSeed + layouts; seed++) {
  const { cubes } = drawScene("sort", seed);
  const view = await viewOf(cubes, { seed });
  for (const name of ["red cube", "green cube", "blue cube", "yellow cube"]) {
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const { answer, thing } = await grounder.ground(view, { name });
    const { user, system } = process.cpuUsage(cpu);
    figures["search, ms"].push(performance.now() - start);
    figures["of CPU, ms"].push((user + system) / 1000);
    const truth = cubes.find((cube) => cube.name === name);
    const tally = answers[truth ? "present" : "absent"];
    tally[answer] = (tally[answer] ?? 0) + 1;
    if (!(truth && thing)) continue;
    figures["centre, mm"].push(1000 * distance(thing.box.centre, truth.position));
    figures["side, mm"].push(Math.max(...thing.box.halfMetres.map((half) => Math.abs(2000 * half - 40))));
    figures["turn, degrees"].push((180 * turnBetween(thing.box.yaw, truth.yaw)) / Math.PI);
  }
}
// Only `none`, or a box elsewhere, would be wrong here.
answers["behind the hand"] = {};
for (let seed = firstSeed; seed < firstSeed + 3 * layouts; seed++) {
  const { truth, view } = await underAnArm(seed);
  const { answer, code, thing, others } = await grounder.ground(view, { outside: ["bin"] });
  const near = thing && others.length === 0 && distance(thing.box.centre, truth.position) < 0.015;
  const outcome = answer === "found" ? (near ? "found within 15 mm" : "found elsewhere") : (code ?? answer);
  const tally = answers["behind the hand"];
  tally[outcome] = (tally[outcome] ?? 0) + 1;
}
await pixels.close();

console.log(answers);
for (const [name, all] of Object.entries(figures)) {
  const at = (share) => all.sort((a, b) => a - b)[Math.round(share * (all.length - 1))]?.toFixed(1);
  console.log(`${name}: median ${at(0.5)}, 95th percentile ${at(0.95)}, worst ${at(1)}`);
}
