import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Pawl } from "pawl";
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { LONG } from "../support/long.js";
import { NODE_FLAGS } from "../support/node-flags.js";
import { scratch } from "../support/recorded.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const out = scratch(t);
const PICK = "pick up the red cube";

async function opened(t, options) {
  const pawl = await Pawl.open({ out, ...options });
  t.teardown(() => pawl.close());
  return pawl;
}

for (const [name, says] of Object.entries({
  "run-task": /failed\n.*achieved\n.*achieved\nachieved, recorded in runs\/.*\.mcap/,
  witness: /width supports: the fingers are \d+% .*\nachieved/,
  skill: /^achieved/,
  driver: /^unverified, with the base at 0\.20 rad/,
})) {
  t.test(`the example ${name} works`, name === "run-task" ? {} : LONG, async (t) => {
    const options = { cwd: out, env: { ...process.env, NODE_OPTIONS: "" } };
    t.match(
      (await promisify(execFile)(process.execPath, [...NODE_FLAGS, here(`../../dist/examples/${name}.js`)], options))
        .stdout,
      says,
    );
  });
}

const saying = (grant, testify) => ({ name: "mine", grant, able: () => true, testify });
const brief = { "recovery.intervene": "stop", "task.maxSeconds": 8 };

t.test("an added witness can veto, and its claim is replayed as recorded", async (t) => {
  const veto = saying("vetoes", async (look) => ({
    stance: await look.wait(Promise.resolve("refutes")),
    reason: "no",
  }));
  const result = await (await opened(t, { witnesses: [veto], set: { ...brief, "task.maxSeconds": 5 } })).run(PICK);
  t.has(result, { outcome: "needs_person", pointer: 0 });
  t.has(await replayRecording(result.recording), { identical: true, claimsChanged: 0 });
});

t.test("it confirms only if granted that, and never against the grip", async (t) => {
  const yes = () => ({ stance: "supports", reason: "yes" });
  // No camera knows a grey thing from the table.
  const unseen = { ...brief, "objects.part": { sizeMetres: 0.04 }, "policy.prompt": PICK };
  const run = async (grant, set) => (await opened(t, { witnesses: [saying(grant, yes)], set })).run("pick up the part");
  await t.rejects(run("vetoes", unseen), { code: "noWitness" });
  t.has(await run("confirms", unseen), { outcome: "achieved" });
  t.has(await run("confirms", { ...unseen, "embedded.disturb": "miss" }), { outcome: "needs_person", pointer: 0 });
});

t.test("one that throws or talks nonsense cannot tell, and none may pose as a person", async (t) => {
  const witnesses = [
    saying("confirms", () => ({ stance: "sure" })),
    { ...saying("vetoes", () => Promise.reject(new Error("broken"))), name: "other" },
  ];
  const claims = [];
  const onProgress = (progress) => claims.push(...(progress.claims ?? []));
  t.has(await (await opened(t, { witnesses })).run(PICK, { onProgress }), { outcome: "achieved" });
  t.match(claims.slice(-2), [
    { stance: "cannotTell", reason: /must be one of/ },
    { stance: "cannotTell", reason: "broken" },
  ]);
  await t.rejects(Pawl.open({ witnesses: [{ ...witnesses[0], name: "person" }] }), { code: "badWitness" });
  await t.rejects(Pawl.open({ witnesses: [{ ...witnesses[0], grant: undefined }] }), { code: "badWitness" });
});

t.test("a stop latches until it is cleared, and tasks run one at a time", async (t) => {
  const own = scratch(t);
  const pawl = await opened(t, { out: own });
  await t.rejects(pawl.run("dance"), { code: "unclearTask" });
  await t.rejects(pawl.run("pick up the spoon"), { code: "noWitness" });
  t.same(readdirSync(own), [], "a refused task leaves no recording");
  const abort = new AbortController();
  const running = pawl.run(PICK, { signal: abort.signal, onProgress: () => abort.abort() });
  await t.rejects(pawl.run(PICK), { code: "busy" });
  t.has(await running, { outcome: "stopped", cause: { code: "interrupted" } });
  await t.rejects(pawl.run(PICK), { code: "stopped" });
  await pawl.clearStop();
  const { outcome, recording } = await pawl.run(PICK);
  t.same([outcome, existsSync(recording)], ["achieved", true]);
  await pawl.close();
  await t.rejects(pawl.run(PICK), { code: "closing" });
});

t.test("a skill that fails or gives nonsense ends the task with its cause", async (t) => {
  const run = async (act) => (await (await opened(t, { skill: { name: "bad", act } })).run(PICK)).cause;
  t.match(await run(() => Promise.reject(new Error("no plan"))), { code: "policyFailed", message: /no plan/ });
  t.has(await run(() => ({ rows: "left" })), { code: "policyInvalid" });
  await t.rejects(Pawl.open({ skill: { name: "blind", cameras: ["roof"], act() {} } }), { code: "cameraMissing" });
});

t.test("a driver", async (t) => {
  const config = here("../../examples/driver.yaml");
  const skill = {
    name: "far",
    act: ({ body }) => ({
      space: "joint",
      stepSeconds: 1,
      rows: [{ values: body.joints.with(0, body.joints[0] + 0.2) }],
    }),
  };
  const driverThat = (onSend, signals = {}) => {
    let joints = [0, 0.309, 0, 1.961, 0, 0.8716, 0];
    let timer;
    const output = {
      kind: "trajectory",
      followingTolerance: 0.3,
      signals: { opening: false, effort: false, wrench: "none", ...signals },
    };
    const driver = { output, sent: 0, close: () => clearInterval(timer) };
    driver.start = (link) => {
      timer = setInterval(() => link.sense({ positions: joints }), 10);
    };
    driver.send = (command) => {
      joints = [...command.positions];
      driver.last = [...command.tail[command.tailLength - 1].velocities];
      onSend(++driver.sent);
    };
    return driver;
  };

  t.test("that throws latches a stop, and its recording replays", async (t) => {
    const driver = driverThat((count) => {
      if (count === 60) throw new Error("cable out");
    });
    const result = await (await opened(t, { config, driver, skill })).run("turn");
    t.match(result, { outcome: "stopped", cause: { message: /its driver failed: cable out/ } });
    t.ok(
      driver.last.every((speed) => Math.abs(speed) < 1e-9),
      "its last command ends at rest",
    );
    t.has(await replayRecording(result.recording), { identical: true, driftRadians: 0 });
  });

  t.test("that lacks a signal which it declares is refused, and is sent nothing", async (t) => {
    const driver = driverThat(() => {}, { effort: true });
    await t.rejects((await opened(t, { config, driver, skill })).run("turn"), {
      code: "signalMissing",
      message: /efforts/,
    });
    t.equal(driver.sent, 0);
  });

  t.test("whose send rejects latches a stop too", async (t) => {
    const driver = driverThat(() => {});
    const { send } = driver;
    driver.send = async (command) => {
      send(command);
      if (driver.sent === 60) throw new Error("bus off");
    };
    const result = await (await opened(t, { config, driver, skill })).run("turn");
    t.match(result, { outcome: "stopped", cause: { message: /bus off/ } });
  });

  await t.rejects(Pawl.open({ config, skill }), { code: "badConfig" });
  await t.rejects(Pawl.open({ driver: driverThat(() => {}) }), { code: "badConfig" });
});
