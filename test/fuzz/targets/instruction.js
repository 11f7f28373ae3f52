// An instruction, through the grammar to its subgoals.
import assert from "node:assert/strict";
import { EFFECT_KINDS, isPlacement } from "#pawl/core/effects.js";
import { Refusal } from "#pawl/core/errors.js";
import { MAX_SUBGOALS } from "#pawl/core/reflex.js";
import { printable } from "#pawl/core/words.js";
import { MAX_TASK_LENGTH, planTask } from "#pawl/task/plan.js";
import { forbiddenBy } from "#pawl/task/planning/check.js";
import { answerOf } from "../answers.js";
import { damagedText } from "../mutators.js";

const SAMPLES = [
  "Please put the red cube in the bin.",
  "pick up the can from the shelf and place it next to the plate",
  "put both the cup and the fork on the tray, then close the drawer",
  "open the top drawer, put the bowl inside and shut it",
  "could you pick the mug up and put it back 3 times?",
  "push the plate to the front of the stove and turn it on",
  "take the salt and pepper out of the box and set it between the cup and the fork",
  "open and close the door twice",
  `open and close ${Array.from({ length: 20 }, (_, number) => `the door ${number}`).join(", ")} twice`,
  "switch the lamp off and on, and do that two times, thanks",
  "wipe the table with the plug and switch, but don't move the cup to the left of the bowl",
];
const PARTS = [...new Set(SAMPLES.join(" ").split(" ")), "0", "64", "1e9", "9".repeat(400)].map((word) => `${word} `);
const WIPE = {
  text: "wipe the {object} with the {target}",
  effect: { kind: "until", subject: "Is the {object} dry?" },
};
const VOCABULARIES = [{}, { names: ["plug_and_switch", "a (b) and c*", "__proto__"], templates: { wipe: WIPE } }];

export function draw(dice) {
  const joined = dice.oneIn(3) ? `${dice.pick(SAMPLES)} and ${dice.pick(SAMPLES)}` : dice.pick(SAMPLES);
  const most = MAX_TASK_LENGTH + dice.below(2);
  return { text: damagedText(dice, joined, PARTS, most), vocabulary: dice.pick(VOCABULARIES) };
}

export async function check({ text, vocabulary }) {
  forbiddenBy(text, vocabulary);
  const subgoals = await answerOf(Refusal, () => planTask(text, vocabulary));
  if (subgoals === undefined) return false;
  assert.ok(subgoals.length >= 1 && subgoals.length <= MAX_SUBGOALS, "a plan fits the gate");
  for (const [index, { text: prompt, effect }] of subgoals.entries()) {
    const { kind, subject, target } = effect;
    assert.ok(EFFECT_KINDS.includes(kind));
    assert.equal(target !== undefined, ["in", "on", "at"].includes(kind));
    for (const name of [subject, target ?? "none"]) assert.match(name, /[\p{L}\p{N}\p{S}]/u, "a thing has a name");
    assert.ok(!["in", "on"].includes(kind) || isPlacement(subgoals, index), "a placement follows its grasp");
    assert.equal(prompt, printable(prompt), "a prompt is plain text");
  }
  return true;
}
