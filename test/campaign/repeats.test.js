// The campaign found the arm driven, and then taken back under its stop, on one sample that a driver kept restamping.
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { HOME, NO_SIGNALS, Rig } from "../robot/rig.js";

/** An arm whose efforts have this much noise, until `freeze` has its driver repeat the last sample. */
function armWith(noise) {
  const rig = new Rig({ output: { followingTolerance: 0.1, signals: { ...NO_SIGNALS, effort: true } } });
  const random = new Random(1, "efforts");
  rig.sense = (sample) => sample.efforts.set(HOME.map(() => noise * random.normal()));
  rig.run(0.5);
  const freeze = () => Object.assign(rig, { follows: false, sense() {} });
  return Object.assign(rig.engage(), { freeze });
}

function turn(rig, radPerS) {
  rig.follow(
    "joint",
    Array.from({ length: 40 }, (_, row) => HOME.with(0, radPerS * 0.05 * (row + 1))),
  );
  rig.run(0.3);
}

t.test("a slow arm stops, long before it would seem not to follow", async (t) => {
  const rig = armWith(0.05);
  turn(rig, 0.05);
  rig.freeze();
  rig.run(0.24);
  t.same(rig.faults, []);
  rig.run(0.02);
  t.match(rig.reflex.stop(), { code: "jointsStale", message: /driver has repeated one sample/ });
});

t.test("a fast arm is not taken back to where it seemed to be", async (t) => {
  const rig = armWith(0.05);
  turn(rig, 1);
  rig.freeze();
  rig.run(2);
  const angles = rig.commands.map(({ positions }) => positions[0]);
  t.ok(rig.reflex.stop());
  t.ok(Math.max(...angles) - angles.at(-1) < 1e-4);
});

t.test("no motion begins on a repeated sample, and it may once the driver is back", async (t) => {
  const rig = armWith(0.05);
  const { sense } = rig;
  rig.renews = false;
  rig.run(1);
  rig.freeze();
  rig.run(1);
  t.same(rig.faults, [], "an idle reflex latches nothing");
  Object.assign(rig, { renews: true, commands: [] });
  turn(rig, 0.1);
  t.same([rig.faults, rig.commands], [["jointsStale"], []]);
  Object.assign(rig, { follows: true, sense, epoch: rig.epoch + 1 });
  rig.reflex.clearStop();
  turn(rig, 0.1);
  rig.run(0.5);
  t.ok(rig.reflex.stop() === undefined && rig.joints[0] > 0.01);
});

t.test("an effort that flips between two counts is no noise", async (t) => {
  const rig = armWith(0);
  rig.sense = (sample, now) => sample.efforts.fill(now < 6 ? 0.01 * (Math.floor(10 * now) % 2) : 0);
  rig.run(7);
  turn(rig, 0.1);
  t.same(rig.faults, []);
});

t.test("a fast arm whose stamps go back is stale, and is not taken back either", async (t) => {
  const rig = armWith(0);
  turn(rig, 1);
  rig.sense = (sample) => (sample.observedAt -= 60);
  rig.run(2);
  const angles = rig.commands.map(({ positions }) => positions[0]);
  t.match(rig.reflex.stop(), { code: "jointsStale" });
  t.ok(Math.max(...angles) - angles.at(-1) < 1e-4);
});

t.test("an arm with no noise may stand exactly still", async (t) => {
  const rig = armWith(0);
  rig.sense = (sample) => sample.efforts.set(rig.joints.map(Math.sin));
  turn(rig, 0.2);
  rig.run(4);
  t.same(rig.faults, []);
});
