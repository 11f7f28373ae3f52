import t from "tap";
import { Random } from "#pawl/core/random.js";
import { stanceOf } from "#pawl/evidence/head/stance.js";
import { calibrate, errorsAllowed } from "#pawl/learn/head/calibrate.js";

const RATES = { falseAdvanceRate: 0.05, falseHoldRate: 0.05 };
const FAMILIAR = { sceneLikeness: [0.9], nameLikeness: 1 };
const looks = (count, isSo, score, more = {}) =>
  Array.from({ length: count }, (_, i) => ({ ...FAMILIAR, kind: "held", isSo, score: score(i), ...more }));

t.test("the errors allowed are those of the binomial tables", async (t) => {
  const allowed = (rate, all) => all.map((trials) => errorsAllowed(trials, rate));
  t.same(allowed(0.05, [0, 58, 59, 92, 93, 124]), [-1, -1, 0, 0, 1, 2]);
  t.same(allowed(0.01, [298, 299]), [-1, 0]);
  t.ok(Math.abs(errorsAllowed(20_000, 0.5) - 9883) <= 1, "and they do not underflow");
});

t.test("on fresh looks, the stated rate is passed by no more than one calibration in twenty", async (t) => {
  let over = 0;
  for (let seed = 0; seed < 400; seed++) {
    const random = new Random(seed, "scores");
    // False scores are even over 0 to 10, so the share above a threshold is known exactly.
    const held = [...looks(150, false, () => random.between(0, 10)), ...looks(150, true, () => 20)];
    if ((10 - calibrate(held, RATES).effects.held.confirmAbove) / 10 > RATES.falseAdvanceRate) over += 1;
  }
  t.ok(over <= 20, `${over} of 400`);
});

t.test("cleanly parted scores still leave a band that cannot tell", async (t) => {
  const head = calibrate([...looks(80, true, () => 6), ...looks(80, false, () => -6)], RATES);
  const stances = [-2, -0.5, 0.5, 2].map((score) => stanceOf({ ...FAMILIAR, score }, "held", head).stance);
  t.same(stances, ["refutes", "cannotTell", "cannotTell", "supports"]);
  t.match(head.measured, { confirmed: 80, refuted: 80, falseConfirms: 0, abstentions: 0, balancedAccuracy: 1 });
  t.equal(stanceOf({ ...FAMILIAR, score: 9 }, "in", head).stance, "cannotTell", "an effect that it never saw");
  t.match(stanceOf({ ...FAMILIAR, score: 9, sceneLikeness: [0.5] }, "held", head), { reason: /scene is unlike/ });
  t.match(stanceOf({ ...FAMILIAR, score: -9, nameLikeness: 0.9 }, "held", head), { reason: /these names/ });
});

t.test(
  "swapped texts do not stand in for steps that failed, and a head that reads no name confirms nothing",
  async (t) => {
    const [yes, swapped] = [looks(80, true, () => 6), looks(300, false, () => -6, { swapped: true })];
    t.match(calibrate([...yes, ...swapped], RATES).effects.held, {
      confirmAbove: undefined,
      lacks: /failed, and had 0/,
    });
    const all = [...yes, ...swapped, ...looks(60, false, (i) => (i < 3 ? 4 : -6))];
    t.equal(calibrate(all, RATES).effects.held.confirmAbove, 4);
    t.match(calibrate(all, { ...RATES, anyThing: true }).effects.held, { confirmAbove: undefined, refuteBelow: -1 });
  },
);

t.test("an effect may confirm only with enough looks, and a useful share of them", async (t) => {
  const of = (...parts) => calibrate(parts.flat(), RATES).effects.held;
  const few = of(
    looks(80, true, () => 6),
    looks(58, false, () => -6),
  );
  t.match(few, { confirmAbove: undefined, refuteBelow: -1, lacks: /needs 59 looks at steps that failed, and had 58/ });
  const strange = looks(100, false, () => -6, { nameLikeness: 0.5 });
  t.match(
    of(
      looks(80, true, () => 6),
      looks(58, false, () => -6),
      strange,
    ),
    { lacks: /had 58/ },
    "strange ones do not pad",
  );
  const blind = of(
    looks(100, true, (i) => i / 10),
    looks(100, false, (i) => i / 10),
  );
  t.match(blind, { confirmAbove: undefined, lacks: /would confirm only 1 of 100/ });
  t.match(
    of(
      looks(10, true, () => 6),
      looks(80, false, () => -6),
    ),
    { confirmAbove: 1, refuteBelow: undefined },
  );
});
