// Tasks with a drawer, when a person or a restart gets in their way; and the bounds on replanning.
import { join } from "node:path";
import t from "tap";
import { Journal } from "#pawl/app/operator/journal.js";
import { planTask } from "#pawl/task/plan.js";
import { episode } from "../support/episode.js";
import { Desk, FLAWLESS } from "./desk.js";

const DRAWER = { "embedded.scene": "drawer", "embedded.seed": 2 };
const CHORE = "open the drawer, put the red cube in it and close it";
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

t.test("what only the verifier can judge is put to it again at the end", async (t) => {
  const asked = [];
  const prepare = ({ parts, cell }) => {
    let watched;
    // A stand-in that says yes to all but the second question about the lamp.
    parts.verifier = {
      speakerFor: () => ({ witness: "vlm", grant: "confirms", slow: true }),
      watch: ({ effect }) => (watched = effect.subject),
      prod: () => {},
      halt: () => {},
      asking: false,
      take() {
        const yes = asked.push(watched) !== 3;
        const claim = { ...this.speakerFor(), stance: yes ? "supports" : "cannotTell", reason: "" };
        return { answer: yes ? "complete" : "continue", claim: { ...claim, observedAt: cell.clock.now() } };
      },
    };
  };
  const run = await episode({}, { instruction: "turn on the lamp and turn off the fan", prepare });
  t.has(run, { outcome: "achieved", pointer: 2 });
  t.same(run.verdicts, [["achieved", "failed", "achieved"], ["achieved"]]);
  t.same(asked, ["lamp", "fan", "lamp", "lamp", "fan"]);
});
