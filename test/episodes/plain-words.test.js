// Names that the finder settles, judged by the witnesses and checked here against the simulator's world.
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { distance } from "#pawl/core/geometry.js";
import { Desk } from "../operator/desk.js";
import { recorded, scratch } from "../support/recorded.js";

const GEOMETRIC = { "task.skill": "geometric", "embedded.seed": 2 };
const leftToRight = ({ world }) =>
  world
    .cubes()
    .sort((a, b) => b.pose.position[1] - a.pose.position[1])
    .map(({ name }) => name);
const binned = ({ world }) => world.cubes().flatMap(({ name, pose }) => (pose.position[1] > 0.08 ? [name] : []));

async function opened(t, settings) {
  const desk = await Desk.open(settings);
  t.teardown(() => desk.close());
  return desk;
}

t.test("the left cube is one of all the cubes, and stays that one", async (t) => {
  const desk = await opened(t, GEOMETRIC);
  const [left] = leftToRight(desk);
  t.not(left, "red cube", "which alone is called the cube");
  await desk.task("put the left cube in the bin");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same(binned(desk), [left]);
});

t.test("a policy that takes another cube than the one that is meant earns nothing", async (t) => {
  const settings = { "embedded.seed": 2, "recovery.intervene": "stop" };
  const desk = await opened(t, { ...settings, "policy.prompt": "put the red cube in the bin" });
  await desk.task("put the left cube in the bin");
  t.match(await desk.ended(), { task: { outcome: "needs_person", pointer: 0, cause: { code: "failedVerdict" } } });
  t.match(desk.verdicts.at(-1).claims.at(-1), { witness: "identity", stance: "refutes" });
});

t.test("a thing is set down beside another, and judged there", async (t) => {
  const desk = await opened(t, GEOMETRIC);
  const at = (name) => desk.world.cube(name).pose.position;
  await desk.task("put the red cube to the right of the bin");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.ok(distance(at("red cube"), [0.49, 0.02, 0.02]) < 0.02, `${at("red cube")}`);
});

t.test("a name that fits nothing moves nothing", async (t) => {
  const desk = await opened(t, { "embedded.seed": 2, "recovery.patienceSeconds": 0.5 });
  const from = desk.body.tool.position;
  await desk.task("pick up the cube in the bin");
  t.match(await desk.ended(), { task: { outcome: "needs_person", cause: { message: "is not found" } } });
  t.ok(distance(from, desk.body.tool.position) < 0.002);
});

t.test("a run with a settled name replays without the finder", async (t) => {
  const run = await recorded(scratch(t), GEOMETRIC, { instruction: "pick up the cube nearest the bin" });
  t.match(await replayRecording(run.file), { identical: true, verdicts: [{ replayed: "achieved" }] });
});
