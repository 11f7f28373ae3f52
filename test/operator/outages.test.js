import t from "tap";
import { sleep } from "#pawl/core/clock.js";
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
const turns = (desk) => desk.news.filter(({ type }) => type === "subgoal").length;
const waits = (desk, count = 1) =>
  desk.until(() => notes(desk).filter((text) => /^Stand clear/.test(text)).length === count);

/** Returns once Pawl waits for its server. */
async function outage(t, isTime = turns, more = {}) {
  serverDown = false;
  const desk = await Desk.open({ ...ALLOWED, ...more });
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

t.test("a server that answers once and then hangs cannot put the start off", async (t) => {
  const desk = await outage(t);
  const { skill } = desk.session.parts;
  const warmUp = skill.warmUp.bind(skill);
  skill.warmUp = (prompt) => (notes(desk).length > 1 ? new Promise(() => {}) : warmUp(prompt));
  serverDown = false;
  await desk.until(() => notes(desk).length === 2);
  const before = turns(desk);
  await desk.wait(4);
  t.ok(turns(desk) > before);
  await desk.close();
});

t.test("a pause calls off a resume that waits for the hardware", async (t) => {
  const desk = await Desk.open();
  await desk.task();
  await desk.until(() => turns(desk));
  await desk.give("stop");
  let ready;
  desk.session.cell.recover = () => new Promise((resolve) => (ready = resolve));
  const resumed = desk.give("resume");
  t.same(desk.status.allowed, ["pause", "stop"]);
  t.match(await desk.give("pause"), /called off/);
  ready();
  await t.rejects(resumed, { code: "stopped" });
  t.same([desk.status.state, (await desk.drift(1)) < 0.002], ["stopped", true]);
  await t.rejects(desk.give("pause"), { code: "stopped" });
  await desk.close();
});

t.test("only as often as allowed", async (t) => {
  const desk = await outage(t);
  serverDown = false;
  await desk.until(() => turns(desk) === 2);
  serverDown = true;
  t.has((await desk.ended()).task, { outcome: "stopped", cause: { code: "policyUnreachable" } });
  t.equal(notes(desk).length, 2);
  await desk.close();
});

async function handOnArm({ session: { reflex }, clock }) {
  const body = reflex.body();
  reflex.body = () => ({ ...body, joints: body.joints.with(1, body.joints[1] + 0.06) });
  await sleep(clock, 0.05);
  delete reflex.body;
}

t.test("never after anything else has happened", async (t) => {
  const desk = await outage(t, undefined, { "recovery.autoResumes": 9, "recovery.autoResumeSeconds": 1.5 });
  const cases = [
    ["an emergency stop", () => desk.session.reflex.raise("emergencyStop", "a test"), "emergencyStop"],
    ["an operator's stop", () => desk.give("stop"), "interrupted"],
    ["a pause", () => desk.give("pause"), undefined],
    ["too long a wait", () => desk.wait(1.6), "policyUnreachable"],
    ["a hand on the arm", () => handOnArm(desk), "policyUnreachable"],
  ];
  for (const [index, [name, act, code]] of cases.entries()) {
    if (index > 0) {
      const before = turns(desk);
      await desk.give("resume");
      await desk.until(() => turns(desk) > before);
      serverDown = true;
      await waits(desk, index + 1);
    }
    await act();
    serverDown = false;
    const still = (await desk.drift(1.2)) < 0.002;
    t.same([still, desk.status.state === "running", desk.status.task.cause?.code], [true, false, code], name);
  }
  await desk.close();
});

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
  await desk.until(() => notes(desk).length === 2);
  t.match(notes(desk), [/if the camera is back within 4 s/, /automatic resume 1 of 1/]);
  t.has((await desk.ended()).task, { outcome: "achieved" });
  t.has(await desk.close(SORT), FLAWLESS);
});

t.test("one that does not latches its stop in the end", async (t) => {
  const desk = await Desk.open({ ...FROZEN, "embedded.freeze.thaws": false });
  await desk.task();
  t.match((await desk.ended()).stop, { code: "cameraLost", message: /camera "(scene|wrist)" is frozen/ });
  t.match(notes(desk).at(-1), /lasted too long/);
  await desk.close();
});
