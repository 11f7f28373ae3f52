import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import t from "tap";

const PAWL = fileURLToPath(new URL("../../bin/pawl.js", import.meta.url));

function bench(...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [PAWL, "bench", "--json", ...words], {
    encoding: "utf8",
  });
  return { status, stderr, ...JSON.parse(stdout) };
}

t.test("a row for each combination, scored by the simulator", (t) => {
  const result = bench("--disturb", "miss", "--gate", "evidence,none", "--episodes", "1", "--first-seed", "8");
  const common = { scene: "sort", disturb: "miss", episodes: 1, disturbed: 1, errors: 0, limitViolations: 0 };
  t.match(result, {
    status: 0,
    policy: /scripted stand-in/,
    stderr: /\[2\/2\]/,
    rows: [
      { ...common, gate: "evidence", successes: 1, falseSuccesses: 0, advances: 2, falseAdvances: 0 },
      { ...common, gate: "none", successes: 0, falseSuccesses: 1, advances: 0, seeds: { failed: [8] } },
    ],
  });
  t.end();
});

t.test("bad input is refused before any episode", (t) => {
  for (const [flag, value, message] of [
    ["--disturb", "miss,slop", /no disturbance "slop"/],
    ["--scene", "sort,kitchen", /embedded.scene/],
    ["--gate", "luck", /Choose from evidence/],
    ["--episodes", "0", /whole number from 1/],
  ]) {
    const result = bench(flag, value);
    t.match(result, { status: 2, error: { message } }, flag);
    t.notMatch(result.stderr, /\[1\//);
  }
  t.end();
});
