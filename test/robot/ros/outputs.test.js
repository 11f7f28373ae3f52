// What the outputs send, where the contract over real ROS does not reach.
import t from "tap";
import { norm } from "#pawl/core/geometry.js";
import { SteadyStamps } from "#pawl/robot/ros/outputs/steady-stamps.js";
import { START } from "./bench.js";
import { headerOf, pointsOf } from "./fake-node.js";
import { JOINTS, OutputBench, readPose, readTwist, readValues, servo } from "./output-bench.js";

const ACCELERATION = 7.5;

/** One joint of a trajectory controller. Between points of constant jerk, a cubic is exact. */
class Spline {
  #points;

  constructor(position, velocity = 0) {
    this.#points = [{ at: 0, position, velocity }];
  }

  accept(bytes, now, joint = 0) {
    const [seconds, nanoseconds] = headerOf(bytes);
    const points = pointsOf(bytes).map(({ seconds: after, positions, velocities }) => ({
      at: seconds + nanoseconds * 1e-9 + after,
      position: positions[joint],
      velocity: velocities[joint],
    }));
    this.#points = now < points[0].at ? [this.at(now), ...points] : points;
  }

  at(at) {
    const index = this.#points.findIndex((point) => point.at > at);
    if (index < 0) return { ...this.#points.at(-1), at };
    const [from, to] = this.#points.slice(index - 1);
    const [span, t] = [to.at - from.at, at - from.at];
    const mean = (to.position - from.position) / span;
    const square = (3 * mean - 2 * from.velocity - to.velocity) / span;
    const cube = (from.velocity + to.velocity - 2 * mean) / span ** 2;
    return {
      at,
      position: from.position + t * (from.velocity + t * (square + t * cube)),
      velocity: from.velocity + t * (2 * square + 3 * t * cube),
    };
  }
}

const differences = (values, seconds) => values.slice(1).map((value, index) => (value - values[index]) / seconds);
const peak = (values) => Math.max(...values.map(Math.abs));

/** A 1 kHz controller's peak acceleration while the arm swings and is then stopped, with messages up to 18 ms late. */
async function peakAcceleration(t, arm, hertz, creep = 0) {
  const bench = await new OutputBench(t, "trajectory", { arm, hertz }).obey().start();
  const { clock } = bench.cell;
  const [toStamp, from] = [clock.toStamp.bind(clock), clock.now()];
  clock.toStamp = (time, since) => toStamp(time, since) + creep * (time - from);
  await bench.follow((row) => ({ values: START.with(0, START[0] + 0.2 * Math.sin(row / 2)) }));
  const arrivals = [];
  const began = bench.time;
  while (bench.time < began + 2) {
    if (bench.time > began + 1.5 && !bench.reflex.stop()) bench.reflex.raise("interrupted", "a test");
    bench.step();
    for (const bytes of bench.sent.splice(0)) {
      const late = Math.floor(bench.time * 20) % 3 === 0 ? 0.018 : 0.0005;
      arrivals.push({ bytes, at: Math.max(bench.time + late, arrivals.at(-1)?.at ?? 0) });
    }
  }
  const spline = new Spline(START[0]);
  const positions = [];
  for (let now = began; now < bench.time; now += 0.001) {
    while (arrivals[0]?.at <= now) spline.accept(arrivals.shift().bytes, now);
    positions.push(spline.at(now).position);
  }
  t.ok(peak(differences(positions, 0.001)) > 0.7, "it moved");
  return peak(differences(differences(positions, 0.001), 0.001));
}

t.test("a trajectory that arrives late causes no jolt", async (t) => {
  const unbuffered = await peakAcceleration(t, { bufferSeconds: 0 }, 100);
  t.ok(unbuffered > 3 * ACCELERATION, `without the buffer: ${unbuffered.toFixed(1)} rad/s²`);
  for (const [arm, hertz] of [
    [{}, 100],
    [{}, 1000],
    [{ rateHz: 25 }, 500],
  ]) {
    const buffered = await peakAcceleration(t, arm, hertz);
    t.ok(buffered <= ACCELERATION, `samples at ${hertz} Hz, ${JSON.stringify(arm)}: ${buffered.toFixed(2)} rad/s²`);
  }
});

t.test("nor does a creeping estimate of the robot's clock", async (t) => {
  for (const creep of [1e-3, -1e-3]) {
    const reached = await peakAcceleration(t, {}, 100, creep);
    t.ok(reached <= ACCELERATION, `${creep} s each second: ${reached.toFixed(2)} rad/s²`);
  }
});

t.test("stamps that are held follow the robot's clock at rest, and never fall far behind it", async (t) => {
  let ahead = 1.7e9;
  const stamps = new SteadyStamps({ knowsRobotTime: true, toStamp: (time, since = 0) => ahead - since + time }, 0.25);
  t.same(stamps.of(10.5, true), [1.7e9 + 10, 0.5]);
  ahead += 0.125;
  t.same(stamps.of(11.5, true), [1.7e9 + 11, 0.5]);
  ahead -= 100;
  t.same(stamps.of(12.5, true), [1.7e9 - 88, 0.875]);
  t.same(stamps.of(13.5, false), [1.7e9 - 87, 0.625]);
});

t.test("each output has its own rate, and the end of a stop is never skipped", async (t) => {
  for (const [output, arm, rate] of [
    ["position", {}, 500],
    ["pose", {}, 500],
    ["crisp", {}, 200],
    ["servoTwist", {}, 100],
    ["pose", { rateHz: 20 }, 20],
  ]) {
    const bench = await new OutputBench(t, output, { arm, hertz: 500 }).obey().start();
    await bench.turn(0.3);
    bench.run(1);
    t.ok(Math.abs(bench.sent.length - rate) <= 2, `${output}: ${bench.sent.length} in a second`);
    bench.reflex.raise("interrupted", "a test");
    bench.run(0.3);
    if (output === "pose") t.same([...readPose(bench.sent.at(-1)).position], bench.reflex.body().tool.position);
    if (output === "servoTwist") t.equal(norm(readTwist(bench.sent.at(-1)).linear), 0);
  }
});

t.test("a stop brakes a motion that somebody else gave the controller", async (t) => {
  const bench = await new OutputBench(t, "trajectory").start();
  bench.drive = () => {
    bench.joints = bench.joints.with(0, bench.joints[0] + 0.8 / bench.hertz);
  };
  bench.run(0.3);
  t.same(bench.sent, []);
  bench.reflex.raise("interrupted", "a test");
  bench.step();
  const spline = new Spline(bench.joints[0], 0.8);
  spline.accept(bench.sent[0], bench.time);
  const speeds = Array.from({ length: 50 }, (_, step) => spline.at(bench.time + step / 100).velocity);
  t.ok(Math.min(...speeds) > -1e-6, "it does not turn back");
  t.ok(peak(differences(speeds, 0.01)) <= ACCELERATION);
  t.equal(speeds.at(-1), 0);
  bench.run(0.5);
  t.equal(bench.sent.length, 1, "and a rival's stream is not fought");
});

/** Where a stop from idle sends the first joint, less where that is, after `move` has moved it for a while. */
async function brakingWay(t, move, config) {
  const bench = await new OutputBench(t, "trajectory", { config }).start();
  bench.reflex.renewLease = () => {};
  bench.run(1);
  move(bench);
  bench.reflex.raise("interrupted", "a test");
  bench.step();
  const { positions } = pointsOf(bench.sent.at(-1)).at(-1);
  return { radians: positions[0] - bench.joints[0], tool: bench.reflex.toolAt([...positions]).position };
}

const turning = (radPerS) => (bench) => {
  bench.drive = () => {
    bench.joints = bench.joints.with(0, bench.joints[0] + radPerS / bench.hertz);
  };
  bench.run(0.2);
};

t.test("a stop from idle sends the arm nowhere that the guard would not", async (t) => {
  const free = await brakingWay(t, turning(0.8));
  const wall = free.tool[1] + 0.02;
  const walled = await brakingWay(t, turning(0.8), {
    "workspace.maxMetres": [0.9, wall, 1.2],
    "robot.handRadiusMetres": 0.05,
  });
  t.ok(walled.radians > 0 && walled.tool[1] <= wall - 0.05, "the hand stays inside the workspace");
  const slow = await brakingWay(t, turning(0.8), { "limits.speedScale": 0.1 });
  t.ok(slow.radians > 0 && slow.radians < free.radians / 5, "and within the speed limits, should it be still");

  for (const radians of [0.05, 1]) {
    const stepped = await brakingWay(t, (bench) => {
      bench.joints = bench.joints.with(0, bench.joints[0] + radians);
      while (bench.reflex.body().joints[0] !== bench.joints[0]) bench.step();
    });
    t.equal(stepped.radians, 0, `a step of ${radians} rad in the samples is no speed`);
  }
});

t.test("neither an idle stop nor the next motion pulls back an arm that was nudged", async (t) => {
  const nudged = async () => {
    const bench = await new OutputBench(t, "position").start();
    await bench.turn(0);
    bench.run(0.1);
    bench.reflex.renewLease = () => {};
    bench.run(1);
    bench.joints = START.with(1, START[1] + 0.015);
    bench.run(0.3);
    delete bench.reflex.renewLease;
    bench.sent.length = 0;
    return bench;
  };
  const stopped = await nudged();
  stopped.reflex.raise("interrupted", "a test");
  stopped.run(0.2);
  t.same(stopped.sent, []);

  const resumed = await nudged();
  await resumed.turn(0.1);
  resumed.run(0.3);
  const back = peak(resumed.sent.map((bytes) => readValues(bytes).data[1] - resumed.joints[1]));
  t.ok(resumed.sent.length > 0 && back < 1e-9, `${back} rad back`);
});

t.test("an idle stop does not make a soft arm sag further", async (t) => {
  const fresh = await new OutputBench(t, "position").start();
  fresh.run(0.2);
  fresh.reflex.raise("interrupted", "a test");
  fresh.run(0.2);
  t.same(fresh.sent, []);

  const bench = await new OutputBench(t, "position").start();
  await bench.turn(0);
  bench.run(0.1);
  bench.reflex.renewLease = () => {};
  bench.joints = START.with(1, START[1] + 0.015);
  bench.run(1);
  bench.sent.length = 0;
  bench.reflex.raise("interrupted", "a test");
  bench.run(0.2);
  t.same(
    bench.sent.map((bytes) => [...readValues(bytes).data]),
    [START],
  );
});

t.test("a UR's protective stop leaves its controller where the arm is, even after a hand has moved it", async (t) => {
  const bench = new OutputBench(t, "trajectory", { config: { "ros.safety.driver": "ur" } }).obey();
  const say = (name, value) =>
    bench.node.deliver(`/io_and_status_controller/${name}`, Buffer.from([0, 1, 0, 0, value]));
  for (const [name, type] of [
    ["safety_mode", "ur_dashboard_msgs/msg/SafetyMode"],
    ["robot_program_running", "std_msgs/msg/Bool"],
  ]) {
    bench.node.publishers.set(`/io_and_status_controller/${name}`, [
      { node: "/driver", type, reliable: true, latched: true },
    ]);
  }
  bench.step();
  for (const name of ["safety_mode", "robot_program_running"]) say(name, 1);
  await (await bench.start()).turn(0.8);
  bench.run(0.8);
  bench.drive = () => {};
  const endsAtArm = () =>
    pointsOf(bench.sent.at(-1)).every(
      ({ positions }) => peak(positions.map((q, joint) => q - bench.joints[joint])) <= 0.001,
    );
  say("safety_mode", 3);
  bench.run(1.5);
  t.equal(bench.reflex.stop()?.code, "robotStopped");
  t.ok(endsAtArm());
  for (let step = 0; step < 30; step++) {
    bench.joints = bench.joints.with(2, bench.joints[2] + 0.01);
    bench.step();
  }
  bench.run(1);
  t.ok(endsAtArm());
  const count = bench.sent.length;
  bench.run(1);
  t.equal(bench.sent.length, count);
});

t.test("a position does not step after Pawl was briefly held up", async (t) => {
  const bench = await new OutputBench(t, "position", { hertz: 500 }).obey().start();
  await bench.turn(0.45);
  bench.run(0.5);
  const [before] = bench.reflex.command.positions;
  bench.step(0.15);
  t.ok(bench.reflex.command.positions[0] - before > 0.015, "the reflex went on along its tail");
  bench.run(0.5);
  const firsts = bench.sent.map((bytes) => readValues(bytes).data[0]);
  t.ok(peak(differences(firsts, 1)) < 0.0065);
  t.same([firsts.at(-1), bench.reflex.stop()], [bench.reflex.command.positions[0], undefined]);
});

t.test("twists are in Servo's units, and do not wind it up against a blocked arm", async (t) => {
  const speeds = [];
  const unitless = servo({ command_in_type: "unitless", "scale.linear": 0.4, "scale.rotational": 0.8 });
  for (const parameters of [servo(), unitless]) {
    const bench = await new OutputBench(t, "servoTwist", { parameters }).obey().start();
    await bench.turn(0.2);
    bench.run(1);
    speeds.push(readTwist(bench.sent.at(-1)).angular[2]);
  }
  t.ok(Math.abs(speeds[0] - 0.2) < 0.01 && Math.abs(speeds[1] - speeds[0] / 0.8) < 1e-3);

  const blocked = await new OutputBench(t, "servoTwist").start();
  await blocked.turn(0.4);
  blocked.run(3);
  t.match(blocked.reflex.stop(), { code: "notFollowing", message: /\/controller\/commands/ });
  const metres = blocked.sent.reduce((sum, bytes) => sum + norm(readTwist(bytes).linear) / blocked.hertz, 0);
  t.ok(metres < 0.04 + 0.012, `${metres} m in all`);
});

t.test("a halt that Servo only repeats from before is no fault", async (t) => {
  const bench = await new OutputBench(t, "servoTwist").obey().start();
  const report = (code, seconds) => {
    for (let count = 0; count < seconds * bench.hertz; count++) {
      bench.node.deliver("/controller/status", Buffer.from([0, 1, 0, 0, code]));
      bench.step();
    }
  };
  report(2, 1);
  await bench.turn(0.2);
  report(2, 0.05);
  report(0, 0.3);
  t.equal(bench.reflex.stop(), undefined);
  report(6, 0.2);
  t.match(bench.reflex.stop(), { code: "controllerFault", message: /\/controller halted at a joint's bound/ });
});

t.test("a trajectory takes the gripper's joint to its goal steadily, and keeps it there through a stop", async (t) => {
  const config = { "ros.gripper.driver": "armJoint", "gripper.travelSeconds": 1 };
  const bench = new OutputBench(t, "trajectory", { config, parameters: { joints: ["finger", ...JOINTS] } });
  bench.finger = 0.1;
  await bench.start();
  const [spline, fingers] = [new Spline(bench.finger), []];
  const { drive } = bench.obey();
  bench.drive = () => {
    drive();
    for (const bytes of bench.sent.splice(0)) spline.accept(bytes, bench.time - 0.009, JOINTS.length);
    bench.finger = spline.at(bench.time).position;
    fingers.push(bench.finger);
  };
  await bench.turn(0.2, { openingMetres: 0 });
  bench.run(0.7);
  t.ok(bench.finger > 0.2 && bench.finger < 0.6, "it is on its way");
  bench.reflex.raise("interrupted", "a test");
  bench.run(1.5);
  t.same(
    [fingers[0], Math.max(...fingers), fingers.at(-1)].map((value) => value.toFixed(3)),
    ["0.100", "0.800", "0.800"],
  );
  t.ok(peak(differences(fingers, 0.01)) < 1.6 * 0.8);
});
