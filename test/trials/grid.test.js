import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import t from "tap";
import { Bench } from "#pawl/app/trials/bench.js";
import { summariseBench } from "#pawl/app/trials/bench-findings.js";
import { gridFrom, rowsFrom } from "#pawl/cli/bench-flags.js";
import { WHOLE_GRID } from "#pawl/trials/shard.js";
import { pawl, start } from "../support/cli.js";
import { LONG } from "../support/long.js";

const NAME = '=1+1 <img src=x> "a,b"';
const GRID = `suites: { toy: { command: sh suite.sh } }
policies: { '${NAME}': { preset: stand-in, url: "ws://localhost:1/?key=hush" } }
gates: none, evidence
episodes: 4
`;

function folderWith(t, grid) {
  const folder = t.testdir({ "grid.yaml": grid });
  copyFileSync(join(import.meta.dirname, "suite.sh"), join(folder, "suite.sh"));
  const read = (...path) => readFileSync(join(folder, ...path), "utf8");
  const played = () => read("played.jsonl").trim().split("\n").map(JSON.parse);
  const words = (...flags) => ["bench", "grid.yaml", "--jobs", "1", "--json", ...flags];
  return { folder, read, played, words, bench: (...flags) => pawl(words(...flags), folder) };
}

async function until(test) {
  while (!test()) await sleep(20);
}

const rowsIn = (t, text, flags = {}) =>
  (async () => rowsFrom(gridFrom(join(t.testdir({ "grid.yaml": text }), "grid.yaml"), flags), {}))();

t.test("a killed grid resumes without repeating an episode, and reports a crash as an error", async (t) => {
  const { folder, read, played, words, bench } = folderWith(t, GRID);
  writeFileSync(join(folder, "hang-at-3"), "");
  const child = start(words(), folder);
  await until(() => existsSync(join(folder, "hung")) && read("hung") !== "");
  child.kill("SIGKILL");
  await once(child, "exit");
  // Its command does not outlive it.
  await until(() => !existsSync(`/proc/${read("hung").trim()}/cwd`));
  rmSync(join(folder, "hang-at-3"));

  const { status, json } = await bench();
  t.same(
    played().map(({ seed, gate }) => `${seed}${gate[0]}`),
    ["1n", "1e", "2n", "2e", "3n", "3n", "3e", "4n", "4e"],
    "only the one that was cut short is played twice",
  );
  t.match([status, json], [1, { resumed: 4, misses: ["evidence: errors: 1."] }]);
  t.match(json.rows, [
    { scene: "toy", gate: "none", policy: NAME, episodes: 4, successes: 2, falseSuccesses: 2, errors: 0 },
    { gate: "evidence", episodes: 4, successes: 3, errors: 1, successInterval: [0.3006, 0.9544] },
  ]);
  t.match(json.differences, [{ row: 1, against: 0, pairs: 4, gained: 1, lost: 0, difference: 0.25 }]);

  const [results, rows, episodes, page] = ["results.json", "rows.csv", "episodes.csv", "index.html"].map((name) =>
    read("runs/grid", name),
  );
  t.match(JSON.parse(results), { version: 1, rows: json.rows });
  t.match(rows, `,"'=1+1 <img src=x> ""a,b""",4,3,0.3006,0.9544,`, "a spreadsheet gets text");
  t.match(episodes, ",3,error,,,the suite's command left no result.json: it ended with status 7,");
  t.match(page, "This run fails");
  t.notMatch(page, "<img");
  t.notMatch(results + rows + episodes + page + read("played.jsonl"), "hush");

  writeFileSync(join(folder, "mended"), "");
  const mended = await bench("--retry-errors", "--min-success-rate", "1");
  t.match([mended.status, played().slice(9)], [0, [{ seed: 3, gate: "evidence" }]]);
  t.equal(played().length, 10);
});

t.test("a signal to a worker ends its suite's command, and is no result", async (t) => {
  const { folder, read, words } = folderWith(t, "suites: { toy: { command: [sh, suite.sh] } }\nepisodes: 1");
  writeFileSync(join(folder, "hang-at-1"), "");
  const ended = once(start(words(), folder), "exit");
  await until(() => existsSync(join(folder, "hung")) && read("hung") !== "");
  const parentOf = (id) => /PPid:\s+(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1];
  process.kill(Number(parentOf(read("hung").trim())), "SIGINT");
  await ended;
  t.notOk(existsSync(`/proc/${read("hung").trim()}/cwd`));
  t.notMatch(readdirSync(join(folder, "runs/grid/episodes"), { recursive: true }).join(), "1.json");
});

t.test("shards, merged, give the rows of one run", async (t) => {
  const { folder, played } = folderWith(t, `${GRID}threshold: { minSuccessRate: 0.8 }`);
  const grid = gridFrom(join(folder, "grid.yaml"), {});
  const rows = await rowsFrom(grid, {});
  const worker = new URL("../../dist/cli/commands/bench-worker.js", import.meta.url);
  const open = (shard, out) => new Bench(rows, [1, 2, 3, 4], shard, join(folder, out));
  const play = async (bench) => {
    bench.recall();
    await bench.play({ worker, processes: 1, retryErrors: false, onResult() {} });
    return bench;
  };
  const whole = summariseBench("grid", grid, (await play(open(WHOLE_GRID, "whole"))).rows);
  t.same(whole.findings.misses, ["evidence: errors: 1.", "evidence: 3 successes of 4 are under 80%."]);
  for (const index of [1, 2]) await play(open({ index, count: 2 }, `part-${index}`));
  t.equal(played().length, 16);

  const merged = open(WHOLE_GRID, "merged");
  merged.recall([join(folder, "part-1")]);
  t.throws(() => merged.requireAll(), { code: "episodesMissing", message: /4 of 8 episodes are missing/ });
  t.equal(merged.recall([join(folder, "part-2")]), 8);
  t.strictSame(summariseBench("grid", grid, merged.rows), whole);

  writeFileSync(join(folder, "mended"), "");
  await play(open(WHOLE_GRID, "later"));
  merged.recall([join(folder, "later")]);
  t.same(summariseBench("grid", grid, merged.rows).findings.misses, [], "a result takes an error's place");

  const changed = await rowsFrom(gridFrom(join(folder, "grid.yaml"), { set: ["recovery.retries=1"] }), {});
  t.equal(new Bench(changed, [1], WHOLE_GRID, join(folder, "whole")).recall(), 0, "other settings are other episodes");
});

t.test("a grid crosses its axes, less the rows that mean nothing", async (t) => {
  const text = `\ufeff# Saved on Windows.\r
skills: [policy, geometric]\r
policies: [stand-in, stand-in-retrying]\r
gates: [none, evidence]\r
variants:\r
  plain:\r
  brief: { recovery: { retries: 0 } }\r
`;
  const rows = await rowsIn(t, text);
  const of = (variant) => rows.filter(({ names }) => names.variant === variant);
  t.same(
    of("plain").map(({ names: { skill, policy, gate } }) => `${skill} ${policy} ${gate}`),
    [
      "policy stand-in none",
      "policy stand-in evidence",
      "policy stand-in-retrying none",
      "policy stand-in-retrying evidence",
      "geometric undefined evidence",
    ],
  );
  t.same(new Set(of("brief").map(({ config }) => config.recovery.retries)), new Set([0]));
  t.equal((await rowsIn(t, text, { gate: ["evidence"], policy: ["stand-in"] })).length, 4, "flags replace axes");
});

t.test("paths in a grid are from its own folder", async (t) => {
  const [{ config }] = await rowsIn(t, "policies: { mine: { preset: stand-in, set: { serving.checkpoint: ckpt } } }");
  t.equal(config.serving.checkpoint, join(t.testdirName, "ckpt"));
});

t.test("a grid that cannot be run is refused, with the cause", async (t) => {
  const many = JSON.stringify(Array.from({ length: 64 }, (_, i) => `p${i}`));
  for (const [text, message] of [
    ["scene: [sort]", /scene is not a known key.*scenes/],
    ["gates: [luck]", /gates must be a list of 1 to 64 names from evidence/],
    ["disturbances: [slop]", /no disturbance "slop"/],
    ["policies: [stand-inn]", /no preset "stand-inn"/],
    ["set: { recovery.retrys: 1 }", /recovery.retrys is not a known key/],
    ["threshold: { minSuccessRate: 90 }", /from 0 to 1, not 90/],
    ["skills: [steered]\ngates: [none]", /baselines run the policy alone/],
    ["policies: [a/act.yaml, b/act.yaml]", /same name/],
    ['policies: [stand-in, stand-in-retrying]\nset: { policy.url: "ws://localhost:1" }', /its own url/],
    ["# to do", /is empty/],
    ["version: 2", /version must be/],
    [`policies: ${many}\ndisturbances: ${many}`, /4096 rows, and the limit is 1000/],
  ])
    await t.rejects(rowsIn(t, text), { name: "Refusal", message }, text.slice(0, 40));
});

t.test("on the embedded cell, four shards give the rows of one run, and each failure has its page", LONG, async (t) => {
  const grid = "disturbances: [mixed]\npolicies: [stand-in, stand-in-retrying]\ngates: [none, evidence]\nepisodes: 2";
  const { bench, read } = folderWith(t, `${grid}\nfirstSeed: 3000`);
  const whole = await bench("--out", "whole", "--set", "recording.enabled=false");
  for (const index of [1, 2, 3, 4]) await bench("--shard", `${index}/4`, "--out", `part-${index}`);
  const merged = await bench("--merge", "part-1", "part-2", "part-3", "part-4");
  t.match([whole.status, merged.status, merged.json.resumed], [0, 0, 8]);
  t.strictSame(merged.json.rows, whole.json.rows);
  const links = [...read("runs/grid/index.html").matchAll(/<a href="([^"]+)"/g)].map(([, link]) => link);
  t.equal(links.length, merged.json.rows.flatMap(({ seeds }) => seeds.failed).length);
  t.ok(links.length > 0);
  for (const link of links) t.match(read("runs/grid", link), "put the red cube in the bin");
});

t.test("a server that is down makes an error, and no failure of the policy's", LONG, async (t) => {
  const { status, json } = await folderWith(t, "gates: [none, evidence]\nepisodes: 1").bench(
    "--policy-url=ws://127.0.0.1:1",
  );
  t.match([status, json.rows], [1, [{ errors: 1 }, { errors: 1 }]]);
});

t.test("a workflow's {{policy_id}} is each row's policy", LONG, async (t) => {
  const { folder, bench } = folderWith(t, "workflows: own.json\npolicies: [stand-in, stand-in-retrying]\nepisodes: 1");
  const shipped = readFileSync(
    new URL("../../config/workflows/grasp-then-place/workflow.json", import.meta.url),
    "utf8",
  );
  writeFileSync(join(folder, "own.json"), shipped.replace('"policy.run"', '"{{policy_id}}.run"'));
  const { json } = await bench();
  t.match(json.rows, [
    { policy: "stand-in", successes: 1, trueCount: 3 },
    { policy: "stand-in-retrying", successes: 1, trueCount: 3 },
  ]);
});
