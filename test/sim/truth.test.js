import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { ORIGIN } from "#pawl/core/effects.js";
import { Scorer } from "#pawl/sim/scoring/scorer.js";

const config = loadConfig(undefined);
const effect = (kind, subject, target) => ({ kind, subject, target });
const [OPEN, CLOSED] = [effect("open", "drawer"), effect("closed", "drawer")];
const [HELD, BACK] = [effect("held", "cube"), effect("at", "cube", ORIGIN)];
const INSIDE = effect("in", "red cube", "drawer");
const START = [0.5, -0.15, 0.02];

/** A scorer that has been shown these moments, one a second. */
function after(fixture, moments) {
  const scorer = new Scorer(config, { goal: [], fixture, stepSeconds: 0.002, struck: new Set() });
  moments.forEach(({ position = START, fingers = 0, out, speed = 0, opening = fingers ? 0.04 : 0.08 }, at) => {
    scorer.recordMoment({
      at,
      cubes: [{ name: "red cube", pose: { position }, velocity: [0, -speed, 0], fingersTouching: fingers }],
      drawer: out === undefined ? undefined : { outMetres: out, outMetresPerSecond: speed },
      openingMetres: opening,
      closing: opening < 0.08,
      fastestJointRadPerS: 0,
    });
  });
  return scorer;
}

const rule = (scorer, change, wanted, lookedAt) =>
  scorer.observe({ type: "verdict", lookedAt, subgoal: { effect: wanted }, ruling: { change } });

t.test("a drawer is open, closed or neither", (t) => {
  const states = [0.009, 0.011, 0.079, 0.081].map((out) =>
    [CLOSED, OPEN].map((wanted) => after("drawer", [{ out }]).score([wanted]).success),
  );
  t.same(states.flat().map(Number), [1, 0, 0, 0, 0, 0, 0, 1]);
  t.end();
});

t.test("a cube is in the drawer wherever the drawer is, and closing consumes open", (t) => {
  const inside = (moment) => after("drawer", [moment]).score([INSIDE]).success;
  t.equal(inside({ out: 0.12, position: [0.49, 0.06, 0.026] }), true);
  t.equal(inside({ out: 0.06, speed: -0.1, position: [0.49, 0.12, 0.026] }), true, "riding");
  t.equal(inside({ out: 0, position: [0.49, 0.06, 0.02] }), false, "where the drawer was");
  t.equal(inside({ out: 0, position: [0.49, 0.19, 0.08] }), false, "on the cabinet");

  const filled = [{ out: 0 }, { out: 0.12 }, { out: 0.12, position: [0.49, 0.06, 0.026] }];
  const plan = [OPEN, HELD, INSIDE, CLOSED];
  t.equal(after("drawer", filled).score(plan).success, false);
  const scorer = after("drawer", [...filled, { out: 0, position: [0.49, 0.18, 0.026] }]);
  rule(scorer, "advanced", OPEN, 1.5);
  rule(scorer, "advanced", CLOSED, 2.5);
  rule(scorer, "rolledBack", INSIDE, 3.5);
  t.has(scorer.score(plan), { success: true, goalSeconds: 3, advances: 2, falseAdvances: 1, falseHolds: 1 });
  t.end();
});

t.test("a pushed cube is at the mat once its centre rests on it", (t) => {
  const at = (moment) => after("green mat", [moment]).score([effect("at", "red cube", "green mat")]).success;
  const position = [0.5, 0.085, 0.02];
  t.equal(at({ position }), true);
  t.equal(at({ position, fingers: 2, opening: 0 }), true, "shut fingers lean on it");
  t.equal(at({ position, fingers: 2 }), false, "gripped");
  t.equal(at({ position, speed: 0.1 }), false, "sliding");
  t.equal(at({ position: [0.5, 0.075, 0.02] }), false, "short");
  t.end();
});

t.test("putting back needs as many true lifts as the task asks", (t) => {
  const lift = (height, position = START) => [
    { fingers: 2 },
    { fingers: 2, position: START.with(2, height) },
    { position },
  ];
  const twice = (...moments) => after("bin", [{}, ...moments.flat()]).score([HELD, BACK, HELD, BACK]);
  t.has(twice(lift(0.1), lift(0.1)), { success: true, lifts: 2 });
  t.has(twice(lift(0.1)), { success: false, lifts: 1 });
  t.has(twice(lift(0.1), lift(0.03)), { success: false, lifts: 1 }, "a twitch is no lift");
  t.has(twice(lift(0.1).slice(0, 2), lift(0.1)), { success: false, lifts: 1 }, "it was never let go");
  t.has(twice(lift(0.1), lift(0.1, [0.54, -0.15, 0.02])), { success: false, lifts: 2 }, "put down elsewhere");
  t.end();
});

t.test("what the simulator cannot know is not scored", (t) => {
  const scorer = after("drawer", [{ out: 0 }]);
  const strange = [effect("until", "is it dry?"), effect("turned_on", "stove"), effect("in", "mug", "drawer")];
  for (const wanted of strange) rule(scorer, "advanced", wanted, 0);
  t.has(scorer.score([CLOSED, ...strange]), {
    success: null,
    unknownEffects: ["until(is it dry?)", "turned_on(stove)", "in(mug, drawer)"],
    advances: 3,
    falseAdvances: 0,
  });
  t.equal(scorer.score([OPEN, ...strange]).success, false, "a part that it knows is false");
  t.equal(scorer.score([effect("held", "green cube")]).success, false, "a cube of another scene");
  t.end();
});
