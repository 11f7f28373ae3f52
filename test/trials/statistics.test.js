import t from "tap";
import { Random } from "#pawl/core/random.js";
import { differencesIn } from "#pawl/trials/differences.js";
import { Help } from "#pawl/trials/grades.js";
import { isInShard } from "#pawl/trials/shard.js";
import { chanceOf, differenceInterval, shareInterval } from "#pawl/trials/statistics.js";

t.test("intervals and tests give their textbook values", (t) => {
  t.same(shareInterval(81, 263), [0.2553, 0.3662]);
  t.same(shareInterval(0, 20), [0, 0.1611]);
  t.same(shareInterval(20, 20), [0.8389, 1]);
  t.same(differenceInterval({ both: 36, gained: 12, lost: 2, neither: 0 }), [0.0569, 0.3404]);
  t.equal(chanceOf({ gained: 9, lost: 1 }), Number((22 / 1024).toPrecision(3)));
  t.equal(chanceOf({ gained: 0, lost: 0 }), 1);
  t.end();
});

t.test("the paired interval holds the true difference about 95 times in 100", (t) => {
  const random = new Random(1, "pairs");
  let held = 0;
  for (let run = 0; run < 2000; run++) {
    const counts = { both: 0, gained: 0, lost: 0, neither: 0 };
    for (let pair = 0; pair < 40; pair++) {
      const draw = random.next();
      counts[draw < 0.5 ? "both" : draw < 0.7 ? "gained" : draw < 0.75 ? "lost" : "neither"] += 1;
    }
    const [low, high] = differenceInterval(counts);
    held += low <= 0.15 && high >= 0.15;
  }
  t.ok(held > 1860 && held < 1980, `${held} of 2000`);
  t.end();
});

t.test("rows are paired by seed, and only with a row that differs in one thing", (t) => {
  const row = (scene, gate, policy, grades) => ({
    names: { scene, gate, policy },
    trials: Object.entries(grades).map(([seed, grade]) => ({ seed: Number(seed), grade })),
  });
  const found = differencesIn([
    row("sort", "none", "a", { 1: "failed", 2: "unaided", 3: "unaided" }),
    row("sort", "evidence", "a", { 1: "assisted", 2: "error", 4: "unaided" }),
    row("sort", "evidence", "b", { 1: "unknown", 2: "failed" }),
    row("stack", "none", "a", { 1: "unaided" }),
  ]);
  t.equal(found.length, 2);
  t.match(found, [
    { axis: "gate", row: 1, against: 0, pairs: 2, gained: 1, lost: 1, difference: 0 },
    { axis: "policy", row: 2, against: 1, pairs: 2, gained: 0, lost: 1, difference: -0.5 },
  ]);
  t.end();
});

t.test("each episode is in exactly one shard, and the shards are of a size", (t) => {
  const episodes = Array.from({ length: 100 }, (_, i) => [Math.floor(i / 10), i % 10, 10]);
  for (const count of [1, 3, 10, 50]) {
    const dealt = Array.from({ length: count }, (_, i) =>
      episodes.filter((it) => isInShard({ index: i + 1, count }, ...it)),
    );
    t.same([dealt.flat().length, new Set(dealt.flat()).size], [100, 100]);
    t.ok(dealt.every(({ length }) => Math.abs(length - 100 / count) < 1));
    if (count <= 10)
      t.ok(
        dealt.every((own) => new Set(own.map(([row]) => row)).size === 10),
        "each has some of every row",
      );
  }
  t.end();
});

t.test("Pawl has helped if it retried, changed the prompt back, or gave the arm back after a look", (t) => {
  const helped = (prompts, ...events) => {
    const help = new Help(prompts);
    for (const event of events) help.hear(event);
    return help.given;
  };
  const rung = (name) => ({ type: "recovery", rung: name });
  const rollback = { type: "verdict", ruling: { change: "rolledBack" } };
  t.notOk(helped(true, { type: "subgoal" }, rung("lookAgain"), rung("policyRetries"), rung("betterLook")));
  t.notOk(helped(false, rollback));
  t.ok(helped(true, rollback));
  t.ok(helped(false, rung("retry")));
  t.ok(helped(false, rung("betterLook"), { type: "subgoal" }));
  t.end();
});
