import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import t from "tap";
import { trimHeap } from "#pawl/app/service/heap.js";
import { requireAddon } from "#pawl/core/addons.js";

const skip = !process.report.getReport().header.glibcVersionRuntime && "only glibc keeps freed memory so";

t.test("memory that was freed between blocks still in use goes back to the system", { skip }, async (t) => {
  setFlagsFromString("--expose-gc");
  const blocks = Array.from({ length: 1000 }, () => Buffer.allocUnsafeSlow(100_000).fill(1));
  for (const i of blocks.keys()) if (i % 10 !== 9) blocks[i] = undefined;
  // The second collection waits for the first's sweep.
  for (let i = 0; i < 2; i++) await setImmediate(runInNewContext("gc")());
  const before = process.memoryUsage.rss();
  await trimHeap();
  t.ok(before - process.memoryUsage.rss() > 60e6);
  t.equal(blocks.filter(Boolean).length, 100);
});

t.test("an addon that is not built is refused with the command that builds it", async (t) => {
  t.throws(() => requireAddon("absent"), { code: "addonMissing", message: /Run "npm run build:native" in \// });
});
