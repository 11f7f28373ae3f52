import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { World } from "#pawl/sim/world.js";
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

t.test("a placement that is undone later is done again", async (t) => {
  let home;
  let takenAt;
  let now;
  const { step } = World.prototype;
  t.teardown(() => (World.prototype.step = step));
  // A hand lifts the red cube out of the bin and sets it down where it was.
  World.prototype.step = function () {
    const { pose, velocity } = this.cube("red cube");
    home ??= pose.position;
    const since = now?.() - takenAt;
    const goal = since < 0.4 ? [...pose.position.slice(0, 2), 0.09] : [home[0], home[1], since < 1 ? 0.09 : 0.021];
    const pull = (axis) => Math.max(-40, Math.min(40, 900 * (goal[axis] - pose.position[axis]))) - 60 * velocity[axis];
    const force = [pull(0), pull(1), pull(2) + 9.81].map((value) => (since < 1.4 ? 0.06 * value : 0));
    this.push("red cube", force, [0, 0, 0]);
    step.call(this);
  };
  const hear = ({ ruling, at }, { cell }) => {
    now = () => cell.clock.now();
    if (ruling?.pointer === 3) takenAt ??= at;
  };
  const instruction = "put the red cube in the bin, then put the green cube in the bin";
  const run = await episode({ "embedded.scene": "stack" }, { instruction, hear });
  t.has(run, { ...ACHIEVED, pointer: 4 });
  t.same(run.verdicts[1], ["achieved", "failed", "achieved"]);
});

t.test("after a rollback the fingers are emptied before the policy is told to pick up something else", async (t) => {
  let refute = false;
  const grips = [];
  const prepare = ({ parts: { evidence } }) => {
    const look = evidence.look.bind(evidence);
    evidence.look = async (request) => {
      const testimony = await look(request);
      if (!refute || !request.earned) return testimony;
      refute = false;
      return {
        ...testimony,
        claims: [{ witness: "geometry", stance: "refutes", observedAt: testimony.lookedAt, reason: "" }],
      };
    };
  };
  const hear = ({ type, ruling }, { cell }) => {
    if (type === "subgoal") grips.push(cell.reflex.body().grip);
    if (ruling?.pointer === 3 && grips.length === 3) refute = true;
  };
  const instruction = "put the red cube in the bin, then pick up the green cube";
  const run = await episode({ "embedded.scene": "stack", "task.maxSeconds": 16 }, { instruction, prepare, hear });
  t.ok(run.rungs.includes("putBack"));
  t.same(grips.slice(0, 4), ["open", "holding", "open", "open"]);
});

t.test("a put-back ends when the thing falls out, and never presses on it", async (t) => {
  const run = await disturbed("wrong-object,slip", { "embedded.seed": 1 });
  const order = run.events.map(({ rung, trigger }) => rung ?? trigger);
  t.ok(order.indexOf("putBack") < order.indexOf("slip") && order.indexOf("slip") < order.indexOf("retry"));
  t.notOk(order.includes("contact"));
  t.has(run, ACHIEVED);
});
