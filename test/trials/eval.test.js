import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import t from "tap";
import { evalFrom } from "#pawl/cli/eval-flags.js";
import { pawl, start } from "../support/cli.js";
import { LONG } from "../support/long.js";

const NOTIFY = ["--notify", 'echo "$PAWL_EVENT: $PAWL_MESSAGE" >>notified'];
const evaluate = (folder, ...flags) => pawl(["eval", "--json", ...NOTIFY, ...flags], folder);
const notified = (folder) => readFileSync(join(folder, "notified"), "utf8");

/** Calls `hear` with each part of what it prints. */
async function attended(folder, flags, hear) {
  const child = start(["eval", "--json", ...NOTIFY, ...flags], folder);
  child.stderr.on("data", (bytes) => hear(String(bytes), child));
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  return { status, json: JSON.parse(stdout) };
}

t.test("a reset that leaves the goal true earns no second success, and somebody is told", async (t) => {
  const folder = t.testdir();
  const flags = ["--trials", "2", "--reset-command", "echo $PAWL_ROUND >>resets", "--max-faults", "2"];
  const { status, json } = await evaluate(folder, ...flags);
  t.equal(status, 3);
  t.match(json, {
    rows: [{ policy: "stand-in", trials: 1, unaided: 1, agreed: 1, falseSuccesses: 0 }],
    halted: { reason: "faults", message: /not reset: the gate finds in\(red cube, bin\): achieved/ },
  });
  t.equal(readFileSync(join(folder, "resets"), "utf8"), "1\n2\n2\n");
  t.match(notified(folder), /^faults: 2 faults came in a row/);
  t.match(readFileSync(json.files.page, "utf8"), "1 of 2 trials have not run");
});

t.test("a latched stop ends the trials, and no restart moves the arm until a person clears it", async (t) => {
  const folder = t.testdir();
  const flags = [
    "--trials",
    "3",
    "--reset-command",
    "true",
    "--set",
    "limits.forceNewtons=1",
    "--set",
    "embedded.noise.forceNewtons=10",
  ];
  const first = await evaluate(folder, ...flags);
  t.match(first, { status: 3, json: { halted: { reason: "stopped" } } });
  t.match(await evaluate(folder, ...flags), {
    status: 2,
    json: { error: { code: "stopped", message: /--clear-stop/ } },
  });
  t.match(notified(folder), /^stopped: [^\n]*\n$/);
});

t.test("bad input is refused before any motion", (t) => {
  const real = { config: join(import.meta.dirname, "../robot/ros/cell.yaml") };
  const file = (content) => join(t.testdir({ "night.yaml": content }), "night.yaml");
  for (const [plan, flags, message] of [
    [() => "put the can in the bin", real, /needs one way to be reset/],
    [() => undefined, { ...real, resetByPerson: true }, /Give a task/],
    [() => "x", { ...real, resetByPerson: true, policy: ["stand-in"] }, /scripted stand-in/],
    [() => undefined, { resetTask: "x", resetByPerson: true }, /needs one way to be reset/],
    [() => undefined, { policy: ["stand-in", "stand-in-retrying"], policyUrl: "ws://localhost:1" }, /each its url/],
    [
      () => undefined,
      { policy: ["stand-in", "stand-in-retrying"], set: ["policy.url=ws://localhost:1"] },
      /its own url/,
    ],
    [() => file("policies: [a/act.yaml, b/act.yaml]"), {}, /same name/],
    [() => file("trails: 5"), {}, /trails is not a known key.*trials/],
    [() => file("policies: { stand-in: { set: { limits.speedScale: 1 } } }"), {}, /cannot set limits.speedScale/],
    [() => file("reset: { task: x, policy: other }"), {}, /reset.policy must name one of policies/],
  ])
    t.throws(() => evalFrom(plan(), flags), { name: "Refusal", message }, String(message));
  t.end();
});

t.test("a flag outranks a policy's own entry", async (t) => {
  const night = 'policies: { stand-in: { url: "ws://localhost:1", set: { recovery.intervene: stop } } }';
  const flags = { policyUrl: "ws://localhost:2", intervene: "never" };
  const { entrants } = evalFrom(join(t.testdir({ "night.yaml": night }), "night.yaml"), flags);
  t.match(entrants.policies[0].config, { policy: { url: "ws://localhost:2" }, recovery: { intervene: "never" } });
});

t.test("a cell that cannot start is notified of, by a command that may outlive Pawl", LONG, async (t) => {
  const folder = t.testdir();
  const notify = ["--notify", "(sleep 1; echo $PAWL_EVENT >notified) &"];
  const { status } = await pawl(["eval", "put the", "--json", ...notify], folder);
  t.same([status, notified(folder)], [2, "error\n"]);
});

t.test("trials under other settings are named, and not counted", LONG, async (t) => {
  const folder = t.testdir();
  await evaluate(folder, "--trials", "1");
  const { stderr, json } = await evaluate(folder, "--trials", "1", "--max-seconds", "90");
  t.match([stderr, json.rows], [/The trials in stand-in_\w+ had another task/, [{ trials: 1 }]]);
});

t.test("a signal loses no finished trial, and the grades are as the truth", LONG, async (t) => {
  const folder = t.testdir();
  const policies = ["--policy", "stand-in-retrying,stand-in-near-sighted", "--trials", "2"];
  const flags = [...policies, "--disturb", "mixed", "--set", "recovery.retries=1"];
  const cut = await attended(folder, flags, (said, child) => said.includes("[1/4]") && child.kill("SIGTERM"));
  t.match(cut, { status: 3, json: { halted: { reason: "interrupted" } } });
  const { status, json, stderr } = await evaluate(folder, ...flags);
  t.match([status, stderr], [0, /^1 of 4 trials are already in.*\n\[2\/4\]/]);
  t.match(json.rows, [
    { unaided: 2, agreed: 2, falseSuccesses: 0 },
    { assisted: 1, failed: 1, agreed: 2, falseSuccesses: 0 },
  ]);
  const [, link] = /<a href="([^"]+)"/.exec(readFileSync(json.files.page, "utf8"));
  t.match(readFileSync(join(folder, "runs/eval", link), "utf8"), "After the trial, in(red cube, bin): failed");
});

t.test("a reverse task resets the cell", LONG, async (t) => {
  const folder = t.testdir({
    "night.yaml": `trials: 2
set: { embedded.seed: 5, places.corner: { minMetres: [0.36, -0.06, 0], maxMetres: [0.44, 0.02, 0.05] } }
reset: { task: put the red cube in the corner, skill: geometric }`,
  });
  t.match(await evaluate(folder, "night.yaml"), { status: 0, json: { rows: [{ unaided: 2, agreed: 2 }] } });
  t.equal(readdirSync(join(folder, "runs/night/resets")).length, 2);
  t.match(notified(folder), /^finished/);
});

t.test("a server that is down halts the trials", LONG, async (t) => {
  const { status, json } = await evaluate(t.testdir(), "--policy-url", "ws://127.0.0.1:1", "--max-faults", "2");
  t.match([status, json], [3, { rows: [{ trials: 2, errors: 2, successes: 0 }], halted: { reason: "faults" } }]);
});

t.test("a person's Enter starts one trial, and only once it is asked for", LONG, async (t) => {
  let asked = 0;
  const folder = t.testdir();
  const result = await attended(folder, ["--reset-by-person", "--trials", "3"], (said, { stdin }) => {
    if (!said.includes("press Enter")) return;
    if (++asked === 1) stdin.write("\n\n\n");
    else stdin.end();
  });
  t.match([asked, result], [2, { status: 1, json: { rows: [{ trials: 1 }], halted: { reason: "needsPerson" } } }]);
  t.match(await evaluate(folder, "--reset-by-person"), { status: 2, json: { error: { message: /--clear-stop/ } } });
});

t.test("a drawer's trial begins and ends with the drawer shut", LONG, async (t) => {
  const result = await evaluate(t.testdir(), "--scene", "drawer", "--trials", "1");
  t.match(result, { status: 0, json: { rows: [{ successes: 1, agreed: 1 }] } });
});
