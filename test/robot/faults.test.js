import t from "tap";
import { FAULT_CODES } from "#pawl/core/faults.js";
import { loadAddon } from "#pawl/robot/reflex/addon.js";
import { HOME, NO_SIGNALS, poseRow, Rig } from "./rig.js";

const HOLDS = [
  ...["nonFiniteTarget", "targetTooFar", "chunkTooOld", "leaseExpired", "cameraStale"],
  ...["policyUnreachable", "policyLate", "policyInvalid", "policyFailed"],
];

/** On its way, with closed fingers. */
function moving(options) {
  const rig = new Rig(options).engage();
  rig.grip(0);
  rig.step();
  rig.line([0.5, 0.4, 0.3], 2);
  rig.run(0.3);
  return rig;
}

function endsStill(t, rig, code, figures = /./) {
  rig.run(0.8);
  t.same(rig.faults, [code]);
  t.match(rig.events.find((event) => event.fault).fault.message, figures);
  t.ok(rig.reflex.body().atRest);
  t.ok(
    rig.commands.every((command) => command.openingMetres === 0),
    "keeps the grip",
  );
  t.equal(rig.reflex.stop()?.code, HOLDS.includes(code) ? undefined : code);
}

t.test("the native table has a row for each code, and each is answered as its row says", async (t) => {
  const { faults } = loadAddon();
  t.same(
    faults.map((row) => row.code),
    FAULT_CODES,
  );
  t.same(faults.flatMap((row) => (row.response === "hold" ? row.code : [])).sort(), HOLDS.toSorted());
  for (const { code, cause, nextStep } of faults) {
    const rig = moving({ hertz: 50 });
    rig.reflex.raise(code, "100%s {joint} $&");
    endsStill(t, rig, code, `${cause}: 100%s {joint} $&. ${nextStep}`);
  }
});

t.test("a bad chunk is refused whole, and the next good one is followed", async (t) => {
  const cases = [
    ["nonFiniteTarget", /row 1/, (rig) => rig.follow("joint", [rig.joints, HOME.with(2, Number.NaN)])],
    ["nonFiniteTarget", /row 0/, (rig) => rig.grip(Number.NaN)],
    ["nonFiniteTarget", /unit quaternion/, (rig) => rig.follow("cartesian", [[0.5, 0, 0.3, 0, 0, 0, 0]])],
    ["nonFiniteTarget", /step is 0 s/, (rig) => rig.follow("joint", [rig.joints], { stepSeconds: 0 })],
    ["targetTooFar", /1 rad from joint4/, (rig) => rig.follow("joint", [rig.joints.with(3, rig.joints[3] + 1)])],
    [
      "targetTooFar",
      /from the one before/,
      (rig) => rig.follow("cartesian", [poseRow(rig.tool), poseRow(rig.tool).with(0, 9)]),
    ],
    ["chunkTooOld", /2 s old.* 1.5 s/, (rig) => rig.follow("joint", [rig.joints], { observedAt: rig.now - 2 })],
    ["policyInvalid", /3 values where 7/, (rig) => rig.follow("joint", [[0, 0, 0]])],
    ["policyInvalid", /129 rows/, (rig) => rig.follow("joint", Array(129).fill(HOME))],
  ];
  for (const [code, figures, spoil] of cases) {
    const rig = moving();
    spoil(rig);
    endsStill(t, rig, code, figures);
    t.ok(rig.tool.position[1] < 0.1);
    rig.follow("joint", [HOME]);
    rig.runToRest();
    t.ok(Math.abs(rig.joints[0]) < 1e-3);
  }
});

t.test("leaseExpired", async (t) => {
  const rig = moving();
  rig.renews = false;
  endsStill(t, rig, "leaseExpired", /lasts 0.5 s/);
});

t.test("notFollowing", async (t) => {
  const rig = moving({ output: { followingTolerance: 0.05 } });
  rig.follows = false;
  rig.run(0.5);
  endsStill(t, rig, "notFollowing", /joint\d is 0.\d+ rad from its command/);
});

t.test("jointsStale, from the timer alone or from a frozen stamp", async (t) => {
  const silent = moving();
  silent.now += 0.15;
  t.notOk(silent.reflex.tick().send);
  silent.now += 0.15;
  silent.reflex.renewLease();
  t.ok(silent.reflex.tick().send);
  endsStill(t, silent, "jointsStale", /0.3 s old/);

  const frozen = moving();
  const { now } = frozen;
  frozen.sense = (sample) => Object.assign(sample, { observedAt: now });
  endsStill(t, frozen, "jointsStale");
});

t.test("jointsStale after Pawl itself stood still, although the next sample is fresh", async (t) => {
  const rig = moving();
  const { position } = rig.tool;
  rig.step(1);
  endsStill(t, rig, "jointsStale", /Pawl itself stood still for 1 s/);
  t.ok(rig.tool.position[1] - position[1] < 0.01, "the rows that passed meanwhile are not chased");
});

t.test("one jumping sample is dropped, and persistent ones latch", async (t) => {
  for (const jump of [1, Number.NaN]) {
    const rig = moving();
    rig.sense = (sample) => sample.positions.fill(jump, 4, 5);
    rig.step();
    t.ok(Math.abs(rig.reflex.body().joints[4]) < 0.1);
    const { sense } = rig;
    rig.sense = () => {};
    rig.run(0.1);
    t.same(rig.faults, []);
    rig.sense = sense;
    endsStill(t, rig, "jointsJumped", /joint5/);
  }
});

t.test("outsideLimits, for an arm that is pushed out", async (t) => {
  const rig = moving({ settings: { workspace: { tableHeightMetres: 0.29 } } });
  const start = rig.now;
  rig.sense = (sample, now) => sample.positions.set([rig.joints[1] + Math.min(now - start, 0.2)], 1);
  endsStill(t, rig, "outsideLimits", /the tool is 0.03\d m below the table/);
});

t.test("sustainedClamping, for targets far beyond a boundary but not for a firm touch", async (t) => {
  for (const depth of [0.02, 0.1]) {
    const rig = new Rig({ hertz: 50, settings: { workspace: { tableHeightMetres: 0.3 } } }).engage();
    const values = poseRow(rig.tool).with(2, 0.3 - depth);
    for (let chunk = 0; chunk < 25; chunk++) {
      rig.follow("cartesian", Array(8).fill({ values, openingMetres: 0 }));
      rig.run(0.2);
    }
    if (depth < 0.04) t.same(rig.faults, []);
    else endsStill(t, rig, "sustainedClamping", /0.10\d m short/);
  }
});

t.test("forceLimit counts from the hand's weight, and lets the arm back away after a resume", async (t) => {
  const rig = new Rig({
    settings: { robot: { freeHandNewtons: -30 }, limits: { forceNewtons: 20 } },
    output: { signals: { ...NO_SIGNALS, wrench: "base" } },
  });
  let push = 0;
  rig.sense = (sample) => sample.force.set([0, 0, -30 + push]);
  rig.run(0.1);
  rig.engage().grip(0);
  rig.run(0.5);
  t.same(rig.faults, []);
  push = 25;
  endsStill(t, rig, "forceLimit", /limit is 20.0 N/);
  rig.reflex.clearStop();
  rig.epoch = await rig.ask(rig.reflex.beginAttempt());
  rig.line([0.5, 0, 0.4], 1);
  rig.run(0.5);
  t.equal(rig.reflex.stop(), undefined);
  push = 40;
  rig.run(0.1);
  t.equal(rig.reflex.stop()?.code, "forceLimit");
});

t.test("a force limit whose signal falls silent stops the arm", async (t) => {
  const rig = new Rig({
    settings: { limits: { forceNewtons: 20 } },
    output: { signals: { ...NO_SIGNALS, wrench: "base" } },
  });
  rig.grip(0);
  endsStill(t, rig, "jointsStale", /no wrench or effort/);
});

t.test("queueFull", async (t) => {
  const rig = moving();
  for (let count = 0; count < 100; count++) rig.reflex.hold();
  await t.rejects(rig.reflex.beginAttempt(), { code: "queueFull" });
  endsStill(t, rig, "queueFull");
});

t.test("while latched nothing moves or advances; a resume starts from the measured arm, in a new epoch", async (t) => {
  const rig = new Rig().engage();
  const { reflex } = rig;
  const confirm = () =>
    rig.ask(reflex.judge(0, rig.epoch, [{ witness: "person", stance: "supports", observedAt: rig.now }]));
  rig.epoch = await rig.ask(reflex.plan([{ kind: "held", subject: "cube" }]));
  rig.grip(0);
  reflex.raise("interrupted", "SIGINT");
  rig.run(0.1);
  rig.commands = [];
  rig.epoch = await rig.ask(reflex.beginAttempt());
  rig.follow("joint", [{ values: HOME.with(0, 0.2), openingMetres: 0.08 }]);
  rig.run(0.1);
  t.match(await confirm(), { basis: "stopped", pointer: 0 });

  rig.joints = HOME.with(0, -0.05);
  reflex.clearStop();
  rig.follow("joint", [HOME]);
  rig.run(0.1);
  t.same(rig.commands, [], "a chunk of the old epoch is dropped");
  rig.epoch = await rig.ask(reflex.beginAttempt());
  rig.follow("joint", [HOME]);
  rig.run(0.1);
  t.match(rig.commands[0], { restarted: true, positions: HOME.with(0, -0.05) });
  t.match(await confirm(), { verdict: "achieved", change: "advanced", pointer: 1 });
});

t.test("a stop that is cleared at once still brakes to rest first", async (t) => {
  const rig = moving();
  rig.reflex.raise("interrupted", "SIGINT");
  rig.reflex.clearStop();
  rig.epoch = await rig.ask(rig.reflex.beginAttempt());
  rig.follow("joint", [HOME]);
  rig.runToRest();
  const restart = rig.commands.findLastIndex((command) => command.restarted);
  const [before, after] = rig.commands.slice(restart - 2).map((command) => command.positions[0]);
  t.ok(restart > 0 && Math.abs(after - before) < 1e-5);
  t.ok(Math.abs(rig.joints[0]) < 1e-3);
});
