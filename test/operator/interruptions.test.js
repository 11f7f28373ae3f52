import t from "tap";
import { FLAWLESS } from "./desk.js";
import { interrupted } from "./interruptions.js";

// `node test/operator/interruptions.test.js 3000 90` plays ninety from seed 3000.
const [first, count] = process.argv.slice(2).map(Number);
const seeds = count ? Array.from({ length: count }, (_, i) => first + i) : [0, 7, 11, 12];

for (const seed of seeds) {
  t.test(`seed ${seed}, paused and stopped at random moments, still ends achieved`, async (t) => {
    const run = await interrupted(seed);
    t.has(run, { outcome: "achieved", drops: 0, truth: FLAWLESS });
    t.ok(run.interruptions > 0, `${run.interruptions} interruptions`);
    t.ok(run.driftMetres < 0.003, `the waiting arm moved ${run.driftMetres} m`);
  });
}
