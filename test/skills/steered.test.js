import t from "tap";
import { CLEAN, episode } from "../support/episode.js";

const NEAR = { "policy.preset": "stand-in-near-sighted", "embedded.layout": "shifted", "embedded.seed": 3 };
const STEERED = { ...NEAR, "task.skill": "steered" };
const BRIEF = { "recovery.retries": 1, "recovery.patienceSeconds": 0.5, "planner.replans": 0 };
const notes = ({ events }) => events.filter(({ type }) => type === "note").map(({ text }) => text);
const answering = (answer) => ({ prepare: (session) => (session.finder.find = async () => answer) });

t.test("a near-sighted policy misses a far cube alone, and gets it once steered", async (t) => {
  const alone = await episode({ ...NEAR, "recovery.retries": 0, "planner.replans": 0 });
  t.match(alone, { outcome: "needs_person", truth: { ...CLEAN, success: false } });
  const run = await episode(STEERED);
  t.match(run, { outcome: "achieved", truth: { ...CLEAN, success: true } });
  t.same(notes(run), ["The hand has settled above the red cube. The policy has the arm."]);
});

t.test("a perception error, an absent thing and one out of reach each end with their own cause", async (t) => {
  const far = { box: { centre: [0.95, 0, 0.02], yaw: 0, halfMetres: [0.02, 0.02, 0.02] } };
  const cases = [
    [{ answer: "error", code: "modelFailed", why: "It crashed." }, "cannotLocate", /modelFailed: It crashed/],
    [{ answer: "none", why: "The table is bare." }, "notFound", /The table is bare/],
    [{ answer: "found", thing: far, others: [] }, "cannotMove", /cannot get above the red cube/],
  ];
  for (const [answer, code, message] of cases) {
    const run = await episode({ ...STEERED, ...BRIEF }, answering(answer));
    t.match(run, { outcome: "needs_person", pointer: 0, cause: { code, message }, rungs: ["retry", "askPerson"] });
    t.ok(Math.abs(run.end.tool.position[0] - run.start.tool.position[0]) < 0.002, "the policy never had the arm");
  }
});
