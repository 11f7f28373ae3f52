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
    ["put the cup in the drawer and wipe it", /Cannot tell what/],
    ["put the cup in the drawer and wipe the stove", /Cannot tell what/],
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

t.test("every skill, in the ways that people say it", async (t) => {
  const drawer = "open(drawer) held(cube) in(cube, drawer)";
  const lift = "held(cube) at(cube, where it was)";
  for (const [task, expected] of Object.entries({
    "Open the drawer, put the cube in it and close it": `${drawer} closed(drawer)`,
    "Pull the drawer open. Drop the cube inside. Finally, push it shut!": `${drawer} closed(drawer)`,
    "open the drawer, grab the cube, put it in and shut it again": `${drawer} closed(drawer)`,
    "open the drawer, put the cube in it and the pen in it": `${drawer} held(pen) in(pen, drawer)`,
    "open the drawer and put both the cube and the pen inside": `${drawer} held(pen) in(pen, drawer)`,
    "open the box, take the pen out, lay it on the mat and close the box":
      "open(box) held(pen) on(pen, mat) closed(box)",
    "Could you please switch the lamp off for me? Thanks.": "turned_off(lamp)",
    "I'd like you to turn off both the stove and the fan, thank you": "turned_off(stove) turned_off(fan)",
    "put the pot on the stove and turn it on": "held(pot) on(pot, stove) turned_on(stove)",
    "put the lamp on the desk and switch it on": "held(lamp) on(lamp, desk) turned_on(lamp)",
    "turn on the tap and then turn it off": "turned_on(tap) turned_off(tap)",
    "push the block to the mark": "at(block, mark)",
    "slide the block onto the mat, then pick it up": "at(block, mat) held(block)",
    "push the block next to the bin": "at(block, next to the bin)",
    "push the block to zone 2": "at(block, zone 2)",
    "set the cup down in front of the plate": "held(cup) at(cup, front of the plate)",
    "put the fork between the cup and the plate": "held(fork) at(fork, between the cup and the plate)",
    "put the cup on the mat and the fork to the left of it":
      "held(cup) on(cup, mat) held(fork) at(fork, left of the cup)",
    "put the spirit level on the left of the mat": "held(spirit level) on(spirit level, left of the mat)",
    "move the cup to the tray": "held(cup) at(cup, tray)",
    "put the cup back in the sink": "held(cup) in(cup, sink)",
    "take the jelly off the shelf and put it in the bin on the left": "held(jelly) in(jelly, bin on the left)",
    "put the salt and pepper shaker in bin A": "held(salt and pepper shaker) in(salt and pepper shaker, bin A)",
    "put the 3 mm bolt in the open box": "held(3 mm bolt) in(3 mm bolt, open box)",
    "pick up the cup with the red handle": "held(cup with the red handle)",
    "put the würfel in the 箱": "held(würfel) in(würfel, 箱)",
    "Pick up the cube and put it back, three times": `${lift} ${lift} ${lift}`,
    "Lift the cube, then put it back where it was. Do that 2 times.": `${lift} ${lift}`,
    "turn on the lamp, then pick up the cube and put it back twice": `turned_on(lamp) ${lift} ${lift}`,
    "pick up the cube and put it back twice, then put it in the bin": `${lift} ${lift} held(cube) in(cube, bin)`,
    "open and close the lid twice": "open(lid) closed(lid) open(lid) closed(lid)",
    "turn the fan on and off once": "turned_on(fan) turned_off(fan)",
  })) {
    t.equal(effects(task), expected, task);
  }
  t.same(
    planTask(
      "shut the lid, switch on the fan, slide the box to the mark, take the cup from the shelf, return it, " +
        "put it to the right of the box and put the pen behind the box",
    ).map(({ text }) => text),
    [
      "close the lid",
      "turn on the fan",
      "push the box to the mark",
      "pick up the cup from the shelf",
      "put the cup back",
      "pick up the cup",
      "place the cup to the right of the box",
      "pick up the pen",
      "place the pen behind the box",
    ],
  );
});

t.test("no word that changes the meaning is swallowed into a name", async (t) => {
  const tails =
    "slowly|very gently|if it is dirty|unless I say so|when the light is green|but not the fork|or the bin|" +
    "without spilling|and wave|and wave goodbye|and don't drop it|after lunch|tomorrow|in five minutes|at noon|" +
    "with care|with your left hand|upside down|to dry|for ten seconds|as fast as possible|halfway|10 cm|a little|" +
    "wash the plate|(carefully)|- no, wait|every hour|several times|first|right now|instead|using the tongs|" +
    "half way|partway|for 5 s|and press";
  for (const head of ["put the cup in the sink", "pick up the cup", "open the drawer", "push the cup to the mat"]) {
    const planned = tails.split("|").filter((tail) => {
      try {
        return planTask(`${head} ${tail}`);
      } catch (error) {
        return error.code !== "unclearTask";
      }
    });
    t.same(planned, [], head);
  }
  for (const task of [
    "don't put the cup in the sink",
    "Never open the drawer",
    "open the drawer and do not close it",
    "tidy up",
    "take a picture",
    "set the table",
    "is the cup in the sink?",
    "open the drawer?",
    "could you not open the drawer?",
    "if the drawer is open, close it",
    "put all the cubes in the bin",
    "pick up everything",
    "put two cubes in the bin",
    "put one of the cubes in the bin",
    "put the cup and fork in the sink",
    "put the cup gently in the sink",
    "put that in the bin",
    "put the cup away",
    "put the cup inside",
    "put the cup back",
    "put the cup in the bin and put it back",
    "pick up the cup and put it down",
    "pick up the cup and the fork",
    "pick up the cup and open the drawer",
    "pick up the cup by the handle",
    "push the cup",
    "push the cup off the table",
    "turn the stove on low",
    "put the jar on the shelf and open it",
    "open the drawer, put the cup in the bin and close it",
    "turn on the stove, put the pan on it and put the lid on it",
    "put the cup to the left of the plate and the fork to the right of it",
    "open the drawer twice",
    "put the cup in the bin three times",
    "pick up the cup twice",
    "do that twice",
    "open and close the lid 0 times",
    "open and close the lid, then open and close the door, twice",
  ]) {
    t.throws(() => planTask(task), { code: "unclearTask" }, task);
  }
  t.throws(() => planTask("open and close the lid 99999999999 times"), { code: "taskTooLong" });
});

t.test("a name that the cell knows is taken whatever its words", async (t) => {
  const [, { effect }] = planTask("put the nuts and bolts in the no go zone", {
    names: ["nuts_and_bolts", "No Go Zone"],
  });
  t.same(effect, { kind: "in", subject: "nuts and bolts", target: "no go zone" });
  t.has(planTask("pick up the plug and switch box", { names: ["Plug_and_switch_box"] }), [
    { effect: { subject: "plug and switch box" } },
  ]);
});

t.test("a template cannot put back what the hand does not hold", async (t) => {
  const templates = {
    stow: { text: "stow the {object}", effect: { kind: "at", subject: "{object}", target: "where it was" } },
  };
  t.equal(planTask("pick up the pen and stow it", { templates }).length, 2);
  t.throws(() => planTask("stow the pen", { templates }), /not said where/);
});

t.test("a name may have a set phrase, or say which one is meant", async (t) => {
  const names =
    "nuts and bolts|cup and saucer|mac & cheese|all purpose flour|1:10 model|box for recycling|first well|" +
    "top left|plate with the red rim|cube that is red|bin to the left";
  for (const name of names.split("|")) {
    t.equal(effects(`pick up the ${name}`), `held(${name})`);
    t.equal(effects(`put the pin in the ${name}`), `held(pin) in(pin, ${name})`);
  }
});
