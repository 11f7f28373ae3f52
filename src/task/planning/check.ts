// What a plan must pass when a language model wrote it. Each complaint goes back to the model.
import { type Effect, formatEffect, isPlacement, ORIGIN, type Subgoal } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import { readInstruction, type Vocabulary } from "./grammar.js";
import { BUILT_IN, fill, type Library } from "./library.js";
import { readPlace, same } from "./names.js";
import { heldAfter, holds, sameEffect, sourceOf, standing } from "./state.js";

export interface Step {
  readonly skill: string;
  readonly object: string;
  readonly target: string;
}

const MAX_NAME_LENGTH = 80;
const NEGATION = /\b(?:don['’]?t|do not|never|must not|mustn['’]t) ([^,;.!]+?)(?= but | and |[,;.!]|$)/gi;

/** Only a name reaches the policy's prompt, and each thing keeps one spelling. */
function nameFrom(written: string, known: readonly string[]): string | undefined {
  const plain = printable(written)
    .replace(/[\s_]+/g, " ")
    .trim();
  const name = plain.length <= MAX_NAME_LENGTH && /^[\p{L}\p{N}]/u.test(plain) ? readPlace(plain, known) : undefined;
  return name && (known.find((each) => same(each, name)) ?? name);
}

function disorder(before: readonly Subgoal[], next: Subgoal, skill: string): string | undefined {
  const { kind, subject, target } = next.effect;
  const held = heldAfter(before);
  const places = kind === "in" || kind === "on" || target === ORIGIN || skill === "place_at";
  if (same(subject, target)) return `the ${subject} cannot go ${kind} itself`;
  if (places && !same(held, subject)) return `the hand does not hold the ${subject}; pick it up in the step before`;
  if (held !== undefined && (skill === "push" || !isPlacement([...before, next], before.length)))
    return `the hand still holds the ${held}; place it first`;
  const container = kind === "held" ? sourceOf(before, next) : kind === "in" ? target : undefined;
  return container && holds(before, { kind: "closed", subject: container })
    ? `the ${container} is closed; open it first, with an empty hand`
    : undefined;
}

/** The steps as subgoals that can follow `earned`, or what is wrong with them. */
export function subgoalsOf(
  steps: readonly Step[],
  { templates, names = [] }: Vocabulary,
  earned: readonly Subgoal[],
): Subgoal[] | string {
  const library: Library = { ...BUILT_IN, ...templates };
  const subgoals: Subgoal[] = [];
  for (const [i, step] of steps.entries()) {
    const wrong = (why: string): string => `Step ${i + 1} (${step.skill}): ${why}.`;
    const template = library[step.skill];
    if (template === undefined) return wrong("there is no such skill");
    const before = [...earned, ...subgoals];
    const used = before.flatMap(({ effect }) => [effect.subject, effect.target ?? []].flat());
    const known = [...used.filter((name) => name !== ORIGIN), ...names.map((name) => name.replaceAll("_", " "))];
    const slots = { object: "", target: "" };
    for (const slot of ["object", "target"] as const) {
      const name = template.text.includes(`{${slot}}`) ? nameFrom(step[slot], known) : "";
      if (name === undefined) return wrong(`"${slot}" must be the short name of one thing`);
      slots[slot] = name;
    }
    const subgoal = fill(template, slots.object, slots.target);
    const { effect } = subgoal;
    const idle = effect.kind !== "held" && holds(subgoals.slice(0, heldAfter(subgoals) ? -1 : undefined), effect);
    const problem = disorder(before, subgoal, step.skill) ?? (idle ? "an earlier step has done that" : undefined);
    if (problem) return wrong(problem);
    subgoals.push(subgoal);
  }
  return subgoals;
}

/** What the instruction forbids, as far as the grammar can read it. A small model overlooks a "don't". */
export function forbiddenBy(instruction: string, vocabulary: Vocabulary): Effect[] {
  return [...instruction.replace(/\s+/g, " ").matchAll(NEGATION)].flatMap(([, clause = ""]) => {
    try {
      return standing(readInstruction(clause, vocabulary));
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  });
}

/** Whether the instruction asks for nothing, and only says what not to do. */
export const onlyForbids = (instruction: string): boolean =>
  !/[\p{L}\p{N}]/u.test(
    instruction
      .replace(/\s+/g, " ")
      .replace(NEGATION, "")
      .replace(/\bplease\b/gi, ""),
  );

/** What `rest` fails to do of that which `remaining` would have done. */
export function lostBy(
  rest: readonly Subgoal[],
  earned: readonly Subgoal[],
  remaining: readonly Subgoal[],
): string | undefined {
  const count = (subgoals: readonly Subgoal[], wanted: Effect): number =>
    subgoals.filter(({ effect }) => sameEffect(effect, wanted)).length;
  const whole = [...earned, ...remaining];
  const lost = standing(whole).find((effect) => !holds([...earned, ...rest], effect));
  if (lost) return `It must end with ${formatEffect(lost)}.`;
  // A repetition leaves nothing behind to tell that it was skipped.
  const counted = remaining.filter(({ effect }) => effect.target === ORIGIN || count(whole, effect) > 1);
  const short = counted.find(({ effect }) => effect.kind !== "held" && count(rest, effect) < count(remaining, effect));
  return short && `It must still ${short.text}, as often as before.`;
}
