import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { pawl, start } from "../support/cli.js";

const PRESET = join(import.meta.dirname, "../../config/presets/stand-in.yaml");

t.test("a disturbed run prints one JSON document, tells its story and saves its pictures", async (t) => {
  const folder = t.testdir();
  const { status, json, stderr } = await pawl(["run", "--disturb", "miss", "--seed", "7", "--json"], folder);
  t.equal(status, 0);
  t.has(json, {
    outcome: "achieved",
    pointer: 2,
    subgoals: [
      { text: "pick up the red cube", effect: "held(red cube)", verdicts: ["failed", "achieved"] },
      { text: "place the red cube in the bin", effect: "in(red cube, bin)" },
    ],
    truth: { success: true, falseAdvances: 0, falseHolds: 0, limitViolations: 0 },
  });
  t.match(json.policy, /stand-in/);
  for (const label of ["subgoal", "trigger", "claim", "verdict", "recovery", "pictures"])
    t.match(stderr, ` s  ${label} `);
  t.ok(readdirSync(join(folder, json.pictures)).includes("01-held-failed-wrist-after.png"));
});

t.test("bad input is refused with status 2", async (t) => {
  const folder = t.testdir({ taken: "" });
  for (const [args, code, message] of [
    [["run", "fold the towel"], "unclearTask", /--unverified/],
    [["run", "put the red cube in the bni"], "noWitness", /Did you mean "bin"/],
    [["run", "--seed", "x"], "badUsage", /must be a number/],
    [["run", "--set", "recovery.retrys=1"], "badConfig", /Did you mean "retries"/],
    [["run", "--policy", "standin"], "unknownPreset", /Did you mean "stand-in"/],
    [["run", "--config", "absent.yaml"], "unreadableFile", /absent\.yaml/],
    [["run", "--out", "taken/runs"], "badOutFolder", /--out/],
    [["plan", "wave"], "unclearTask", /pick up X/],
  ]) {
    t.match(await pawl([...args, "--json"], folder), { status: 2, json: { error: { code, message } } }, args.join(" "));
  }
});

t.test("SIGTERM stops the arm before Pawl exits", async (t) => {
  const child = start(
    [
      "run",
      "--json",
      "--disturb",
      "freeze-camera",
      "--set",
      "embedded.freeze.thaws=false",
      "--set",
      "recovery.patienceSeconds=100",
    ],
    t.testdir(),
  );
  let stdout = "";
  child.stdout.on("data", (bytes) => (stdout += bytes));
  child.stderr.on("data", (bytes) => String(bytes).includes("subgoal") && child.kill("SIGTERM"));
  const [status] = await once(child, "close");
  t.equal(status, 3);
  t.has(JSON.parse(stdout), { outcome: "stopped", faults: [{ code: "interrupted" }], truth: { armStill: true } });
});

t.test("plan and check", async (t) => {
  const folder = t.testdir({
    "good.yaml": "cell: {kind: embedded}",
    "bad.yaml": "cell: {kind: embedded}\nobjects: {cup: {colour: shiny, sizeMetres: 0.1}}",
  });
  t.same((await pawl(["plan", "pick up the cup", "--json"])).json, {
    subgoals: [{ text: "pick up the cup", effect: "held(cup)" }],
  });
  t.has(await pawl(["check", "good.yaml", PRESET, "--json"], folder), { status: 0, json: { problems: [] } });
  t.match(await pawl(["check", "good.yaml", "bad.yaml", "--json"], folder), {
    status: 1,
    json: { problems: [{ file: "bad.yaml", where: "objects.cup", message: /not a colour/ }] },
  });
});
