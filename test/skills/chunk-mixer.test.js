import t from "tap";
import { fromAxisAngle, NO_ROTATION, norm, turnBetween } from "#pawl/core/geometry.js";
import { ChunkMixer } from "#pawl/skills/chunk-mixer.js";
import { DEFAULT_SCHEDULE } from "#pawl/skills/chunk-schedule.js";
import { poseOf } from "#pawl/skills/targets.js";

const LIMITS = { targetStepMetres: 0.15, targetStepRadians: 0.5 };
const mixer = (mode, more) => new ChunkMixer({ ...DEFAULT_SCHEDULE, mode, ...more }, LIMITS, 1);
const chunk = (space, targets, more) => ({
  space,
  stepSeconds: 0.125,
  rows: targets.map((values) => ({ values, openingMetres: more?.opening })),
  relativeTo: more?.from,
});
const joint = (values, more) =>
  chunk(
    "joint",
    values.map((value) => [value]),
    more,
  );
const firsts = ({ rows }) => rows.map(({ values }) => Number(values[0].toFixed(6)));

t.test("a blend fades from the old chunk to the new", async (t) => {
  const blend = mixer("blend", { blendSeconds: 0.5 });
  blend.mix(joint(Array(8).fill(0)), 0, 0);
  t.same(firsts(blend.mix(joint(Array(6).fill(0.4)), 0.125, 0.25)).slice(1), [0.1, 0.2, 0.3, 0.4, 0.4]);
});

t.test("a blend ends with the old chunk, whose last row is not padded", async (t) => {
  const blend = mixer("blend", { blendSeconds: 5 });
  blend.mix(joint([0, 0, 0]), 0, 0);
  t.same(firsts(blend.mix(joint(Array(4).fill(0.3)), 0.125, 0.125)), [0.1, 0.2, 0.3, 0.3]);
});

t.test("an ensemble weighs each prediction once, the oldest most", async (t) => {
  const ensemble = mixer("ensemble", { ensembleDecay: Math.LN2 });
  ensemble.mix(joint([0, 0, 0]), 0, 0);
  t.same(firsts(ensemble.mix(joint([0.21, 0.21, 0.21]), 0.125, 0.125)), [0.07, 0.07, 0.21]);
  t.same(firsts(ensemble.mix(joint([0.42, 0.42, 0.42]), 0.25, 0.25)), [0.12, 0.28, 0.42]);
});

for (const mode of ["blend", "ensemble"]) {
  t.test(`${mode}: relative chunks that agree stay as they are, each from its own observation`, async (t) => {
    const both = mixer(mode);
    both.mix(joint(Array(6).fill(0.1), { from: { joints: [1] } }), 0, 0);
    const mixed = both.mix(joint(Array(4).fill(0.1), { from: { joints: [1.15] } }), 0.1875, 0.1875);
    t.same(firsts(mixed), [1.25, 1.35, 1.45, 1.55], "though their rows fall between each other's");
    t.equal(mixed.relativeTo, undefined);
  });

  t.test(`${mode}: the gripper is the newest chunk's`, async (t) => {
    const both = mixer(mode);
    both.mix(joint([0, 0, 0], { opening: 0.08 }), 0, 0);
    const { rows } = both.mix(joint([0, 0], { opening: 0 }), 0, 0);
    t.same(
      rows.map(({ openingMetres }) => openingMetres),
      [0, 0],
    );
  });

  t.test(`${mode}: what the guard would refuse is not smoothed over`, async (t) => {
    const both = mixer(mode);
    both.mix(joint([0, 0, 0]), 0, 0);
    t.same(firsts(both.mix(joint([0.8, 0.8]), 0, 0)), [0.8, 0.8]);
    for (const unsound of [
      joint([0.8, Number.NaN]),
      chunk("joint", [[0.8, 0]]),
      chunk("cartesian", [Array(7).fill(0)]),
    ])
      t.equal(both.mix(unsound, 0, 0), unsound);
  });
}

t.test("rotations meet the short way round", async (t) => {
  const about = (angle) => [0, 0, 0, ...Object.values(fromAxisAngle([0, 0, angle]))];
  const ensemble = mixer("ensemble", { ensembleDecay: 0 });
  ensemble.mix(chunk("cartesian", [about(3)]), 0, 0);
  const { rotation } = poseOf(ensemble.mix(chunk("cartesian", [about(-3)]), 0, 0).rows[0].values);
  t.ok(Math.abs(norm(turnBetween(NO_ROTATION, rotation)) - Math.PI) < 1e-9);
  t.ok(Math.abs(Math.hypot(...Object.values(rotation)) - 1) < 1e-9);
});

t.test("a relative turn is about the base's axes", async (t) => {
  const tool = { position: [0.4, 0, 0.2], rotation: fromAxisAngle([Math.PI, 0, 0]) };
  const step = [0.01, 0, 0, 0, 0, 0.1];
  const { rows } = mixer("blend").mix(chunk("cartesian", [step, step], { from: { tool } }), 0, 0);
  const { position, rotation } = poseOf(rows[1].values);
  t.same(
    [...position, ...turnBetween(tool.rotation, rotation)].map((value) => Math.round(1e6 * value) / 1e6 + 0),
    [0.42, 0, 0.2, 0, 0, 0.2],
  );
});
