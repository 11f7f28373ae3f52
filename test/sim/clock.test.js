import { setTimeout as wallSleep } from "node:timers/promises";
import t from "tap";
import { sleep, withDeadline } from "#pawl/core/clock.js";
import { SteppedClock } from "#pawl/sim/clock.js";

async function withClock(body, { seed = 1, hangSeconds = 30, speed } = {}) {
  const latencySeconds = { policy: [0.06, 0.12], pixels: [0.002, 0.006], chat: [0.01, 0.01] };
  const clock = new SteppedClock({ seed, stepSeconds: 0.002, latencySeconds, hangSeconds, speed });
  const running = clock.run(() => {});
  try {
    return await body(clock);
  } finally {
    clock.halt();
    await running;
  }
}

t.test("timers fire in order, and a cancelled one never does", (t) =>
  withClock(async (clock) => {
    const fired = [];
    const note = (name) => () => fired.push([name, Number(clock.now().toFixed(6))]);
    clock.after(0.3, note("last"));
    clock.after(0.1, note("first"));
    clock.after(0.1, note("second"));
    clock.after(0.2, note("cancelled"))();
    await sleep(clock, 1);
    t.same(fired, [
      ["first", 0.1],
      ["second", 0.1],
      ["last", 0.3],
    ]);
  }),
);

t.test("a long chain of awaits runs before time moves", (t) =>
  withClock(async (clock) => {
    for (let round = 0; round < 30; round++) {
      await sleep(clock, 0.002);
      const before = clock.now();
      for (let i = 0; i < 500; i++) await Promise.resolve();
      t.equal(clock.now(), before);
    }
  }),
);

t.test("jobs arrive after a seeded latency, however long they really take", async (t) => {
  const arrivals = (wallMs, seed) =>
    withClock(
      async (clock) => {
        const seen = [];
        const job = async (kind, index) => {
          seen.push([await clock.job(kind, wallSleep(wallMs[index], index)), kind, clock.now()]);
        };
        for (let round = 0; round < 2; round++) await Promise.all(["policy", "pixels", "pixels"].map(job));
        return seen;
      },
      { seed },
    );
  const quick = await arrivals([0, 20, 0], 1);
  t.same(await arrivals([40, 0, 25], 1), quick);
  t.notSame(await arrivals([0, 20, 0], 2), quick);
  t.ok(quick[2][2] >= 0.06 && quick[2][2] <= 0.122);
});

t.test("a failed job rejects after its latency", (t) =>
  withClock(async (clock) => {
    await t.rejects(clock.job("policy", Promise.reject(new Error("refused"))), /refused/);
    t.ok(clock.now() >= 0.06);
  }),
);

t.test("a hung job lets time go on to the caller's deadline", (t) =>
  withClock(
    async (clock) => {
      const hung = clock.job("policy", new Promise(() => {}));
      await t.rejects(
        withDeadline(clock, 2, hung, () => new Error("late")),
        /late/,
      );
      t.equal(clock.now(), 2);
    },
    { hangSeconds: 0.05 },
  ),
);

t.test("a policy that is slow to warm up has its whole deadline, by the wall", (t) =>
  withClock(
    async (clock) => {
      const slow = clock.job("policy", wallSleep(300, "warm"));
      t.equal(await withDeadline(clock, 60, slow, () => new Error("late")), "warm");
    },
    { hangSeconds: 0.05 },
  ),
);

t.test("pixel work that a busy computer makes late still reaches a caller with no deadline", (t) =>
  withClock(
    async (clock) => {
      const slow = clock.job("pixels", wallSleep(150, "mask"));
      t.equal(await Promise.race([slow, wallSleep(5000, "never", { ref: false })]), "mask");
    },
    { hangSeconds: 0.05 },
  ),
);

t.test("a paced clock runs on while a model thinks", (t) =>
  withClock(
    async (clock) => {
      const thinking = new Promise((resolve) => clock.after(0.1, () => resolve("plan")));
      t.equal(await clock.job("chat", thinking), "plan");
    },
    { speed: 1 },
  ),
);
