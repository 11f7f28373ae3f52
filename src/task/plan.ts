import type { Subgoal } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import { MAX_SUBGOALS } from "../core/reflex.js";

export const MAX_TASK_LENGTH = 2000;

const ARTICLE = "(?:the|an?)";
const PLACE = "(?:put|place|stack)";
const JOIN = "(?:[,;.]? and then |[,;.]? then,? |,? and |[,;.] )";
/** "and" joins clauses only before a verb, since it also stands inside names: "the yellow and white mug". */
const NEXT_CLAUSE = new RegExp(`${JOIN}(?=(?:${PLACE}|pick) )|[,;.]? (?:and )?then,? `, "i");
const NEXT_NAME = new RegExp(`(?:,? and |, )(?=${ARTICLE} )`, "i");
const PREPOSITION = / (on top of|inside of|inside|into|onto|in|on) /i;
/** A name that holds one of these has swallowed a clause that is not understood. */
const LOOSE_END = /[,;]|\. |\b(?:and|or) (?:\S+ ){0,2}(?:the|an?|it)\b|^(?:and|or)\b|\b(?:and|or|then)$/i;
const FORMS = 'Write "pick up X" or "put X in Y" (also place, stack and on), joined by "and" or "then".';

function refuse(cause: string): never {
  throw new Refusal("unclearTask", `${cause} ${FORMS}`);
}

function nameOf(phrase: string): string {
  const name = phrase.replace(new RegExp(`^${ARTICLE}(?: |$)`, "i"), "");
  if (name === "" || LOOSE_END.test(name)) refuse(`Cannot tell what ${JSON.stringify(phrase)} names.`);
  return name;
}

const same = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

/** Follows what the hand holds from clause to clause. */
class Planner {
  readonly subgoals: Subgoal[] = [];
  #held: string | undefined;
  #lastNamed: string | undefined;

  clause(clause: string): void {
    const pick = /^pick up (.+)$|^pick (.+) up$/i.exec(clause);
    const place = new RegExp(`^${PLACE} (.+)$`, "i").exec(clause)?.[1];
    if (pick) this.#pick(this.#resolve(pick[1] ?? pick[2] ?? ""));
    else if (place) this.#placements(place);
    else refuse(`Cannot plan ${JSON.stringify(clause)}.`);
  }

  /** "A and the B in Y", and "A in Y and the B on Z": each name goes to the next destination that is stated. */
  #placements(phrase: string): void {
    if (/^(?:all|every|each) /i.test(phrase) || (/^both /i.test(phrase) && !NEXT_NAME.test(phrase))) {
      refuse(`${JSON.stringify(phrase)} does not name each thing.`);
    }
    let waiting: string[] = [];
    for (const part of phrase.replace(/^both /i, "").split(NEXT_NAME)) {
      const [subject = "", preposition, target, ...more] = part.split(PREPOSITION);
      if (more.length > 0) {
        refuse(
          `${JSON.stringify(part)} has two destinations; say "pick up X and place it in Y" to show which is meant.`,
        );
      }
      waiting.push(subject);
      if (preposition === undefined || target === undefined) continue;
      const destination = this.#resolve(target);
      for (const name of waiting) this.#place(this.#resolve(name), /^in/i.test(preposition) ? "in" : "on", destination);
      waiting = [];
    }
    if (waiting.length > 0) refuse(`It is not said where ${JSON.stringify(waiting.join(" and "))} goes.`);
  }

  #resolve(phrase: string): string {
    return same(phrase, "it") ? (this.#lastNamed ?? refuse('"it" comes before anything is named.')) : nameOf(phrase);
  }

  #pick(subject: string): void {
    if (same(this.#held, subject)) return;
    if (this.#held !== undefined) refuse(`The hand still holds the ${this.#held} when the ${subject} is wanted.`);
    this.subgoals.push({ text: `pick up the ${subject}`, effect: { kind: "held", subject } });
    this.#held = subject;
    this.#lastNamed = subject;
  }

  #place(name: string, kind: "in" | "on", target: string): void {
    if (same(name, target)) refuse(`The ${name} cannot go ${kind} itself.`);
    this.#pick(name);
    const subject = this.#held ?? name;
    this.subgoals.push({ text: `place the ${subject} ${kind} the ${target}`, effect: { kind, subject, target } });
    this.#held = undefined;
  }
}

/** Turns an instruction into subgoals without a language model. Each placement directly follows its grasp. */
export function planTask(instruction: string): Subgoal[] {
  if (instruction.length > MAX_TASK_LENGTH) {
    throw new Refusal(
      "taskTooLong",
      `The task has ${instruction.length} characters; shorten it to ${MAX_TASK_LENGTH}.`,
    );
  }
  const plain = instruction
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/^(?:please,? )?(?:first,? )?/i, "")
    .replace(/(?:,? please)? ?[.!]?$/i, "");
  const planner = new Planner();
  for (const clause of plain.split(NEXT_CLAUSE)) planner.clause(clause);
  if (planner.subgoals.length > MAX_SUBGOALS) {
    throw new Refusal(
      "taskTooLong",
      `The task has ${planner.subgoals.length} subgoals; split it into tasks of at most ${MAX_SUBGOALS}.`,
    );
  }
  return planner.subgoals;
}
