import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { CLEAN, episode } from "../support/episode.js";

const MISS = { "embedded.disturb": "miss", "embedded.seed": 7 };
const moves = ({ rungs }) => rungs.filter((rung) => ["betterLook", "putBack", "retry"].includes(rung));

t.test("spent retries ask a person and do not advance", async (t) => {
  const run = await episode({ ...MISS, "recovery.retries": 0 });
  t.has(run, { outcome: "needs_person", pointer: 0, cause: { code: "retriesSpent" }, truth: CLEAN });
});

t.test("--intervene limits the ladder", async (t) => {
  const stop = await episode({ ...MISS, "recovery.intervene": "stop" });
  t.has(stop, { outcome: "needs_person", pointer: 0, cause: { code: "failedVerdict" }, truth: CLEAN });
  t.same(moves(stop), []);

  const never = await episode({ ...MISS, "recovery.intervene": "never", "recovery.attemptSeconds": 10 });
  t.has(never, { outcome: "needs_person", pointer: 0, truth: { ...CLEAN, success: false } });
  t.same(moves(never), []);
  t.ok(
    never.events.some(({ trigger }) => trigger === "release"),
    "the policy went on to its empty placement",
  );
});

t.test("a spent budget is not success, and the grip is kept", async (t) => {
  const { events } = await episode({}, { instruction: "pick up the red cube" });
  const heldAfter = events.findLast(({ type }) => type === "verdict").at - events[0].at;
  const run = await episode({ "task.maxSeconds": heldAfter + 0.5 });
  t.has(run, {
    outcome: "needs_person",
    pointer: 1,
    cause: { code: "budgetSpent" },
    end: { grip: "holding" },
    truth: CLEAN,
  });
});

t.test("a camera that never thaws holds the arm, and is named", async (t) => {
  const run = await episode({
    "embedded.disturb": "freeze-camera",
    "embedded.freeze.thaws": false,
    "recovery.patienceSeconds": 2,
  });
  t.match(run, { outcome: "stopped", cause: { code: "cameraLost", message: /camera "(scene|wrist)" is frozen/ } });
  t.has(run.truth, CLEAN);
});

t.test("a stop in mid-carry ends the task with the grip kept, and the next task moves nothing", async (t) => {
  let next;
  const hear = ({ type, ruling }, { cell }) => {
    if (type === "verdict" && ruling.change === "advanced") cell.reflex.raise("interrupted", "a test");
  };
  const prepare = (session) => {
    const runTask = session.runTask.bind(session);
    session.runTask = async (task, listener) => {
      const first = await runTask(task, listener);
      const from = session.cell.reflex.body().tool.position;
      next = { ...(await runTask(task)), moved: distance(from, session.cell.reflex.body().tool.position) };
      return first;
    };
  };
  const run = await episode({}, { hear, prepare });
  t.has(run, { outcome: "stopped", pointer: 1, end: { grip: "holding" }, truth: CLEAN });
  t.has(next, { outcome: "stopped", pointer: 0, cause: { code: "interrupted" } });
  t.ok(next.moved < 0.002);
});

t.test("witnesses that fail never confirm, and what is held is never dropped", async (t) => {
  const releases = [];
  const prepare = ({ parts: { evidence } }) => {
    const look = evidence.look.bind(evidence);
    evidence.look = async (request) => {
      const testimony = await look(request);
      return { ...testimony, claims: testimony.claims.filter(({ witness }) => witness === "grip") };
    };
  };
  const hear = ({ trigger }, { cell }) => trigger === "release" && releases.push(cell.reflex.body().tool.position[2]);
  const run = await episode({ "recovery.retries": 0 }, { prepare, hear });
  t.has(run, { outcome: "needs_person", pointer: 0, truth: CLEAN });
  t.same(run.rungs, ["lookAgain", "betterLook", "betterLook", "putBack", "askPerson"]);
  t.ok(releases.length === 1 && releases[0] < 0.035, `opened at ${releases} m`);
});

t.test("a task that no witness can judge is refused, or ends unverified", async (t) => {
  await t.rejects(episode({}, { instruction: "put the sponge in the bin" }), {
    code: "noWitness",
    message: /held\(sponge\)/,
  });
  const run = await episode(
    { "task.allowUnverified": true, "recovery.pauseSeconds": 1, "policy.prompt": "put the red cube in the bin" },
    { instruction: "tidy up" },
  );
  t.has(run, { outcome: "unverified", pointer: 0 });
  t.ok(distance(run.start.tool.position, run.end.tool.position) > 0.05, "the policy ran");
});

t.test("a thing lost while the arm brakes after the last grasp is picked up again", async (t) => {
  let dropped = false;
  const prepare = ({ cell: { reflex, clock } }) => {
    const hold = reflex.hold.bind(reflex);
    reflex.hold = () => {
      if (dropped) return hold();
      dropped = true;
      const rows = [{ values: reflex.body().joints, openingMetres: 0.08 }];
      reflex.follow({
        epoch,
        observedAt: clock.now(),
        startAt: clock.now() - 0.05,
        stepSeconds: 0.05,
        space: "joint",
        rows,
      });
    };
  };
  let epoch;
  const hear = ({ ruling }) => (epoch = ruling?.epoch ?? epoch);
  const run = await episode({}, { instruction: "pick up the red cube", prepare, hear });
  t.has(run, {
    outcome: "achieved",
    verdicts: [["achieved", "failed", "achieved"]],
    truth: { ...CLEAN, success: true },
  });
});

t.test("a task does not begin with something in the fingers", async (t) => {
  const run = await episode({}, { before: "pick up the red cube" });
  t.has(run, { outcome: "needs_person", cause: { code: "handNotEmpty" }, end: { grip: "holding" } });
  t.ok(distance(run.start.tool.position, run.end.tool.position) < 0.002);
});

t.test("a stop during the last braking is no success", async (t) => {
  const hear = ({ ruling }, { cell }) => ruling?.change === "advanced" && cell.reflex.raise("forceLimit", "a test");
  t.has(await episode({}, { instruction: "pick up the red cube", hear }), {
    outcome: "stopped",
    cause: { code: "forceLimit" },
  });
});

t.test("a name that colour cannot tell from another is refused", async (t) => {
  for (const instruction of [
    "put the red cube on the left of the blue cube",
    "put the red cube and green cube in the bin",
    "pick up the red ball",
  ]) {
    await t.rejects(episode({}, { instruction }), { code: "noWitness" }, instruction);
  }
  // Without depth, nothing can measure a target that the cell file does not size.
  const onPlate = { instruction: "put the red cube on the orange plate" };
  await t.rejects(episode({ "embedded.depth": false }, onPlate), { code: "noWitness" });
  t.match(await episode({ "recovery.patienceSeconds": 0.5 }, onPlate), {
    outcome: "needs_person",
    cause: { message: "The orange plate is not found" },
    subgoals: [{ verdicts: { length: 0 } }],
  });
});

t.test("what the cameras see carried is not dropped, though the fingers feel nothing", async (t) => {
  const prepare = ({ cell: { reflex } }) => {
    const body = reflex.body.bind(reflex);
    reflex.body = () => (body()?.grip === "holding" ? { ...body(), grip: "empty" } : body());
  };
  const run = await episode({ "recovery.retries": 0 }, { instruction: "pick up the red cube", prepare });
  t.has(run, { outcome: "needs_person", verdicts: [[]] });
  t.ok(run.rungs.includes("putBack"));
  t.ok(run.end.tool.position[2] < 0.035);
  const thin = await episode({ "objects.red cube.thin": true }, { prepare });
  t.has(
    thin,
    { outcome: "achieved", truth: { ...CLEAN, success: true } },
    "and once it is marked thin, the task succeeds",
  );
});
