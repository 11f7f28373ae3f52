import t from "tap";
import { SimClock } from "#pawl/robot/ros/sim-clock.js";
import { WallClock } from "#pawl/robot/ros/wall-clock.js";

const EPOCH = 1.8e9;

function wallClock() {
  let now = 10;
  const clock = new WallClock(() => now);
  /** Gives the age of a sample that arrives at `arrival`. */
  const ageOf = (stamp, arrival) => {
    now = arrival;
    clock.observe(stamp);
    return arrival - clock.fromStamp(stamp);
  };
  return { clock, ageOf };
}

t.test("a backlog and a frozen stamp show as age", async (t) => {
  const { clock, ageOf } = wallClock();
  t.ok(Math.abs(ageOf(EPOCH, 10)) < 1e-6);
  t.ok(Math.abs(ageOf(EPOCH + 0.01, 10.31) - 0.3) < 1e-3);
  t.ok(ageOf(EPOCH + 0.01, 12) > 1.9);
  t.ok(Math.abs(ageOf(EPOCH + 2.5, 12.5)) < 1e-6);
  t.ok(Math.abs(clock.toStamp(12.5) - (EPOCH + 2.5)) < 2e-3, "outgoing stamps trail by the drift allowed");
  t.equal(ageOf(0, 13), 0, "no stamp means its arrival");
});

t.test("drift does not", async (t) => {
  const { ageOf } = wallClock();
  const ages = Array.from({ length: 3600 }, (_, second) => ageOf(EPOCH + second * 0.9998, 10 + second));
  t.ok(Math.max(...ages) < 1e-5);
});

/** Three seconds at 500 Hz, each stamp off by `errorAt` its index. */
function stream(errorAt) {
  const { clock, ageOf } = wallClock();
  return Array.from({ length: 1500 }, (_, index) => {
    const [arrival, stamp] = [10 + index / 500, EPOCH + index / 500 + errorAt(index)];
    return { age: ageOf(stamp, arrival), known: clock.knowsRobotTime, miss: Math.abs(clock.toStamp(arrival) - stamp) };
  });
}
const sound = ({ age, known, miss }) => known && Math.abs(age) < 1e-3 && miss < 1e-3;

t.test("the offset recovers from stray stamps and from a clock that is set", async (t) => {
  for (const error of [0.4, 500, -0.4, -500]) {
    const stray = stream((index) => (index === 100 ? error : 0));
    t.ok(stray.toSpliced(100, 1).every(sound), `one stamp off by ${error} s`);
    const burst = stream((index) => (index >= 100 && index < 110 ? error : 0));
    t.ok(burst.slice(400).every(sound), "ten of them");
    const set = stream((index) => (index >= 100 ? error : 0));
    t.ok(set.slice(400).every(sound), "a step");
    t.ok(
      set.slice(101).every(({ known, miss }) => !known || miss < 1e-3),
      "no command is stamped by the old clock",
    );
  }
});

t.test("a lasting backlog and a slower publisher stay old", async (t) => {
  t.ok(stream((index) => -Math.min(index / 1000, 0.3)).at(-1).age > 0.29);
  const mixed = stream((index) => (index % 2 ? -0.3 : 0));
  t.ok(mixed.at(-1).age > 0.29 && sound(mixed.at(-2)) && mixed.every(({ known }) => known));
});

t.test("delivery jitter does not reach outgoing stamps", async (t) => {
  const { clock, ageOf } = wallClock();
  t.notOk(clock.knowsRobotTime);
  let seed = 1;
  const offsets = Array.from({ length: 10_000 }, (_, index) => {
    seed = (seed * 16807) % 2147483647;
    ageOf(EPOCH + index / 1000, 10 + index / 1000 + (0.0005 * seed) / 2147483647);
    return clock.toStamp(0, EPOCH);
  }).slice(1000);
  const bends = offsets.slice(2).map((offset, index) => Math.abs(offset - 2 * offsets[index + 1] + offsets[index]));
  t.ok((2 * Math.max(...bends)) / 1e-6 < 0.5, "under 0.5 rad/s² for a joint at 2 rad/s and 1 kHz");
});

function simClock() {
  const world = { wall: 0, troubles: [], fired: [] };
  const clock = new SimClock(
    5,
    (detail) => world.troubles.push(detail),
    () => world.wall,
  );
  clock.set(100);
  return { world, clock, after: (seconds, name) => clock.after(seconds, () => world.fired.push(name)) };
}

t.test("simulated timers fire in order, by /clock alone", async (t) => {
  const { world, clock, after } = simClock();
  after(2, "late");
  const cancel = after(1.5, "cancelled by another timer");
  clock.after(1.2, cancel);
  after(1, "early");
  world.wall = 4;
  clock.watch();
  t.same(world.fired, []);
  clock.set(103);
  t.same(world.fired, ["early", "late"]);
  clock.observe(103.01);
  clock.set(103.005);
  t.equal(clock.now(), 103.01, "a joint sample may overtake /clock");
  clock.observe(EPOCH);
  t.equal(clock.now(), 103.01, "a wall-clock stamp may not");
  t.same(world.troubles, []);
});

t.test("a dead simulator is named once, and deadlines still pass", async (t) => {
  const { world, clock, after } = simClock();
  after(1, "deadline");
  for (world.wall = 0; world.wall < 8; world.wall++) {
    clock.set(100);
    clock.watch();
  }
  t.match(world.troubles, [/stood still for 5 s/]);
  t.equal(world.troubles.length, 1);
  t.same(world.fired, ["deadline"]);
  clock.set(100.5);
  t.equal(clock.fromStamp(100.5), clock.now(), "stamps are fresh again once it resumes");
});

t.test("a reset simulator is named, and time still runs forwards", async (t) => {
  const { world, clock } = simClock();
  clock.set(1);
  clock.set(2);
  t.match(world.troubles, [/went back from 100.000 s to 1.000 s/]);
  t.same([clock.now(), clock.toStamp(clock.now())], [101, 2]);
});
