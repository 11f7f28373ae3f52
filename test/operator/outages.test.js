import t from "tap";
import { FaultError } from "#pawl/core/faults.js";
import { OpenpiPolicy } from "#pawl/models/openpi/policy.js";
import { Desk, FLAWLESS, SORT } from "./desk.js";

const ALLOWED = { "recovery.autoResumes": 1, "recovery.autoResumeSeconds": 4, "recovery.patienceSeconds": 1 };
const FROZEN = { ...ALLOWED, "embedded.disturb": "freeze-camera" };

let serverDown = false;
const { infer } = OpenpiPolicy.prototype;
OpenpiPolicy.prototype.infer = function (...given) {
  return serverDown ? Promise.reject(new FaultError("policyUnreachable", "it is down")) : infer.apply(this, given);
};

const notes = (desk) => desk.news.filter(({ type }) => type === "note").map(({ text }) => text);
const waits = (desk, count = 1) => desk.until(() => notes(desk).filter((text) => /^Stand clear/.test(text)).length === count);

/** Returns once Pawl waits for its server. */
async function outage(t, isTime = (desk) => desk.news.some(({ type }) => type === "subgoal")) {
  serverDown = false;
  const desk = await Desk.open(ALLOWED);
  await desk.task();
  await desk.until(() => isTime(desk));
  serverDown = true;
  await waits(desk);
  t.has(desk.status, { state: "running", stop: undefined });
  return desk;
}

t.test("a server that comes back in mid-carry is gone on with, and the arm is still until then", async (t) => {
  const desk = await outage(t, ({ status }) => status.task.pointer === 1);
  t.ok((await desk.drift(2)) < 0.002);
  serverDown = false;
  t.has((await desk.ended()).task, { outcome: "achieved" });
  t.match(notes(desk).at(-1), /automatic resume 1 of 1/);
  t.equal(desk.drops, 0);
  t.has(await desk.close(SORT), FLAWLESS);
});

t.test("only as often as allowed", async (t) => {
  const desk = await outage(t);
  serverDown = false;
  await desk.until(() => desk.news.filter(({ type }) => type === "subgoal").length === 2);
  serverDown = true;
  t.has((await desk.ended()).task, { outcome: "stopped", cause: { code: "policyUnreachable" } });
  t.equal(notes(desk).length, 2);
  await desk.close();
});

for (const [name, act, code] of [
  ["an emergency stop", (desk) => desk.session.reflex.raise("emergencyStop", "a test"), "emergencyStop"],
  ["an operator's stop", (desk) => desk.give("stop"), "interrupted"],
  ["a pause", (desk) => desk.give("pause"), undefined],
  ["too long a wait", (desk) => desk.wait(4.1), "policyUnreachable"],
  [
    "a hand on the arm",
    async ({ session, clock }) => {
      const { reflex } = session;
      const body = reflex.body();
      reflex.body = () => ({ ...body, joints: body.joints.with(1, body.joints[1] + 0.06) });
      await new Promise((done) => clock.after(0.05, done));
      delete reflex.body;
    },
    "policyUnreachable",
  ],
]) {
  t.test(`never after ${name}`, async (t) => {
    const desk = await outage(t);
    await act(desk);
    serverDown = false;
    t.ok((await desk.drift(2)) < 0.002);
    t.not(desk.status.state, "running");
    t.equal(desk.status.task.cause?.code, code);
    await desk.close();
  });
}

t.test("a server that is down from the start is a mistake, and no outage", async (t) => {
  serverDown = true;
  const desk = await Desk.open(ALLOWED);
  await desk.task();
  t.same([(await desk.ended()).task.cause.code, notes(desk)], ["policyUnreachable", []]);
  serverDown = false;
  await desk.close();
});

t.test("a camera that thaws is gone on with", async (t) => {
  const desk = await Desk.open({ ...FROZEN, "embedded.freeze": { minSeconds: 3.5, maxSeconds: 3.5 } });
  await desk.task();
  t.has((await desk.ended()).task, { outcome: "achieved" });
  t.match(notes(desk), [/if the camera is back within 4 s/, /automatic resume 1 of 1/]);
  t.has(await desk.close(SORT), FLAWLESS);
});

t.test("one that does not latches its stop in the end", async (t) => {
  const desk = await Desk.open({ ...FROZEN, "embedded.freeze.thaws": false });
  await desk.task();
  t.match((await desk.ended()).stop, { code: "cameraLost", message: /camera "(scene|wrist)" is frozen/ });
  t.match(notes(desk).at(-1), /lasted too long/);
  await desk.close();
});
