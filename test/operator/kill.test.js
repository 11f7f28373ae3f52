import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { isIndexed } from "#pawl/record/mend.js";
import { Recording } from "#pawl/record/recording.js";
import { pawl, start } from "../support/cli.js";
import { Attended, FREE_PORT } from "./daemon.js";
import { BOTH } from "./desk.js";

// `node test/operator/kill.test.js 3000 20` kills twenty times, at moments drawn from seed 3000.
const [seed = 1, kills = 2] = process.argv.slice(2).map(Number);
/** The task takes about 16 s. The quick run stays in its first half. */
const LATEST_SECONDS = process.argv.length > 2 ? 16 : 8;

async function lastTimeIn(file) {
  let last;
  for await (const { type, at } of (await Recording.open(file)).items()) if (type === "signals") last = at;
  return last;
}

t.test(`a daemon is killed ${kills} times, in real time`, async (t) => {
  const out = t.testdir();
  const file = join(out, "journal.json");
  const flags = ["--seed", "2", "--out", out, "--set", `journal.file=${file}`, ...FREE_PORT];
  const random = new Random(seed, "kills");
  let daemon = await Attended.meet(t, start(["daemon", ...flags]));
  let worst = 0;

  for (let kill = 1; kill <= kills; kill++) {
    const seconds = random.between(0, LATEST_SECONDS);
    await daemon.give("task", { task: BOTH });
    await daemon.until(({ state, task }) => state === "running" && task.recording);
    const began = daemon.now;
    await daemon.wait(seconds);
    await daemon.exit("SIGKILL");
    const { now, status } = daemon;
    const { recording } = status.task;
    const kept = JSON.parse(readFileSync(file, "utf8")).task?.pointer;

    const missing = now - ((await lastTimeIn(recording)) ?? began);
    worst = Math.max(worst, missing);
    t.ok(missing <= 1, `kill ${kill}, after ${seconds.toFixed(2)} s at pointer ${kept}: ${missing.toFixed(2)} s lost`);
    const { json: replay } = await pawl(["replay", recording, "--json"]);
    t.same([replay.error, replay.difference], [undefined, undefined], "the torn file replays with no difference");

    daemon = await Attended.meet(t, start(["daemon", ...flags]));
    await daemon.wait(1);
    if (kept !== undefined) {
      // The simulator starts afresh, so nothing that was earned is there to be seen.
      t.has(daemon.status, { state: "paused", task: { instruction: BOTH, pointer: 0, journalPointer: kept } });
      const handle = await open(recording);
      t.ok(await isIndexed(handle).finally(() => handle.close()), "the restart has mended it");
    }
    const still = ({ speedMetresPerS, openingMetres }) => speedMetresPerS < 0.02 && openingMetres > 0.079;
    t.ok(daemon.signals.length >= 15 && daemon.signals.every(still), "neither the arm nor the fingers have moved");
  }
  t.comment(`The most that a recording lost was ${worst.toFixed(2)} s.`);
  await daemon.exit("SIGTERM");
});
