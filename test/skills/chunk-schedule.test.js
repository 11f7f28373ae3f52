import t from "tap";
import { ChunkSchedule } from "#pawl/skills/chunk-schedule.js";

const actions = (count) => ({ rows: Array(count).fill({ values: [] }), stepSeconds: 0.125 });

t.test("only rows that really ran are skipped", async (t) => {
  const schedule = new ChunkSchedule(4);
  t.equal(schedule.place(actions(8), 0, 0.25), 0.25, "from rest, none");
  t.equal(schedule.place(actions(8), 0.5, 0.75), 0.5, "while moving, the whole latency");
  t.equal(schedule.place(actions(8), 1.25, 2), 1.75, "after the rows ran out, only until then");
  schedule.clear(2.25);
  t.equal(schedule.place(actions(8), 2.25, 2.5), 2.5, "after a hold, none");
});

t.test("the next chunk is asked for while this one runs", async (t) => {
  const schedule = new ChunkSchedule(4);
  schedule.place(actions(8), 0, 0.25);
  t.same(
    [0.4, 0.5].map((now) => schedule.due(now)),
    [false, true],
  );
});

t.test("a chunk of one row always runs", async (t) => {
  const schedule = new ChunkSchedule(1);
  schedule.place(actions(1), 0, 0.25);
  t.equal(schedule.place(actions(1), 0.25, 0.5), 0.5);
});

t.test("a quick server that deals out one row a call is asked at its rate, and no faster", async (t) => {
  const schedule = new ChunkSchedule(1);
  schedule.place({ rows: [{}], stepSeconds: 0.05 }, 1, 1.005);
  t.same([schedule.due(1.045), schedule.due(1.051)], [false, true]);
});
