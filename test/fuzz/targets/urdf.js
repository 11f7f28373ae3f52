// A URDF, from its text to a reflex that follows a chunk on it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Refusal } from "#pawl/core/errors.js";
import { norm } from "#pawl/core/geometry.js";
import { MAX_JOINTS, MIN_JOINTS, parseDescription } from "#pawl/robot/description/description.js";
import { MAX_URDF_BYTES } from "#pawl/robot/description/urdf.js";
import { Rig } from "../../robot/rig.js";
import { answerOf, assertFinite } from "../answers.js";
import { damagedText, NUMBERS, WORDS } from "../mutators.js";

const SAMPLES = ["../../robot/arm.urdf", "../../robot/ros/arm.urdf"].map((file) =>
  readFileSync(new URL(file, import.meta.url), "utf8"),
);
const MARKUP = [
  ...['<mimic joint="joint1"/>', "<a>", "</a>", "<link/>", "<limit/>", "<robot/>", "<constructor/>", "<__proto__/>"],
  ...[
    "<![CDATA[",
    "]]>",
    "<!--",
    "-->",
    "<!DOCTYPE robot [",
    "]>",
    "<?xml ",
    "?>",
    "&amp;",
    "&#0;",
    "&#x110000;",
    "text",
  ],
];
const VALUES = ["fixed", "prismatic", "continuous", "floating", "$(find arm)", "1,5", "0x10", "1e999", ...WORDS];

function withOne(dice, text, pattern, change) {
  const all = [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ found, index }));
  if (all.length === 0) return text;
  const { found, index } = dice.pick(all);
  return text.slice(0, index) + change(found, dice.pick(all).found) + text.slice(index + found.length);
}

export const draw = (dice) =>
  dice.repeatedly(dice.pick(SAMPLES), (text) =>
    dice.pick([
      () => withOne(dice, text, /(?<=[" ])-?\d[\d.]*(?=[" ])/g, () => dice.pick(NUMBERS)),
      () => withOne(dice, text, /(?<=(?:xyz|rpy)=")[^"]*/g, () => `${dice.pick(NUMBERS)} `.repeat(3)),
      () => withOne(dice, text, /(?<==")[^"]*/g, (_, other) => dice.pick([other, dice.pick(VALUES)])),
      () => withOne(dice, text, /(?<=(?:link|name)=")[^"]*/g, (_, other) => other),
      () =>
        withOne(dice, text, /<[^<>]*\/>/g, (own, other) => dice.pick(["", other, own + own, dice.pick(MARKUP) + own])),
      () => damagedText(dice, text, MARKUP, MAX_URDF_BYTES),
    ])(),
  );

export async function check(text) {
  const description = await answerOf(Refusal, () => parseDescription(text, { tipLink: "tool" }));
  if (description === undefined) return false;
  assert.ok(description.joints.length >= MIN_JOINTS && description.joints.length <= MAX_JOINTS);
  assertFinite([description.tip, ...description.links.values()], "links");
  for (const { lower, upper, maxVelocity, ...joint } of description.joints) {
    assertFinite(joint, "joint");
    assert.ok(lower < upper && maxVelocity > 0 && joint.massKg >= 0, "a joint has a range, a speed and a mass");
    assert.ok(Math.abs(norm(joint.axis) - 1) < 1e-9, "an axis has a length of one");
  }

  const joints = description.joints.map(({ lower, upper }) => Math.min(Math.max(0.1, lower), upper));
  const rig = await answerOf(Refusal, () => new Rig({ description, joints, hertz: 50 }));
  if (rig === undefined) return false;
  rig.follow("joint", [joints.map((joint) => joint + 0.01)]);
  rig.run(0.5);
  assertFinite(rig.commands, "commands");
  return true;
}
