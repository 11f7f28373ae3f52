import t from "tap";
import { playAll } from "#pawl/trials/pool.js";
import { summarise } from "#pawl/trials/rows.js";
import { formatTable } from "#pawl/trials/table.js";

const worker = new URL("./moody-worker.js", import.meta.url);
const play = (moods, timeoutSeconds) =>
  playAll(
    moods.map((mood) => ({ mood })),
    { worker, processes: 1, timeoutSeconds },
    () => {},
  );

t.test("a crashed episode is an error that stays in its row, and the rest go on", async (t) => {
  const results = await play(["fine", "lies", "throws", "dies", "fine"], 60);
  t.equal(results[0].pid, results[1].pid, "a worker is reused");
  t.match(results.slice(2, 4), [{ error: "no luck" }, { error: /SIGKILL/ }]);
  const row = summarise(
    { scene: "sort", disturb: "none", gate: "evidence" },
    results.map((result, seed) => ({ ...result, seed })),
  );
  t.match(row, {
    episodes: 5,
    errors: 2,
    successes: 2,
    falseSuccesses: 1,
    advances: 6,
    falseAdvances: 1,
    meanSeconds: 8,
  });
  t.match(row.seeds, { failed: [1], falseAdvances: [1], errors: [2, 3] });
  t.match(formatTable([row]), "sort, none: errors on seeds 2, 3");
});

t.test("a hung episode is ended", async (t) => {
  t.match(await play(["hangs"], 0.3), [{ error: /no result within/ }]);
});
