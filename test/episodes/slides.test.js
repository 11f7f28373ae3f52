import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { CLEAN, episode } from "../support/episode.js";
import { LONG } from "../support/long.js";
import { recorded, scratch } from "../support/recorded.js";

t.test("a drawer whose handle slips is pulled again, and the run replays", LONG, async (t) => {
  const settings = { "embedded.scene": "drawer", "embedded.disturb": "handle-slip", "embedded.seed": 12 };
  const run = await recorded(scratch(t), settings, { instruction: "open the drawer" });
  t.has(run, { outcome: "achieved" });
  t.same(
    run.subgoals[0].verdicts.filter((verdict) => verdict !== "unknown"),
    ["failed", "achieved"],
  );
  t.has(await replayRecording(run.file), { identical: true });
  const stricter = await replayRecording(run.file, { overrides: [["places.drawer.travelMetres", [0, -0.2, 0]]] });
  t.has(stricter, { identical: false }, "with a longer travel, it was not open");
});

t.test("the cube goes into the drawer, and is not missed once that is closed", async (t) => {
  const run = await episode({ "embedded.scene": "drawer", "embedded.depth": false });
  t.has(run, { outcome: "achieved", pointer: 4, truth: { ...CLEAN, success: true, falseHolds: 0 } });
});

t.test("a push that falls short is not counted", async (t) => {
  const run = await episode({ "embedded.scene": "push", "embedded.disturb": "short-push" });
  t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true, falseHolds: 0 } });
  t.same(run.verdicts, [["failed", "achieved"]]);
});

t.test("three lifts are three true lifts when a grasp misses", async (t) => {
  const instruction = "Pick up the cube and put it back, three times";
  const run = await episode({ "embedded.disturb": "miss" }, { instruction });
  t.has(run, { outcome: "achieved", pointer: 6, truth: { ...CLEAN, success: true, disturbed: true, lifts: 3 } });
  t.same(run.verdicts[0], ["failed", "achieved"]);
});
