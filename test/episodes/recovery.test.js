import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { CLEAN, episode } from "../support/episode.js";

const disturbed = (disturb, more = {}, options) =>
  episode({ "embedded.disturb": disturb, "embedded.seed": 7, ...more }, options);
const ACHIEVED = { outcome: "achieved", pointer: 2, truth: { ...CLEAN, success: true, falseHolds: 0 } };

t.test("a working policy is left alone", async (t) => {
  let holds = 0;
  const prepare = ({ cell: { reflex } }) => {
    const hold = reflex.hold.bind(reflex);
    reflex.hold = () => hold(holds++);
  };
  const run = await disturbed("none", { "policy.preset": "stand-in-retrying" }, { prepare });
  t.has(run, ACHIEVED);
  t.same(run.verdicts, [["achieved"], ["achieved"]]);
  t.same(
    run.rungs.filter((rung) => rung !== "lookAgain"),
    [],
  );
  t.equal(holds, 2, "under one prompt its queue is cleared only by the task's end and the cell's closing");
});

t.test("a miss holds the pointer, and is retried", async (t) => {
  const run = await disturbed("miss");
  t.has(run, ACHIEVED);
  t.same(run.verdicts, [["failed", "achieved"], ["achieved"]]);
  t.same(
    run.rungs.filter((rung) => rung !== "lookAgain"),
    ["policyRetries", "retry"],
  );
});

t.test("a thing taken from the hand rolls the pointer back", async (t) => {
  const run = await disturbed("snatch");
  t.has(run, ACHIEVED);
  t.same(run.verdicts[0], ["achieved", "failed", "achieved"]);
  t.ok(run.truth.slipLatencySeconds < 0.1, `noticed after ${run.truth.slipLatencySeconds} s of the cell's time`);
});

t.test("a wrong object is put back where it was, not dropped", async (t) => {
  const tools = {};
  const hear = ({ trigger }, { cell }) => {
    if (trigger) tools[trigger] ??= cell.reflex.body().tool.position;
  };
  const run = await disturbed("wrong-object", {}, { hear });
  t.has(run, ACHIEVED);
  t.ok(run.rungs.includes("putBack"));
  t.ok(distance(tools.closed, tools.release) < 0.008);
});

t.test("a misplaced thing is fetched again, in the stack scene without depth", async (t) => {
  const run = await disturbed("misplace", { "embedded.scene": "stack", "embedded.depth": false });
  t.has(run, ACHIEVED);
  t.same(run.verdicts, [
    ["achieved", "failed", "achieved"],
    ["failed", "achieved"],
  ]);
});

t.test("a policy that regrasps by itself is not interrupted", async (t) => {
  const run = await disturbed("miss", { "policy.preset": "stand-in-retrying" });
  t.has(run, { ...ACHIEVED, truth: { ...ACHIEVED.truth, disturbed: true } });
  t.notOk(run.rungs.includes("retry"));
});

t.test("a task of two placements", async (t) => {
  const instruction = "put the red cube in the bin, then put the blue cube in the bin";
  t.has(await disturbed("none", { "embedded.scene": "stack" }, { instruction }), { ...ACHIEVED, pointer: 4 });
});
