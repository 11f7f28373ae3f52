// The policy's turn on the embedded cell, with the stand-in or a script as the policy. All times are the cell's.
import t from "tap";
import { WorkflowStop } from "#pawl/core/workflow.js";
import { chatServer, http } from "../support/chat.js";
import { toolsOn } from "./cell.js";

const STEP_METRES = 0.002;

/** Drifts sideways. `closes(call)` says what each chunk tells the fingers. */
function drifting({ rows = 10, closes = () => undefined } = {}) {
  const skill = {
    name: "drift",
    calls: [],
    stepsPerChunk: 8,
    act({ prompt, body }) {
      const closed = closes(skill.calls.push(prompt));
      const row = {
        values: [0, STEP_METRES, 0, 0, 0, 0],
        openingMetres: closed === undefined ? closed : closed ? 0 : 0.08,
      };
      return { space: "cartesian", stepSeconds: 0.05, relativeTo: body, rows: Array(rows).fill(row) };
    },
  };
  return skill;
}

t.test("a turn ends on a sensed grasp, settling keeps hold, and the release ends the next", async (t) => {
  const { call, reflex, session, chunks } = await toolsOn(t);
  const aim = { object: "red cube #1", target: "bin", max_windows: 70, replan_every: 5 };
  const picked = await call("policy.run", { ...aim, prompt: "pick up the {object}", grasp_termination: true });
  t.equal(picked.status, "grasp_sensed");
  t.match(reflex.body(), { grip: "holding", atRest: true });
  t.ok(reflex.body().tool.position[2] > 0.045, "it has been lifted");

  const grips = new Set();
  const sent = chunks.length;
  const untap = reflex.tap({ turn: () => chunks.length === sent && grips.add(reflex.body().grip) });
  const prompt = "put the {object} {relation} the {target}";
  const placed = await call("stand-in.run", { ...aim, prompt, settle_steps: 20, gripper_cycle_termination: true });
  untap();
  t.same([...grips], ["holding"]);
  t.equal(placed.status, "gripper_cycle");
  t.equal(placed.num_steps, 5 * placed.num_windows);
  t.equal(reflex.body().grip, "open");
  await session.cell.close();
  t.match(session.simulator.scorer.score(), { success: true, limitViolations: 0 });
});

t.test("max_seconds is as long for a policy that gives one row a call as for one that gives eight", async (t) => {
  for (const rows of [1, 8]) {
    await t.test(`${rows} a call`, async (t) => {
      const { call } = await toolsOn(t, { "schedule.mode": "blocking" }, { skill: drifting({ rows }) });
      const result = await call("policy.run", { prompt: "go", max_seconds: 1.2, settle_steps: 0 });
      t.same(result, { status: "max_windows", num_windows: 24 / rows, num_steps: 24 });
    });
  }
});

for (const mode of ["blocking", "overlap", "ensemble"]) {
  t.test(`${mode}: max_windows of replan_every rows is as far as the arm goes`, async (t) => {
    const skill = drifting();
    const { call, reflex, chunks } = await toolsOn(t, { "schedule.mode": mode }, { skill });
    const from = reflex.body().tool.position[1];
    const result = await call("policy.run", { prompt: "go", max_windows: 4, replan_every: 3, settle_steps: 0 });
    t.same(result, { status: "max_windows", num_windows: 4, num_steps: 12 });
    const metres = reflex.body().tool.position[1] - from;
    t.ok(metres > 2 * STEP_METRES && metres < 13 * STEP_METRES, `it went ${metres.toFixed(4)} m`);
    t.ok(reflex.body().atRest);
    if (mode === "blocking")
      t.same(
        chunks.map(({ rows }) => rows.length),
        [3, 3, 3, 3],
      );
  });
}

t.test("with a scripted policy", async (t) => {
  let closes = () => undefined;
  let answer = () => "no";
  const skill = drifting({ rows: 4, closes: (call) => closes(call) });
  const server = await chatServer(t, (request, index) => answer(request, index));
  const settings = { "schedule.mode": "blocking", "models.workflow.url": server.url, "models.workflow.retries": 0 };
  const { call, reflex, clock, gate, chunks } = await toolsOn(t, settings, { skill });
  const run = (inputs, signal) => {
    skill.calls.length = 0;
    server.requests.length = 0;
    return call("policy.run", { prompt: "go", settle_steps: 0, ...inputs }, signal);
  };

  t.test("a chunk shorter than replan_every is a window, and settle_steps are the policy's steps", async (t) => {
    const since = clock.now();
    t.match(await run({ max_windows: 2, replan_every: 6, settle_steps: 20 }), { num_windows: 2, num_steps: 8 });
    t.ok(chunks[0].startAt - since >= 1);
  });

  t.test("a short close is no cycle, and a long one is, even on air", async (t) => {
    closes = (call) => [1, 2, 4, 5, 6].includes(call);
    t.match(await run({ gripper_cycle_termination: true }), { status: "gripper_cycle", num_windows: 7 });
  });

  t.test("fingers closed on air sense no grasp, and settling opens them only if they are known empty", async (t) => {
    closes = () => true;
    t.match(await run({ grasp_termination: true, grasp_lift: 0, max_windows: 5 }), { status: "max_windows" });
    closes = () => undefined;
    gate.mayHold = () => true;
    await run({ max_windows: 1, settle_steps: 1 });
    t.equal(reflex.body().grip, "empty");
    gate.mayHold = () => false;
    await run({ max_windows: 1, settle_steps: 1 });
    t.equal(reflex.body().grip, "open");
  });

  t.test("the VLM is asked every term_period windows, and its yes ends the turn", async (t) => {
    const asking = { termination_prompt: "Is it there?", term_period: 3, max_windows: 7 };
    t.match(await run(asking), { status: "max_windows" });
    t.equal(server.requests.length, 2);
    const [scene] = server.requests[0].pictures;
    t.match(server.requests[0].text, "Is it there?");

    answer = () => ({ seen: "It is.", answer: "yes" });
    const ended = await run({ ...asking, max_windows: 30, vlm_camera: 1 });
    t.equal(ended.status, "completed_by_vlm");
    t.ok(ended.num_windows >= 3 && ended.num_windows < 30);
    t.ok(Math.abs(server.requests[0].pictures[0].length - scene.length) > 0.05 * scene.length, "another camera's");
    t.match(await run({ ...asking, max_windows: 3 }), { status: "completed_by_vlm", num_windows: 3 });
  });

  t.test("no answer is neither a yes nor a no", async (t) => {
    answer = () => http(500, {});
    const asking = { termination_prompt: "Is it there?", term_period: 1 };
    await t.rejects(run({ ...asking, max_windows: 1 }), /termination_prompt went unanswered/);
    await t.rejects(run({ ...asking, max_windows: 100 }), /termination_prompt went unanswered/);
    t.ok(skill.calls.length < 30);
    t.ok(reflex.body().atRest);
  });

  t.test("an abort is an error", async (t) => {
    const abort = new AbortController();
    clock.after(0.3, () => abort.abort(new Error("too long")));
    await t.rejects(run({}, abort.signal), /too long/);
    t.ok(reflex.body().atRest);
  });

  t.test("a policy that keeps failing is an error, and the next turn starts afresh", async (t) => {
    closes = () => {
      throw new Error("out of memory");
    };
    await t.rejects(run({}), { code: "policyFailed", message: /out of memory/ });
    closes = () => undefined;
    t.match(await run({ max_windows: 1 }), { status: "max_windows" });
  });

  t.test("a latched stop ends the whole run, and no later turn moves", async (t) => {
    clock.after(0.3, () => reflex.raise("emergencyStop", "the button"));
    await t.rejects(run({}), WorkflowStop);
    const sent = chunks.length;
    await t.rejects(run({}), { code: "emergencyStop" });
    t.equal(chunks.length, sent);
  });
});
