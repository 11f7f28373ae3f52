import t from "tap";
import { clamp } from "#pawl/core/geometry.js";
import { loadAddon } from "#pawl/robot/reflex/addon.js";
import { ARM, HOME, NO_SIGNALS, Rig } from "./rig.js";

/** Repeatable, with a standard deviation of one. */
function noise() {
  let state = 1;
  const even = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return () => Math.sqrt(-2 * Math.log(even())) * Math.cos(2 * Math.PI * even());
}

/** Fingers that start late, creep over their last centimetre and read a millimetre when shut. */
class Hand extends Rig {
  opening = 0.079;
  thing = 0;

  constructor(hertz) {
    super({ hertz, output: { signals: { ...NO_SIGNALS, opening: true } } });
    const gauss = noise();
    this.sense = (sample, now) => {
      const told = this.commands.findLast(({ at }) => at <= now - 0.3)?.openingMetres ?? 0.079;
      const speed = clamp((clamp(told, 0.001, 0.079) - this.opening) / 0.22, -0.2, 0.2);
      this.opening = Math.max(this.opening + speed / hertz, this.thing);
      sample.openingMetres = this.opening + 1e-4 * gauss();
      sample.positions.set(this.joints.map((value) => value + 1e-4 * gauss()));
    };
    this.engage();
  }

  get state() {
    return this.reflex.body().grip;
  }
}

for (const hertz of [20, 500]) {
  t.test(`at ${hertz} Hz: closing on a thing, and letting go`, async (t) => {
    const hand = new Hand(hertz);
    hand.thing = 0.063;
    hand.grip(0);
    hand.run(0.35);
    t.same([hand.state, hand.triggers], ["moving", []], "fingers that have not started are not closed");
    hand.run(5);
    t.same([hand.state, hand.triggers], ["holding", ["closed"]]);
    hand.grip(0.08);
    hand.run(0.25);
    t.equal(hand.state, "moving");
    hand.run(1);
    t.same([hand.state, hand.triggers], ["open", ["closed", "release"]]);
  });

  t.test(`at ${hertz} Hz: closing on nothing is no slip`, async (t) => {
    const hand = new Hand(hertz);
    hand.grip(0);
    hand.run(4);
    t.same([hand.state, hand.triggers], ["empty", ["closed"]]);
  });

  t.test(
    `at ${hertz} Hz: a slip is noticed before the fingers have shut, and a thing that settles is none`,
    async (t) => {
      const hand = new Hand(hertz);
      hand.thing = 0.056;
      hand.grip(0);
      hand.run(1);
      hand.thing = 0.04;
      hand.run(1);
      t.same(hand.triggers, ["closed"]);
      hand.thing = 0;
      hand.run(0.15);
      t.same(hand.triggers, ["closed", "slip"]);
      t.ok(hand.opening > 0.01);
      hand.run(2);
      t.same([hand.state, hand.triggers], ["empty", ["closed", "slip"]]);
    },
  );

  t.test(`at ${hertz} Hz: noProgress repeats while watched and still, until the budget is spent`, async (t) => {
    const hand = new Hand(hertz);
    hand.run(2);
    hand.reflex.watch(6);
    hand.line([0.5, 0.05, 0.3], 2);
    hand.run(3);
    t.same(hand.triggers, [], "slow motion is progress");
    hand.run(7);
    t.same(hand.triggers, ["noProgress", "noProgress", "budgetSpent"]);
  });
}

t.test("without an opening signal, the grip is unknown, and a lost payload is a slip", async (t) => {
  const rig = new Rig({ output: { signals: { ...NO_SIGNALS, wrench: "tool" } } });
  let weight = 7;
  rig.sense = (sample) => sample.force.set([0, 0, weight]);
  rig.run(0.1);
  rig.engage().grip(0);
  rig.run(1.1);
  t.same([rig.reflex.body().grip, rig.triggers], ["unknown", ["closed"]]);
  weight = 11;
  rig.run(1);
  t.ok(Math.abs(rig.reflex.body().forceNewtons[2] + 4) < 0.01, "along the base's axes, less the hand");
  weight = 7;
  rig.run(0.1);
  t.same(rig.triggers, ["closed", "slip"]);
  rig.grip(0.08);
  rig.run(1.1);
  t.same([rig.reflex.body().grip, rig.triggers.at(-1)], ["open", "release"]);
});

t.test("from effort alone: gravity fires nothing, and a push fires each trigger once", async (t) => {
  const rig = new Rig({ hertz: 100, output: { signals: { ...NO_SIGNALS, effort: true } } });
  const gauss = noise();
  let push = 0;
  rig.sense = (sample) => {
    const { gravity, jacobian } = loadAddon().kinematics(ARM, rig.joints);
    sample.efforts.set(gravity.map((torque, joint) => torque - jacobian[2][joint] * push + 0.2 * gauss()));
  };
  rig.run(0.5);
  rig.follow("joint", [HOME.with(1, 0.2)]);
  rig.run(2);
  t.same(rig.triggers, []);
  push = 30;
  rig.run(2);
  t.same(rig.triggers.toSorted(), ["contact", "torqueSpike"]);
  t.ok(Math.abs(rig.reflex.body().forceNewtons[2] - 30) < 2);
});

t.test("the measured quaternion keeps its sign through a turn", async (t) => {
  const rig = new Rig({ hertz: 50 });
  rig.follow("joint", [HOME.with(6, 2.8)], { stepSeconds: 2 });
  let worst = 0;
  for (let step = 0; step < 120; step++) {
    const before = rig.reflex.body().tool.rotation;
    rig.step();
    worst = Math.max(worst, Math.abs(rig.reflex.body().tool.rotation.x - before.x));
  }
  t.ok(rig.joints[6] > 2.7 && worst < 0.05);
});
