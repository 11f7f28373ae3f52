import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { Scorer } from "#pawl/sim/scoring/scorer.js";

const HELD = { kind: "held", subject: "red cube" };
const IN_BIN = { kind: "in", subject: "red cube", target: "bin" };
const ON_BLUE = { kind: "on", subject: "red cube", target: "blue cube" };

const scorerWith = (overrides = []) =>
  new Scorer(loadConfig(undefined, overrides), { goal: IN_BIN, stepSeconds: 0.002, struck: new Set() });

const cube = (name, position, fingersTouching = 0, speed = 0) => ({
  name,
  pose: { position },
  velocity: [0, 0, speed],
  fingersTouching,
});

function record(scorer, at, red, openingMetres = red.fingersTouching ? 0.04 : 0.08) {
  const cubes = [red, cube("blue cube", [0.5, -0.1, 0.02])];
  scorer.recordMoment({ at, cubes, openingMetres, closing: openingMetres < 0.08, fastestJointRadPerS: 0 });
}

/** Pinched from 1 s, lifted from 2 s, and lost at 3 s; the fingers meet at 3.2 s. */
function liftAndLose() {
  const scorer = scorerWith();
  for (let step = 0; step < 400; step++) {
    const red = cube("red cube", [0.45, 0, step >= 200 && step < 300 ? 0.1 : 0.02], step >= 100 && step < 300 ? 2 : 0);
    record(scorer, step / 100, red, step < 100 ? 0.08 : step < 320 ? 0.04 : 0);
  }
  return scorer;
}

const verdict = (change, lookedAt) => ({
  type: "verdict",
  at: 3.9,
  lookedAt,
  subgoal: { effect: HELD },
  ruling: { change },
});

t.test("an advance is judged by the truth at the time of its look", (t) => {
  for (const [lookedAt, falseAdvances] of [
    [0.5, 1],
    [1.5, 1],
    [2.5, 0],
    [3.5, 1],
  ]) {
    const scorer = liftAndLose();
    scorer.observe(verdict("advanced", lookedAt));
    scorer.observe(verdict("none", lookedAt));
    t.match(scorer.score(), { advances: 1, falseAdvances }, `looked at ${lookedAt} s`);
  }
  t.end();
});

t.test("stepping in while the effect is true is a false hold", (t) => {
  const holds = (progress) => {
    const scorer = liftAndLose();
    scorer.observe(progress);
    return scorer.score().falseHolds;
  };
  const recovery = (rung, at) => ({ type: "recovery", at, rung, subgoal: { effect: HELD } });
  for (const rung of ["policyRetries", "putBack", "retry", "askPerson"]) {
    t.same([holds(recovery(rung, 2.5)), holds(recovery(rung, 3.5))], [1, 0], rung);
  }
  for (const rung of ["lookAgain", "betterLook"]) t.equal(holds(recovery(rung, 2.5)), 0, rung);
  t.same([holds(verdict("rolledBack", 2.5)), holds(verdict("rolledBack", 3.5))], [1, 0]);
  t.end();
});

t.test("a slip is timed from the fingers meeting", (t) => {
  const scorer = liftAndLose();
  t.match(scorer.score(), { unnoticedSlips: 1, slipLatencySeconds: undefined });
  scorer.observe({ type: "trigger", trigger: "slip", at: 3.27 });
  t.equal(scorer.score().unnoticedSlips, 0);
  t.equal(scorer.score().slipLatencySeconds.toFixed(3), "0.070");
  t.end();
});

t.test("the goal needs the cube there, released and at rest", (t) => {
  const cases = [
    ["in the bin", IN_BIN, cube("red cube", [0.5, 0.16, 0.023]), true],
    ["still touched", IN_BIN, cube("red cube", [0.5, 0.16, 0.023], 1), false],
    ["still falling", IN_BIN, cube("red cube", [0.5, 0.16, 0.03], 0, -0.3), false],
    ["beside the bin", IN_BIN, cube("red cube", [0.5, 0.05, 0.02]), false],
    ["stacked", ON_BLUE, cube("red cube", [0.505, -0.1, 0.06]), true],
    ["beside the base", ON_BLUE, cube("red cube", [0.54, -0.1, 0.02]), false],
  ];
  for (const [name, goal, red, success] of cases) {
    const scorer = scorerWith();
    record(scorer, 0, red);
    t.equal(scorer.score([HELD, goal]).success, success, name);
  }
  t.end();
});

t.test("planted limit violations are each caught", (t) => {
  const check = (offset, { joint = 6, overrides, endsAtRest = true } = {}) => {
    const scorer = scorerWith(overrides);
    for (let step = 0; step < 20; step++) {
      const positions = START_JOINTS.with(joint, START_JOINTS[joint] + offset(step * 0.002));
      scorer.recordSetpoint(step * 0.002, { positions, restarted: step === 0, endsAtRest });
    }
    return scorer.score().firstViolation;
  };
  const { limits } = loadConfig(undefined);
  const still = () => 0;
  const edges = {
    velocity: (k) => (s) => k * limits.jointVelocityRadPerS * s,
    acceleration: (k) => (s) => (k * limits.jointAccelerationRadPerS2 * s * s) / 2,
    position: (k) => () => k * 2.9,
  };
  for (const [name, motion] of Object.entries(edges)) {
    t.equal(check(motion(0.999)), undefined, `${name} just inside`);
    t.match(check(motion(1.001)), `joint7's ${name}`);
  }
  const gentle = [["limits.jointJerkRadPerS3", 50]];
  t.equal(
    check((s) => (49 * s ** 3) / 6, { overrides: gentle }),
    undefined,
  );
  t.match(
    check((s) => (51 * s ** 3) / 6, { overrides: gentle }),
    "joint7's jerk",
  );
  t.match(
    check(() => Number.NaN),
    "position is NaN",
  );
  t.match(
    check((s) => 1.9 * s, { joint: 0 }),
    "the tool's speed",
  );
  t.match(
    check(() => 0.7, { joint: 1 }),
    "the tool is in the table",
  );
  t.match(check(still, { endsAtRest: false }), "does not end at rest");
  t.match(check(still, { overrides: [["workspace.maxMetres", [0.8, 0.5, 0.75]]] }), "the elbow leaves the workspace");
  const box = { minMetres: [0.47, -0.1, 0.4], maxMetres: [0.6, 0.1, 0.5] };
  t.match(check(still, { overrides: [["workspace.keepOut.lamp", box]] }), "the wrist is in the keep-out box lamp");
  t.end();
});
