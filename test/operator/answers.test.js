import t from "tap";
import { Desk, FLAWLESS, IN_BIN } from "./desk.js";

const MISS = { "embedded.disturb": "miss", "embedded.seed": 7, "recovery.retries": 0 };
const SIGHT = ["sceneTracks", "wristTracks", "identity"];
const answersOf = ({ allowed }) => allowed.filter((order) => ["confirm", "reject", "retry"].includes(order));
const personal = (desk) =>
  desk.verdicts
    .filter(({ claims }) => claims[0]?.witness === "person")
    .map(({ claims, ruling }) => [ruling.subgoal, ruling.verdict, claims[0].reason]);

async function asking(settings, prepare = () => {}) {
  const desk = await Desk.open(settings);
  const prepared = prepare(desk);
  await desk.task();
  await desk.ended();
  return [desk, prepared];
}

t.test("retry makes no claim, and lets Pawl recover whatever --intervene says", async (t) => {
  const [desk] = await asking({ ...MISS, "recovery.intervene": "stop" });
  t.match(desk.status, { state: "needs_person", question: { id: 1, text: "Do the fingers hold the red cube?" } });
  await t.rejects(desk.give("resume"), { code: "questionOpen" });
  await desk.give("stop");
  await t.rejects(desk.answer("confirm"), { code: "stopped" }, "an answer never overrules a fault");
  await desk.give("resume");
  t.match(desk.status, { state: "needs_person", question: { id: 1 } });
  await desk.answer("retry");
  await t.rejects(desk.give("retry"), { code: "noQuestion" });
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same(personal(desk), []);
  t.has(await desk.close(), FLAWLESS);
});

t.test("reject is the person's verdict, and does not bind the next try", async (t) => {
  const [desk] = await asking(MISS);
  await desk.answer("reject");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same(personal(desk), [[0, "failed", "rejected by Ada"]]);
  t.has(await desk.close(), FLAWLESS);
});

t.test("confirm earns a grasp that no camera can, and does not hide a later drop", async (t) => {
  const settings = { "recovery.putBackMetres": 0, "recovery.retries": 1 };
  const [desk, unmute] = await asking(settings, (it) => it.mute(...SIGHT));
  t.match(desk.status, { task: { pointer: 0, cause: { code: "cannotPutBack" } }, question: { text: /hold the red/ } });
  await desk.answer("confirm");
  await desk.until(({ task }) => task.pointer === 1);
  unmute();
  await desk.wait(0.4);
  await desk.carry("red cube", [0.45, -0.18, 0.02]);
  await desk.until(({ task }) => task.pointer === 0);
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same(personal(desk), [[0, "achieved", "confirmed by Ada"]]);
  t.has(await desk.close(), FLAWLESS);
});

t.test("a rejected grasp that cannot be put back is kept until the fingers are said to be empty", async (t) => {
  const [desk, unmute] = await asking({ "recovery.putBackMetres": 0 }, (it) => it.mute(...SIGHT));
  const { id } = desk.status.question;
  await desk.give("reject");
  const status = await desk.ended();
  t.match(status.question, { id: id + 1, text: "Are the fingers empty? If you confirm, they open." });
  t.same([answersOf(status), desk.body.grip], [["confirm", "retry"], "holding"]);
  await t.rejects(desk.give("confirm"), { code: "staleAnswer" }, "a second tap is not an answer to the next question");
  await desk.wait(2);
  await t.rejects(desk.give("confirm", { question: id }), { code: "staleAnswer" });
  await t.rejects(desk.answer("reject"), { code: "badAnswer" });
  await desk.carry("red cube", [0.45, -0.18, 0.02]);
  unmute();
  await desk.give("confirm");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.equal(desk.drops, 0);
  t.has(await desk.close(), FLAWLESS);
});

t.test("a person may finish the job by hand, and a stop that crosses the answer leaves the question", async (t) => {
  const [desk] = await asking({ "task.maxSeconds": 0.5 });
  t.match(desk.status.question, { why: /budget of 0.5 s/, text: "Is the red cube in the bin?" });
  await desk.carry("red cube", IN_BIN);
  await Promise.all([desk.answer("confirm"), desk.give("stop")]);
  t.match(desk.status, { state: "stopped", task: { pointer: 0 }, question: { id: 1 } });
  await desk.give("clear");
  const drift = desk.drift(1);
  await desk.answer("confirm");
  t.ok((await drift) < 0.002);
  t.match(desk.status, { state: "idle", task: { outcome: "achieved", pointer: 2 } });
  t.has(await desk.close(), FLAWLESS);
});

t.test("an answer renews the time budget, and what is still carried cannot be confirmed as placed", async (t) => {
  const [desk] = await asking({ "task.maxSeconds": 5 });
  t.match(desk.status.task, { pointer: 1, cause: { code: "budgetSpent" } });
  t.same(answersOf(desk.status), ["retry"]);
  await desk.answer("retry");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.has(await desk.close(), FLAWLESS);
});

t.test("where Pawl may not intervene, a resume with an unjudged grasp asks and does not move", async (t) => {
  const desk = await Desk.open({ "recovery.intervene": "never" });
  await desk.task();
  await desk.until(() => desk.body.gripperCommand === "closed");
  await desk.give("pause");
  await desk.give("resume");
  t.ok((await desk.drift(1.5)) < 0.002);
  t.match(desk.status, { state: "needs_person", question: { text: "Do the fingers hold the red cube?" } });
  await desk.answer("retry");
  await desk.until(({ task }) => task.pointer === 1);
  t.has(await desk.close(), { falseAdvances: 0, limitViolations: 0 });
});

t.test("a new task asks about fingers that hold something, and retry only feels again", async (t) => {
  const desk = await Desk.open();
  await desk.task("pick up the red cube");
  await desk.ended();
  await desk.task();
  t.match(await desk.ended(), { task: { cause: { code: "handNotEmpty" } }, question: { id: 1, text: /empty/ } });
  await desk.answer("retry");
  t.match(await desk.ended(), { task: { cause: { code: "handNotEmpty" } }, question: { id: 2 } });
  t.equal(desk.body.grip, "holding");
  await desk.carry("red cube", [0.45, -0.18, 0.02]);
  await desk.answer("confirm");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same([personal(desk), desk.drops], [[], 0]);
  t.has(await desk.close(), FLAWLESS);
});
