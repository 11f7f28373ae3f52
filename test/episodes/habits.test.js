// Habits of real policies, laid over the stand-in's answers. Pawl must not make them worse.
import t from "tap";
import { OpenpiPolicy } from "#pawl/models/openpi/policy.js";
import { CLEAN, episode } from "../support/episode.js";

const ONE_PROMPT = { "policy.preset": "stand-in-retrying", "embedded.scene": "stack" };
const SUCCESS = { outcome: "achieved", truth: { ...CLEAN, success: true } };
const steppedIn = ({ rungs }) => rungs.filter((rung) => ["betterLook", "putBack", "retry"].includes(rung));

/** `change` gets each row and the observed body. */
function alterRows(t, change) {
  const { infer } = OpenpiPolicy.prototype;
  t.capture(OpenpiPolicy.prototype, "infer", async function (observation, signal) {
    const actions = await infer.call(this, observation, signal);
    return { ...actions, rows: actions.rows.map((row) => change(row, observation.body)) };
  });
}

t.test("it hesitates before the grasp", async (t) => {
  let since;
  alterRows(t, (row, { tool, observedAt }) => {
    if (tool.position[2] < 0.09) since ??= observedAt;
    return observedAt < since + 2.5 ? { ...row, values: [0, 0, 0, 0, 0, 0] } : row;
  });
  const run = await episode({}, { instruction: "pick up the red cube" });
  t.has(run, SUCCESS);
  t.ok(run.events.some(({ trigger }) => trigger === "noProgress"));
  t.same(steppedIn(run), []);
});

t.test("it closes its fingers as it withdraws", async (t) => {
  let releasedAt;
  alterRows(t, (row, { tool, observedAt }) =>
    observedAt > releasedAt + 0.3
      ? { values: [0, 0, tool.position[2] < 0.2 ? 0.005 : 0, 0, 0, 0], openingMetres: 0 }
      : row,
  );
  const hear = ({ trigger, at }) => {
    if (trigger === "release") releasedAt ??= at;
  };
  const run = await episode({ "policy.preset": "stand-in-retrying", "embedded.latency.frameSeconds": 0.1 }, { hear });
  t.has(run, { ...SUCCESS, verdicts: [["achieved"], ["achieved"]], end: { gripperCommand: "closed" } });
});

t.test("it takes the things in an order of its own", async (t) => {
  const run = await episode(
    { ...ONE_PROMPT, "policy.prompt": "put the green cube in the bin and put the red cube in the bin" },
    { instruction: "put both the red cube and the green cube in the bin" },
  );
  t.has(run, { ...SUCCESS, pointer: 4 });
  t.same(steppedIn(run), []);
});

t.test("it runs ahead of a grasp that was never confirmed", async (t) => {
  const prepare = ({ parts: { evidence } }) => {
    const ripe = evidence.ripe.bind(evidence);
    evidence.ripe = (request) => request.effect.kind !== "held" && ripe(request);
  };
  const run = await episode(ONE_PROMPT, { prepare });
  t.has(run, { ...SUCCESS, pointer: 2, rungs: [] });
  t.same(run.verdicts, [[], ["achieved"]]);
});

t.test("it is slow to answer, and its miss is still retried in good time", async (t) => {
  const settings = { "embedded.latency.policySeconds": 0.7, "embedded.disturb": "miss", "embedded.seed": 7 };
  const run = await episode(settings, { instruction: "pick up the red cube" });
  t.has(run, SUCCESS);
  t.match(run.events.find(({ rung }) => rung === "retry").why, /no progress/);
});
