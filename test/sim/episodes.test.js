// Whole episodes with the policy alone, so that only the cell is under test.
import { createHash } from "node:crypto";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { sleep } from "#pawl/core/clock.js";
import { chooseDisturbances } from "#pawl/sim/disturbances/names.js";
import { EmbeddedCell } from "#pawl/sim/embedded-cell.js";
import { LONG } from "../support/long.js";
import { play } from "./play.js";

// Run alone, a file gets 30 s, which a busy machine can exceed.
t.setTimeout(240_000);

t.test("undisturbed, the stand-in does both scenes", async (t) => {
  for (const scene of ["sort", "stack"]) {
    t.match(
      await play({ scene, seed: 3 }),
      { success: true, disturbed: false, limitViolations: 0, armStill: true },
      scene,
    );
  }
});

t.test(
  "each disturbance of the arm or the aim defeats the blind stand-in, and fools the cycle baseline",
  LONG,
  async (t) => {
    for (const disturb of ["miss", "slip", "snatch", "wrong-object", "misplace"]) {
      const result = await play({ disturb, seed: 4 }, { gate: "cycle" });
      t.match(result, { outcome: "achieved", success: false, disturbances: [disturb], advances: 2 }, disturb);
      t.ok(result.falseAdvances > 0);
    }
  },
);

t.test("a failed attempt leaves the task doable", LONG, async (t) => {
  const retrying = await play({ disturb: "snatch,misplace", seed: 5 }, { preset: "stand-in-retrying" });
  t.match(retrying, { success: true, disturbances: ["snatch", "misplace"], unnoticedSlips: 0 });
  t.match(await play({ disturb: "miss", seed: 5 }, { gate: "body" }), {
    success: true,
    disturbed: true,
    falseAdvances: 0,
  });
});

t.test("a seed gives the same episode under any load", async (t) => {
  const trace = async (seed, stallMs) => {
    const hash = createHash("sha256");
    const onFrame = (frame, cell) => {
      hash.update(frame.data).update(JSON.stringify([frame.observedAt, cell.reflex.body()]));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stallMs());
    };
    await play({ disturb: "slip,occlude", seed }, { onFrame, maxSeconds: 4 });
    return hash.digest("hex");
  };
  const calm = await trace(6, () => 0);
  let calls = 0;
  t.equal(await trace(6, () => (++calls % 3) * 6), calm);
  t.not(await trace(7, () => 0), calm);
});

t.test("a camera can freeze for ever", async (t) => {
  const [last, repeats] = [new Map(), new Map()];
  const onFrame = ({ camera, data }) => {
    repeats.set(camera, last.has(camera) && Buffer.compare(last.get(camera), data) === 0 ? repeats.get(camera) + 1 : 0);
    last.set(camera, data);
  };
  await play({ disturb: "freeze-camera", seed: 2, freeze: { thaws: false } }, { onFrame });
  const [live, frozen] = [...repeats.values()].sort((a, b) => a - b);
  t.ok(live === 0 && frozen > 31, "one camera repeats for longer than any thaw takes, and the other never");
});

t.test(
  "samples and frames arrive late, stamped with when they were taken, and signals can be switched off",
  async (t) => {
    const cell = await EmbeddedCell.create(
      loadConfig(undefined, [["embedded", { depth: false, effort: false, wrench: false }]]),
    );
    const seen = [];
    cell.onFrame(({ observedAt, depth }) => seen.push([(cell.clock.now() - observedAt).toFixed(3), depth]));
    await cell.start();
    await sleep(cell.clock, 1);
    t.same(seen, Array(20).fill(["0.030", undefined]));
    t.equal((cell.clock.now() - cell.reflex.body().observedAt).toFixed(3), "0.004");
    t.equal(cell.reflex.body().forceNewtons, undefined);
    await cell.close();
  },
);

t.test("disturbance lists", (t) => {
  t.same(chooseDisturbances("slip, miss,none", 1), ["miss", "slip"]);
  const mixes = Array.from({ length: 40 }, (_, seed) => chooseDisturbances("mixed", seed));
  t.ok(mixes.every((mix) => new Set(mix).size === 2));
  t.equal(new Set(mixes.flat()).size, 7);
  t.throws(() => chooseDisturbances("slop", 1), { code: "unknownDisturbance" });
  t.end();
});
