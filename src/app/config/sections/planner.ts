import { MAX_SUBGOALS } from "../../../core/reflex.js";
import { BUILT_IN, type Library, readEffect, SLOT } from "../../../task/planning/library.js";
import { integer, Leaf, table, text, type Values } from "../fields.js";
import type { Problem } from "../read-section.js";

const MAX_TEMPLATE_LENGTH = 200;

export const planner = {
  replans: integer({ doc: "How often one task may get a [new plan](planning.md).", default: 2, min: 0, max: 10 }),
  tries: integer({ doc: "How many plans the model may offer before Pawl gives up.", default: 3, min: 1, max: 10 }),
  maxSubgoals: integer({ doc: "The longest plan that is taken from a model.", default: 24, min: 1, max: MAX_SUBGOALS }),
  skills: table("Your own templates for the [skill library](planning.md#your-own-skills), by name.", {
    text: text({ doc: "What the policy is told, with the slots `{object}` and `{target}`." }),
    effect: new Leaf<string>({
      doc: "What must then be so, with the same slots.",
      expects: 'an effect, such as "in({object}, bin)" or "until(Is the {object} folded?)"',
      accepts: (v) => typeof v === "string" && v.length <= MAX_TEMPLATE_LENGTH && readEffect(v) !== undefined,
    }),
  }),
};

type Skills = Values<typeof planner>["skills"];

/** A folded block in YAML ends in a line break. */
const oneLine = (written: string): string => written.replace(/\s+/g, " ").trim();

function problemOf(name: string, { text, effect }: Skills[string]): string | undefined {
  const slots: string[] = text.match(SLOT) ?? [];
  if (!/^[A-Za-z][\w-]{0,39}$/.test(name)) return "must be named with up to 40 letters, digits and underscores.";
  if (Object.hasOwn(BUILT_IN, name)) return "is a built-in skill. Choose another name.";
  if (text.length > MAX_TEMPLATE_LENGTH) return `has a text of over ${MAX_TEMPLATE_LENGTH} characters. Shorten it.`;
  if (/[{}]/.test(`${text} ${effect}`.replace(SLOT, ""))) return "has an unknown slot. Use {object} and {target}.";
  if (!/^\p{L}/u.test(text.trim())) return "must have a text that starts with its verb.";
  if (new Set(slots).size < slots.length || /\}\s*(?:(?:the|an?)\s+)?\{/.test(text))
    return "must have each slot once in its text, with a word between them.";
  const missing = effect.match(SLOT)?.find((slot) => !slots.includes(slot));
  return missing && `has ${missing} in its effect but not in its text. Add it there.`;
}

export const skillProblems = (skills: Skills): Problem[] =>
  Object.entries(skills).flatMap(([name, skill]) => {
    const message = problemOf(name, skill);
    return message === undefined ? [] : [{ where: `planner.skills.${name}`, message }];
  });

export const templatesOf = (skills: Skills): Library =>
  Object.fromEntries(
    Object.entries(skills).flatMap(([name, skill]) => {
      const effect = readEffect(skill.effect);
      return effect ? [[name, { text: oneLine(skill.text), effect }]] : [];
    }),
  );
