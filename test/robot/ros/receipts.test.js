import { setImmediate } from "node:timers/promises";
import t from "tap";
import { RECEIPT_TOPIC } from "#pawl/robot/ros/receipts.js";
import { Bench } from "./bench.js";

async function waitsFor(t, kind, overrides) {
  const bench = new Bench(t, overrides);
  await bench.start();
  const receipts = bench.node.published.get(RECEIPT_TOPIC);
  const before = receipts.length;
  let finish;
  const work = new Promise((resolve) => {
    finish = resolve;
  });
  bench.cell.clock.job(kind, work);
  bench.tick();
  const waited = receipts.length === before;
  finish();
  await setImmediate();
  t.equal(receipts.length, before + 1, "the receipt comes in the end");
  return waited;
}

t.test("a simulator waits for models only if the cell file says so", async (t) => {
  const patient = { "ros.clockWaitsForModels": true };
  t.equal(await waitsFor(t, "pixels"), true);
  t.equal(await waitsFor(t, "policy"), false);
  t.equal(await waitsFor(t, "policy", patient), true);
  t.equal(await waitsFor(t, "script", patient), false);
});
