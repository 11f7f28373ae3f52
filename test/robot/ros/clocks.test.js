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
  t.ok(Math.abs(clock.toStamp(12.5) - (EPOCH + 2.5)) < 1e-6);
  t.equal(ageOf(0, 13), 0, "no stamp means its arrival");
});

t.test("drift and a system clock that is set do not", async (t) => {
  const { ageOf } = wallClock();
  const ages = Array.from({ length: 3600 }, (_, second) => ageOf(EPOCH + second * 0.9998, 10 + second));
  t.ok(Math.max(...ages) < 1e-5);
  t.ok(Math.abs(ageOf(EPOCH, 3611)) < 1e-6, "set back");
  t.ok(Math.abs(ageOf(EPOCH + 500, 3612)) < 1e-6, "set forward");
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
