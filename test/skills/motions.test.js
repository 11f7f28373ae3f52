import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { distance, norm, turnBetween } from "#pawl/core/geometry.js";
import { drawScene } from "#pawl/sim/scenes.js";

const BIN = { centre: [0.49, 0.16, 0.025], yaw: 0, halfMetres: [0.08, 0.08, 0.025] };
const cubeAt = (centre, yaw = 0) => ({ centre, yaw, halfMetres: [0.02, 0.02, 0.02] });

/** `path` is where the tool has been, and `chunks` counts what was sent to the guard. */
async function rig(t, settings = {}) {
  const session = await Session.open(loadConfig(undefined, Object.entries(settings)));
  t.teardown(() => session.close());
  const { reflex, clock } = session.cell;
  await session.start();
  const seen = { path: [], chunks: 0 };
  reflex.tap({ request: (_, { call }) => call === "follow" && seen.chunks++ });
  const sample = () => {
    seen.path.push(reflex.body().tool.position);
    clock.after(0.05, sample);
  };
  sample();
  return { session, reflex, clock, motions: session.motions, order: { epoch: await reflex.plan([]) }, seen };
}

t.test("an approach, a grasp and a placement put a cube in the bin", async (t) => {
  const { session, reflex, motions, order, seen } = await rig(t, { "embedded.seed": 3 });
  const [{ position, yaw }] = drawScene("sort", 3).cubes;
  const box = cubeAt(position, yaw);
  const { rotation } = reflex.body().tool;

  t.same(await motions.approach(box, order), { status: "reached" });
  const hover = { position: [position[0], position[1], 0.3], rotation };
  const { joints, tool } = reflex.body();
  t.ok(distance(tool.position, hover.position) < 0.002);
  t.ok(norm(turnBetween(tool.rotation, rotation)) < 0.005, "the rotation is kept");
  t.ok(motions.solve(hover).every((value, i) => Math.abs(value - joints[i]) < 0.003));
  t.same(await motions.approach(box, order), { status: "skipped" });

  t.same(await motions.grasp(box, order), { status: "reached" });
  t.equal(reflex.body().grip, "holding");
  t.match(await motions.grasp(box, order), { status: "refused", why: /may hold something/ });
  t.match(await motions.place({ ...BIN, centre: [0.9, 0, 0.025] }, "in", box, order), { status: "refused" });
  t.equal(reflex.body().grip, "holding", "a refused placement keeps hold");

  seen.path.length = 0;
  t.same(await motions.place(BIN, "in", box, order), { status: "reached" });
  const away = (from) => (at) => Math.hypot(at[0] - from[0], at[1] - from[1]) > 0.01;
  const travel = seen.path.filter(away(position)).filter(away(BIN.centre));
  t.ok(travel.length > 5 && travel.every(([, , z]) => z > 0.395), "it travels only at the stated height");
  t.ok(Math.min(...seen.path.map(([, , z]) => z)) <= 0.15, "it lets go within 0.10 m of the rim");
  await session.cell.close();
  t.match(session.simulator.scorer.score(), { success: true, limitViolations: 0 });
});

t.test("what cannot be done is refused before anything is sent", async (t) => {
  const { reflex, motions, order, seen } = await rig(t, {
    "workspace.keepOut.post": { minMetres: [0.35, -0.2, 0], maxMetres: [0.5, -0.15, 0.6] },
    "workspace.maxMetres": [0.8, 0.3, 1],
  });
  const { joints, tool } = reflex.body();
  const at = (...position) => ({ position, rotation: tool.rotation });
  const refusals = [
    [motions.toPose(at(1.5, 0, 0.3), order), /out of the arm's reach/],
    [motions.line(at(0.79, 0, 0.6), order), /out of the arm's reach/],
    [motions.line(at(0.42, 0.4, 0.24), order), /would leave the workspace/],
    [motions.line(at(0.42, 0, -0.02), order), /the tool would go below the table/],
    [motions.line(at(0.42, -0.35, 0.24), order), /keep-out box "post"/],
    [motions.line(at(Number.NaN, 0, 0.2), order), /finite/],
    [motions.toJoints(joints.with(0, -0.8), order), /keep-out box "post"/],
    [motions.toJoints(joints.with(1, 2.5), order), /joint2 cannot go to 2.5/],
    [motions.toJoints([0, 0], order), /has 7 joints/],
    [motions.approach(cubeAt([0.6, 0, 0.7]), order), /heights under steering/],
    [motions.grasp({ ...BIN, centre: [0.5, 0, 0.025] }, order), /0.160 m wide/],
  ];
  for (const [arrival, why] of refusals) t.match(await arrival, { status: "refused", why });
  t.equal(motions.problem([joints.with(0, 0.1), joints]), undefined);
  t.match(motions.problem([joints.with(0, 0.1), joints.with(0, -0.8)]), /keep-out/);
  t.equal(seen.chunks, 0);
});

t.test("a pose and joints are reached within the tolerance, and a stop or an abort ends a move", async (t) => {
  const { reflex, clock, motions, order } = await rig(t);
  const { joints, tool } = reflex.body();
  const pose = { position: [0.45, 0.05, 0.22], rotation: tool.rotation };
  t.same(await motions.toPose(pose, order, { radians: 0.003 }), { status: "reached" });
  t.ok(distance(reflex.body().tool.position, pose.position) < 0.002);
  t.match(await motions.toJoints(joints, order, { radians: 1e-9, seconds: 0.1 }), { status: "timeout" });

  const abort = new AbortController();
  clock.after(0.1, () => abort.abort());
  t.match(await motions.line(pose, { ...order, signal: abort.signal }), { status: "aborted" });
  clock.after(0.5, () => reflex.raise("interrupted", "a test"));
  t.match(await motions.approach(cubeAt([0.5, -0.2, 0.02]), order), { status: "blocked", why: /latched/ });
});

t.test("heights are measured from the table", async (t) => {
  const { reflex, motions, order } = await rig(t, { "workspace.tableHeightMetres": -0.04 });
  await motions.approach(cubeAt([0.42, -0.1, 0.02]), order);
  t.ok(Math.abs(reflex.body().tool.position[2] - 0.26) < 0.002);
  await motions.approach(cubeAt([0.42, 0, 0.18]), order);
  t.ok(Math.abs(reflex.body().tool.position[2] - 0.32) < 0.002, "a tall thing raises the hover");
});
