import { existsSync, readFileSync } from "node:fs";
import t from "tap";
import { formatEffect } from "#pawl/core/effects.js";
import { planTask } from "#pawl/task/plan.js";

const effects = (task) =>
  planTask(task)
    .map(({ effect }) => formatEffect(effect))
    .join(" ");

t.test("the forms that are understood", async (t) => {
  for (const [task, expected] of Object.entries({
    "put the red cube in the bin": "held(red cube) in(red cube, bin)",
    "  Please put a Red Cube\r\n into the bin.": "held(Red Cube) in(Red Cube, bin)",
    "stack red cube on top of blue cube": "held(red cube) on(red cube, blue cube)",
    "pick up the can": "held(can)",
    "pick the can up, then place it onto the tray": "held(can) on(can, tray)",
    "pick up the Can and put the can in the bin": "held(Can) in(Can, bin)",
    "put the yellow and white mug on the plate": "held(yellow and white mug) on(yellow and white mug, plate)",
    "put both the cup and the fork in the sink": "held(cup) in(cup, sink) held(fork) in(fork, sink)",
    "put the cup in the sink and the fork on the mat": "held(cup) in(cup, sink) held(fork) on(fork, mat)",
    "put the cup on the mat and then put the lid on it": "held(cup) on(cup, mat) held(lid) on(lid, cup)",
    "Put the cup on the mat. Then pick up the lid.": "held(cup) on(cup, mat) held(lid)",
  })) {
    t.equal(effects(task), expected, task);
  }
  t.same(
    planTask("put the red cube in the bin").map(({ text }) => text),
    ["pick up the red cube", "place the red cube in the bin"],
  );
});

t.test("what is unclear is refused, not guessed", async (t) => {
  for (const [task, message] of [
    ["", /Cannot plan/],
    ["fold the towel", /Cannot plan "fold the towel"/],
    ["put the cup", /not said where/],
    ["put it in the bin", /before anything is named/],
    ["put the cup on the stove in the bin", /two destinations/],
    ["put the cup in the drawer and close it", /Cannot tell what/],
    ["put the cup in the drawer and turn off the stove", /Cannot tell what/],
    ["put the cup in the drawer then wave", /Cannot plan "wave"/],
    ["pick up the cup and pick up the fork", /still holds the cup/],
    ["put both cups in the bin", /does not name each thing/],
    ["put the cup in the cup", /itself/],
    ["x".repeat(2001), /2001 characters/],
    [Array(33).fill("put the cup in the bin").join(" and "), /66 subgoals/],
  ]) {
    t.throws(() => planTask(task), { name: "Refusal", message }, task.slice(0, 60));
  }
});

const libero = new URL("../../../shared/reference/libero-tasks.json", import.meta.url);
t.test(
  "a LIBERO instruction is refused or has a placement for each goal",
  { skip: !existsSync(libero) && "../shared is absent" },
  async (t) => {
    let planned = 0;
    for (const { language, goal } of JSON.parse(readFileSync(libero, "utf8"))) {
      let subgoals;
      try {
        subgoals = planTask(language);
      } catch (error) {
        t.equal(error.code, "unclearTask", language);
        continue;
      }
      planned += 1;
      t.equal(subgoals.filter(({ effect }) => effect.kind !== "held").length, goal.length, language);
    }
    t.ok(planned >= 30, `${planned} planned`);
  },
);
