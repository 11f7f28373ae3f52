// What the reflex leaves behind when sending ends, and how it takes the arm up again.
import { readFileSync } from "node:fs";
import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { parseDescription } from "#pawl/robot/description/description.js";
import { Command } from "#pawl/robot/reflex/buffers.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { LimitChecker } from "#pawl/sim/scoring/limits.js";
import { Servos } from "#pawl/sim/servos.js";
import { ARM_FILE, NO_SIGNALS, Rig, settingsWith } from "./rig.js";

const near = (t, value, expected, within, what) =>
  t.ok(Math.abs(value - expected) <= within, what, { value, expected });
const turns = ({ commands }) => commands.map(({ positions }) => positions[0]);
const rates = (values, hertz) => values.slice(1).map((value, i) => (value - values[i]) * hertz);

/** Turns the first joint by `step` in each row. */
function sweep(rig, step, count = 40, chunk = {}) {
  const rows = Array.from({ length: count }, (_, row) => rig.joints.with(0, rig.joints[0] + step * (row + 1)));
  rig.follow("joint", rows, chunk);
}

function idle(rig, seconds = 1) {
  rig.renews = false;
  rig.run(seconds);
  rig.renews = true;
  rig.commands = [];
}

async function resume(rig) {
  rig.reflex.clearStop();
  rig.epoch = await rig.ask(rig.reflex.beginAttempt());
}

function blocked(output = { followingTolerance: 0.15 }) {
  const rig = new Rig({ output }).engage();
  sweep(rig, 0.04);
  rig.run(0.3);
  rig.follows = false;
  while (rig.faults.length === 0 && rig.now < 105) rig.step();
  return rig;
}

function pressing(newtons, robot = {}) {
  const rig = new Rig({
    settings: { robot, limits: { forceNewtons: 40 } },
    output: { signals: { ...NO_SIGNALS, wrench: "base" } },
  });
  rig.newtons = newtons;
  rig.sense = (sample) => sample.force.set([0, 0, rig.newtons]);
  rig.run(1);
  sweep(rig, 0.001, 128);
  rig.run(0.5);
  return rig;
}

/** Presses ever harder, and gives the reading that stopped the arm. */
function stopsAt(rig) {
  for (; rig.faults.length === 0 && rig.newtons < 200; rig.newtons += 0.05) rig.step();
  return rig.newtons;
}

t.test("after notFollowing the command goes slowly back to a blocked arm, whatever is asked meanwhile", async (t) => {
  const rig = blocked();
  rig.renews = false;
  rig.run(0.7);
  t.notOk(rig.reflex.body().atRest);
  rig.reflex.hold();
  rig.reflex.raise("interrupted", "SIGINT");
  rig.run(1.5);
  t.equal(rig.reflex.stop().code, "notFollowing");
  t.notOk(rig.reflex.command.send);
  t.ok(Math.max(...turns(rig)) > rig.joints[0] + 0.2);
  near(t, turns(rig).at(-1), rig.joints[0], 1e-3);
  const speeds = rates(turns(rig), rig.hertz);
  t.ok(Math.min(...speeds) > -0.4);
  t.ok(Math.max(...rates(speeds, rig.hertz).map(Math.abs)) <= 7.5);
});

t.test("so does a Cartesian setpoint", async (t) => {
  const rig = blocked({ kind: "setpoint", space: "cartesian", maxLead: 0.05, speedScale: 1, followingTolerance: 0.03 });
  rig.run(2);
  t.same(rig.faults, ["notFollowing"]);
  t.ok(distance(rig.commands.at(-1).tool.position, rig.tool.position) < 1e-3);
});

t.test("the way back does not pull an arm that has caught up, and ends when the samples do", async (t) => {
  const slow = blocked();
  for (let step = 0; step < 1000; step++) {
    slow.joints[0] += Math.min(0.001, slow.commands.at(-1).positions[0] - slow.joints[0]);
    slow.step();
  }
  t.ok(Math.max(...turns(slow)) - turns(slow).at(-1) < 0.1 && slow.reflex.body().atRest);
  near(t, turns(slow).at(-1), slow.joints[0], 1e-3);

  const silent = blocked();
  silent.run(0.4);
  silent.now += 1;
  silent.reflex.tick();
  silent.step();
  t.notOk(silent.reflex.command.send);
});

t.test("after forceLimit the command does not stay inside the obstacle", async (t) => {
  const rig = pressing(0);
  sweep(rig, 0.04);
  rig.run(0.3);
  rig.follows = false;
  rig.newtons = 60;
  rig.run(2);
  t.same(rig.faults, ["forceLimit"]);
  near(t, turns(rig).at(-1), rig.joints[0], 1e-3);
});

t.test("a trajectory begins with a lead-in, and its rows wait for it", async (t) => {
  for (const hertz of [20, 500]) {
    const rig = new Rig({ hertz });
    sweep(rig, 0.02);
    rig.reflex.tick();
    rig.run(0.25);
    const [{ at: start, firstPointSeconds }] = rig.commands;
    near(t, firstPointSeconds, 0.3, 1e-9);
    t.ok(rig.commands.every(({ at, firstPointSeconds }) => Math.abs(at + firstPointSeconds - start - 0.3) < 1e-9));
    t.ok(turns(rig).every((turn) => turn === 0));
    // All but the last of these rows fell due during the lead-in.
    sweep(rig, 0.2, 5, { startAt: rig.now - 0.2 });
    rig.step();
    t.same(rig.faults, []);
    sweep(rig, 0.02, 40, { startAt: start });
    rig.run(1);
    near(t, rig.joints[0], 0.4 * (rig.now - start - 0.3), 0.005, "on the shifted time");
  }
});

t.test("only a recent command that the arm agrees with is carried on without a lead-in", async (t) => {
  const cases = [
    ["undisturbed", {}, false],
    ["sagging", { sag: 0.01 }, false],
    ["nudged", { nudge: 0.019 }, true],
    ["long ago", { seconds: 12 }, true],
  ];
  for (const [name, { sag = 0, nudge = 0, seconds = 1 }, restarted] of cases) {
    const rig = new Rig({ hertz: 100 }).engage();
    rig.follows = false;
    rig.joints[0] += sag;
    idle(rig, seconds);
    rig.joints[0] += nudge;
    sweep(rig, 0.01);
    rig.step();
    const [first] = rig.commands;
    t.same([first.restarted, first.firstPointSeconds > 0.29, first.positions[0]], [restarted, restarted, nudge], name);
  }
});

t.test("the lead-in is longer for a larger gap, and follows a resume during the way back", async (t) => {
  const rig = new Rig().engage();
  idle(rig);
  rig.joints[0] += 0.09;
  rig.step();
  rig.joints[0] += 0.09;
  sweep(rig, 0);
  rig.step();
  t.ok(rig.commands[0].firstPointSeconds > 0.37);

  const hasty = blocked();
  await resume(hasty);
  sweep(hasty, 0);
  hasty.run(2);
  const restart = hasty.commands.findIndex(({ restarted }) => restarted);
  near(t, turns(hasty)[restart - 1], turns(hasty)[restart], 1e-3);
  near(t, hasty.commands[restart].firstPointSeconds, 0.3, 1e-9);
});

t.test("the embedded cell's checker accepts a restart only with a lead-in", async (t) => {
  const firstViolation = (seconds) => {
    const gripped = [];
    const servos = new Servos({ drive() {}, driveGripper: (metres) => gripped.push(metres) });
    const checker = new LimitChecker(settingsWith(), 0.002);
    const command = new Command(7);
    for (let step = 0; step < 300; step++) {
      if (step === 0 || step === 50) {
        const positions = START_JOINTS.with(0, START_JOINTS[0] + (step && 0.02));
        command.buffer.set([1, 1, step * 0.002, step ? Number.NaN : 0, 1]);
        command.positions.set(positions);
        command.tail[0].positions.set(positions);
        command.buffer[command.tail[0].positions.byteOffset / 8 - 1] = seconds;
        servos.accept(command);
      }
      checker.check(step * 0.002, servos.drive(step * 0.002), false);
    }
    t.same(gripped, [0], "the fingers keep their last goal");
    return checker.first;
  };
  t.equal(firstViolation(0.3), undefined);
  t.match(firstViolation(0.01), /joint1's/);
});

t.test("an arm that starts pressed may back away, but not press harder", async (t) => {
  near(t, stopsAt(pressing(45)), 49, 1);
  near(t, stopsAt(pressing(30)), 40, 1);
  const rig = pressing(45);
  rig.newtons = 0;
  rig.run(0.5);
  t.same(rig.faults, []);
  near(t, stopsAt(rig), 40, 1, "and the limit is then whole again");
});

t.test("the force counts from a free hand's reading and a small bias", async (t) => {
  near(t, stopsAt(pressing(5)), 45, 1);
  near(t, stopsAt(pressing(-27, { freeHandNewtons: -30 })), 13, 1);
});

t.test("a gripper command is not repeated once sending has ended", async (t) => {
  const rig = new Rig();
  rig.grip(0);
  rig.runToRest();
  idle(rig);
  sweep(rig, 0.01, 4);
  rig.runToRest();
  t.ok(rig.commands.every(({ openingMetres }) => openingMetres === undefined));
  t.equal(rig.reflex.body().gripperCommand, "closed");
  rig.grip(0);
  rig.step();
  t.equal(rig.commands.at(-1).openingMetres, 0);
});

t.test("fingers that are opened by hand between tasks are open, and can grasp again", async (t) => {
  const rig = new Rig({ hertz: 100, output: { signals: { ...NO_SIGNALS, opening: true } } });
  let opening = 0.08;
  rig.sense = (sample) => Object.assign(sample, { openingMetres: opening });
  const grasp = (width) => {
    rig.grip(0);
    rig.run(0.4);
    opening = width;
    rig.run(1);
    idle(rig);
    t.match(rig.reflex.body(), { grip: "holding", gripperCommand: "closed" });
  };
  grasp(0.04);
  for (; opening < 0.08; opening += 0.0005) rig.run(0.2);
  t.match(rig.reflex.body(), { grip: "open", gripperCommand: "open" });
  grasp(0.075);
});

t.test("an idle continuous joint is where its driver says", async (t) => {
  const xml = readFileSync(ARM_FILE, "utf8").replace('"joint7" type="revolute"', '"joint7" type="continuous"');
  const rig = new Rig({ description: parseDescription(xml, { tipLink: "tool" }) }).engage();
  idle(rig);
  rig.now += 30;
  for (const angle of [3.5, 3.5 - 2 * Math.PI, 3.5]) {
    rig.joints[6] = angle;
    rig.step();
    t.equal(rig.reflex.body().joints[6], angle);
  }
  rig.follow("joint", [rig.reflex.body().joints]);
  rig.step();
  t.same([rig.commands[0].restarted, rig.commands[0].positions[6], rig.faults], [true, 3.5, []]);
});
