// Runs one target's cases in a process of its own, and keeps the number of the one under way in a file.
import { openSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { FOUND, inputOf, loadTarget } from "./cases.js";

const MAX_CASE_SECONDS = 1;
const MAX_MEGABYTES = 512;
const MAX_FINDINGS = 5;

const { name, seed, seconds, only, progress, addons } = JSON.parse(process.argv[2]);
const { dlopen } = process;
process.dlopen = (module, file, ...rest) => dlopen(module, addons[basename(file, ".node")] ?? file, ...rest);

const target = await loadTarget(name);
const file = openSync(progress, "w");
function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function timed(input) {
  const start = cpuSeconds();
  const accepted = await target.check(input);
  return { accepted, took: cpuSeconds() - start };
}

const tally = { cases: 0, accepted: 0, slowest: 0 };
const findings = new Set();
const megabytes = () => process.resourceUsage().maxRSS / 1024;
for (let number = only ?? 0, end = cpuSeconds() + seconds; cpuSeconds() < end; number++) {
  // An addon's objects are freed only between turns of the event loop.
  await setImmediate();
  writeSync(file, `${number} `, 0);
  const input = await inputOf(target, seed, number);
  if (only !== undefined) console.log(inspect(input, { depth: 8, maxStringLength: null }));
  tally.cases++;
  try {
    let { accepted, took } = await timed(input);
    // A first use loads and compiles code, so a record must stand twice.
    if (took > tally.slowest) took = Math.min(took, (await timed(input)).took);
    tally.slowest = Math.max(tally.slowest, took);
    tally.accepted += accepted ? 1 : 0;
    if (took > MAX_CASE_SECONDS) throw new Error(`It took ${took.toFixed(1)} s.`);
    if (megabytes() > MAX_MEGABYTES) throw new Error(`The process grew to ${megabytes().toFixed(0)} MB.`);
  } catch (error) {
    const place = `${error.name} ${error.stack.match(/^ +at .*/m)}`;
    if (!findings.has(place)) console.log(`${name}, --seed ${seed} --case ${number}: ${error.stack.slice(0, 1500)}`);
    findings.add(place);
  }
  if (only !== undefined || findings.size >= MAX_FINDINGS || megabytes() > MAX_MEGABYTES) break;
}
console.log(
  `${name}: ${tally.cases} cases, ${((100 * tally.accepted) / tally.cases).toFixed(0)}% accepted, the slowest ` +
    `${(1000 * tally.slowest).toFixed(0)} ms, at most ${megabytes().toFixed(0)} MB, ${findings.size} findings`,
);
process.exitCode = findings.size > 0 ? FOUND : 0;
