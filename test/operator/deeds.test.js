// Tasks with a drawer, when a person or a restart gets in their way; and the bounds on replanning.
import { join } from "node:path";
import t from "tap";
import { Journal } from "#pawl/app/operator/journal.js";
import { replayRecording } from "#pawl/app/replay.js";
import { ownResult } from "#pawl/record/audit/own-recording.js";
import { Hand } from "#pawl/task/hand.js";
import { planTask } from "#pawl/task/plan.js";
import { episode } from "../support/episode.js";
import { recorded, scratch } from "../support/recorded.js";
import { Desk, FLAWLESS } from "./desk.js";

const DRAWER = { "embedded.scene": "drawer", "embedded.seed": 2 };
const CHORE = "open the drawer, put the red cube in it and close it";
const SWITCHES = "turn on the lamp and turn off the fan";
const SHUT = [0, 6, 0];

const effectsOf = ({ subgoals }) => subgoals.map(({ effect }) => effect);

t.test("a drawer that a person shuts is opened again, and the cube is not dropped", async (t) => {
  const desk = await Desk.open(DRAWER);
  await desk.task(CHORE);
  await desk.until(({ task }) => task.pointer === 2);
  await desk.give("pause");
  desk.world.push("drawer", SHUT, [0, 0, 0]);
  await desk.until(() => desk.world.drawer().outMetres < 0.003);
  desk.world.push("drawer", [0, 0, 0], [0, 0, 0]);
  await desk.wait(0.5);
  await desk.give("resume");
  const { task } = await desk.ended();
  t.has(task, { outcome: "achieved" });
  t.same(
    task.subgoals[0].verdicts.filter((verdict) => verdict !== "unknown"),
    ["achieved", "failed", "achieved"],
  );
  t.ok(desk.rungs.includes("putBack"));
  t.has(await desk.close(CHORE), FLAWLESS);
});

t.test("a pause on the handle keeps the grip, and a restart regains the open drawer by a look", async (t) => {
  const file = join(t.testdir(), "journal.json");
  let journal = await Journal.open(file, "a cell", t.fail);
  const first = await Desk.open(DRAWER, { journal });
  await first.task(CHORE);
  await first.until(() => first.world.drawer().outMetres > 0.02);
  await first.give("pause");
  await first.give("resume");
  await first.until(({ task }) => task.pointer === 1);
  await first.give("pause");
  t.notOk(first.rungs.includes("putBack"));
  await first.close();
  await journal.close();

  journal = await Journal.open(file, "a cell", t.fail);
  const desk = await Desk.open(DRAWER, { journal, world: first.world });
  t.match(desk.status, { task: { pointer: 1 } });
  t.has(desk.verdicts.at(-1), { subgoal: { effect: { kind: "open" } }, ruling: { verdict: "achieved" } });
  t.ok((await desk.drift(0.5)) < 0.001);
  await desk.close();
  await journal.close();
});

t.test("what the last check finds outside the closed drawer leads to a plan that opens it", async (t) => {
  const prepare = (session) => {
    const { evidence } = session.parts;
    const look = evidence.look.bind(evidence);
    let closed = false;
    session.onNews(({ ruling }) => {
      if (ruling) closed = ruling.pointer === 4;
    });
    evidence.look = async (request) => {
      const testimony = await look(request);
      const claims = [{ witness: "geometry", stance: "refutes", observedAt: testimony.lookedAt, reason: "outside" }];
      return closed && request.effect.kind === "in" ? { ...testimony, claims } : testimony;
    };
  };
  const hear = ({ text }, { cell }) => text?.startsWith("A new plan") && cell.reflex.raise("interrupted", "seen");
  const run = await episode(DRAWER, { instruction: CHORE, prepare, hear });
  t.match(run, { outcome: "stopped", pointer: 1, replans: [{ why: /^the drawer is closed/ }] });
  t.same(effectsOf(run).slice(1), ["open(drawer)", "held(red cube)", "in(red cube, drawer)", "closed(drawer)"]);
});

t.test("a drawer that the plan forgot is opened after one try", async (t) => {
  const run = await episode({ ...DRAWER, "recovery.ownTries": 0 }, { instruction: "put the red cube in the drawer" });
  t.match(run, { outcome: "achieved", replans: { length: 1 }, truth: { success: true, falseAdvances: 0 } });
  t.same(effectsOf(run), ["open(drawer)", "held(red cube)", "in(red cube, drawer)"]);
  t.notOk(run.rungs.includes("retry"));
});

t.test("replans are bounded, and buy no new retries", async (t) => {
  const impasses = [];
  const prepare = ({ parts }) => {
    parts.replanner.replan = async (impasse) => {
      impasses.push(impasse);
      return planTask("put the red cube on the blue cube, then put it in the bin");
    };
  };
  const idle = { "policy.prompt": "wait", "recovery.retries": 1, "recovery.pauseSeconds": 0.5 };
  const run = await episode(idle, { prepare });
  t.has(run, { outcome: "needs_person", pointer: 0, cause: { code: "retriesSpent" } });
  t.same(run.rungs, ["retry", "askPerson"]);
  t.same([impasses.length, run.replans.length, run.subgoals.length], [2, 2, 4]);
  t.same(effectsOf({ subgoals: run.replans[0].replaced }), ["held(red cube)", "in(red cube, bin)"]);
});

/** A stand-in verifier. `answer(subject, atRest)` gives its word, or nothing while it thinks. */
function verify({ parts, cell }, answer) {
  let watched;
  const word = () => answer(watched, parts.skill.state === "idle");
  parts.verifier = {
    speakerFor: () => ({ witness: "vlm", grant: "confirms", slow: true }),
    watch: ({ effect }) => (watched = effect.subject),
    prod: () => {},
    halt: () => {},
    asking: false,
    take() {
      const answer = word();
      const stance = answer === "complete" ? "supports" : "cannotTell";
      return answer && { answer, claim: { ...this.speakerFor(), stance, reason: "", observedAt: cell.clock.now() } };
    },
  };
}

t.test("what only the verifier can judge is put to it again at the end", async (t) => {
  const asked = [];
  const prepare = (session) => verify(session, (subject) => (asked.push(subject) === 3 ? "continue" : "complete"));
  const run = await episode({}, { instruction: SWITCHES, prepare });
  t.has(run, { outcome: "achieved", pointer: 2 });
  t.same(run.verdicts, [["achieved", "failed", "achieved"], ["achieved"]]);
  t.same(asked, ["lamp", "fan", "lamp", "lamp", "fan", "lamp"]);
});

t.test("a yes that never stands once the arm is at rest is no success, and spends the retries", async (t) => {
  const prepare = (session) => verify(session, (_, atRest) => (atRest ? "continue" : "complete"));
  for (const instruction of ["turn on the lamp", SWITCHES]) {
    const run = await episode({ "task.maxSeconds": 5 }, { instruction, prepare });
    t.has(run, { outcome: "needs_person", pointer: 0, cause: { code: "retriesSpent" } }, instruction);
  }
});

t.test("what a person had to confirm is not put to the verifier again", async (t) => {
  const desk = await Desk.open({ "recovery.retries": 0, "recovery.pauseSeconds": 0.5 });
  verify(desk.session, () => "continue");
  await desk.task(SWITCHES);
  for (const pointer of [0, 1]) {
    t.has((await desk.ended()).task, { outcome: "needs_person", pointer });
    await desk.answer("confirm");
  }
  t.has((await desk.ended()).task, { outcome: "achieved" });
  await desk.close();
});

t.test("a deed whose judging a pause cut short is judged, and not done again", async (t) => {
  const desk = await Desk.open({ "recovery.pauseSeconds": 0.5 });
  verify(desk.session, (_, atRest) => (atRest ? "complete" : undefined));
  await desk.task("turn on the lamp");
  await desk.until(() => desk.session.parts.skill.state === "running");
  await desk.until(() => desk.session.parts.skill.state === "idle");
  await desk.give("pause");
  await desk.give("resume");
  t.has((await desk.ended()).task, { outcome: "achieved" });
  t.same(desk.rungs, []);
  await desk.close();
});

t.test("a recording with a replan replays, and still tells what was earned before it", async (t) => {
  const play = (session, task) => {
    verify(session, (subject) => (subject === "fan" ? "continue" : "complete"));
    session.parts.replanner.replan = async () => planTask("turn off the heater");
    return session.runTask(task);
  };
  const settings = { "recovery.retries": 0, "recovery.pauseSeconds": 0.5 };
  const { file } = await recorded(scratch(t), settings, { instruction: SWITCHES, play });
  t.has(await replayRecording(file), { identical: true });
  const { outcome, subgoals } = await ownResult(file);
  t.same(
    [outcome, ...subgoals.map(({ effect, verdicts, achievedAt }) => [effect, ...verdicts, achievedAt > 0])],
    ["achieved", ["turned_on(lamp)", "achieved", true], ["turned_off(heater)", "achieved", true]],
  );
});

t.test("a confirmed grasp is no handle, though it began during a deed and is back at that height", async (t) => {
  const body = { tool: { position: [0.4, 0, 0.02] }, grip: "holding", gripperCommand: "closed", observedAt: 0 };
  for (const shown of [{ seenCarried: true }, { verdict: "achieved" }]) {
    const hand = new Hand(body);
    hand.feel("closed", body);
    hand.work(body);
    t.notOk(hand.mayHold(body));
    Object.assign(hand.phase, shown);
    t.ok(hand.mayHold(body));
    hand.feel("release", body);
    t.equal(hand.letGos.length, 1, "its placement is judged");
  }
});
