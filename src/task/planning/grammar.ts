import { ORIGIN, type Subgoal } from "../../core/effects.js";
import { clausesOf } from "./clauses.js";
import { Draft } from "./draft.js";
import { BESIDE, BUILT_IN, fill, type Library, SLOT, type Template } from "./library.js";
import { ARTICLE, literal, members, RELATION, readName, readPlace, refuse, same, unnamed } from "./names.js";

/** What a cell adds to the grammar. */
export interface Vocabulary {
  readonly templates?: Library | undefined;
  /** Its objects and places. */
  readonly names?: readonly string[] | undefined;
}

const PLACE = "put|place|stack|set|lay|drop|insert|return";
const CARRY = "move|transfer|carry|bring";
const TAKE = "take|remove|get|pick|grab|grasp|lift";
const VERBS = [PLACE, CARRY, TAKE, "(?:open|close)(?:-\\w+)?|shut|pull|push|slide|turn|switch"];

const WITHIN = / (on top of|inside of|inside|into|onto|in(?! front of )|on) /i;
const NEARBY = new RegExp(` (?:in (?=front of )|(?<!next |close )(?:to|at) (?=${ARTICLE} )|(?=(?:${BESIDE}) ))`, "i");
const FROM: Template = { ...BUILT_IN.pick_up, text: "pick up the {object} from the {target}" };

/** Each wording of a skill that needs no grasp; the group is the thing. */
const WORKED: readonly (readonly [RegExp, ...Template[]])[] = [
  [/^open-(?:close|shut) (.+)$/i, BUILT_IN.open, BUILT_IN.close],
  [/^close-open (.+)$/i, BUILT_IN.close, BUILT_IN.open],
  [/^(?:turn|switch) (?:on and off (.+)|(.+) on and off)$/i, BUILT_IN.turn_on, BUILT_IN.turn_off],
  [/^(?:turn|switch) (?:off and on (.+)|(.+) off and on)$/i, BUILT_IN.turn_off, BUILT_IN.turn_on],
  [/^(?:(?:open up|open|(?:pull|push|slide) open) (.+?)(?: up)?|(?:pull|push|slide) (.+) open)$/i, BUILT_IN.open],
  [/^(?:(?:close|shut) (.+)|(?:pull|push|slide) (.+) (?:closed|shut))$/i, BUILT_IN.close],
  [/^(?:turn|switch) (?:on (.+)|(.+?)(?: back)? on)$/i, BUILT_IN.turn_on],
  [/^(?:turn|switch) (?:off (.+)|(.+?)(?: back)? off)$/i, BUILT_IN.turn_off],
];

const match = (pattern: string, words: string): (string | undefined)[] | undefined =>
  new RegExp(`^(?:${pattern})$`, "i").exec(words)?.slice(1);

/** A slot takes in the article before it, so that it may be "it". */
const patternOf = ({ text }: Template): RegExp => {
  const parts = text.replace(new RegExp(`\\b${ARTICLE} (?=\\{)|[.!]$`, "gi"), "").split(SLOT);
  return new RegExp(`^${parts.map((part, i) => (i % 2 === 0 ? literal(part) : `(?<${part}>.+?)`)).join("")}$`, "i");
};

class Reader {
  readonly #draft = new Draft();
  readonly #templates: readonly Template[];
  readonly #names: readonly string[];

  constructor({ templates = {}, names = [] }: Vocabulary) {
    this.#templates = Object.values(templates);
    this.#names = names;
  }

  read(instruction: string): Subgoal[] {
    const verbs = [...VERBS, ...this.#templates.map(({ text }) => literal(text.split(" ")[0] ?? ""))];
    const clauses = clausesOf(instruction, verbs, this.#names);
    for (const [i, { words, times }] of clauses.entries()) {
      this.#draft.beginClause();
      if (words !== "" || times === undefined || i === 0) this.#clause(words, i === clauses.length - 1);
      if (times !== undefined) this.#draft.repeat(times);
    }
    return this.#draft.finish();
  }

  #clause(words: string, last: boolean): void {
    if (this.#templated(words) || this.#worked(words) || this.#picked(words, last) || this.#pushed(words)) return;
    const [verb = "", rest] = match(`(${PLACE}|${CARRY}) (.+)`, words) ?? [];
    if (rest === undefined) refuse(`Cannot plan ${JSON.stringify(words)}.`);
    this.#placements(rest.replace(/^(?:back|down) (?=the )(?=.* (?:in|on) )/i, ""), verb);
  }

  #name(phrase: string): string {
    return readName(phrase, this.#names) ?? unnamed(phrase);
  }

  #moved(phrase: string): string {
    return same(phrase, "it") ? this.#draft.itMoved() : this.#name(phrase);
  }

  /** The phrase without a last word that adds nothing, unless the cell has a thing of that name. */
  #less(phrase: string, ending: RegExp): string {
    return readName(phrase, this.#names) === undefined ? phrase.replace(ending, "") : phrase;
  }

  #templated(words: string): boolean {
    for (const template of this.#templates) {
      const found = patternOf(template).exec(words);
      if (found === null) continue;
      const { object: phrase, target: where } = found.groups ?? {};
      const { kind } = template.effect;
      const object = phrase === undefined ? "" : this.#moved(phrase);
      const target = same(where, "it") ? this.#draft.itReceiving(kind, object) : where && this.#name(where);
      const subgoal = fill(template, object, target);
      const carried = subgoal.effect.target === ORIGIN || same(this.#draft.held, subgoal.effect.subject);
      if (kind === "in" || kind === "on" || (kind === "at" && carried))
        this.#draft.place((held) => fill(template, held, target), object);
      else this.#draft.alone(subgoal);
      return true;
    }
    return false;
  }

  #worked(words: string): boolean {
    for (const [wording, ...templates] of WORKED) {
      const [, before, after] = wording.exec(words) ?? [];
      const things = before ?? after;
      if (things === undefined) continue;
      for (const phrase of members(this.#less(things, / again$/i))) {
        for (const template of templates) {
          const object = same(phrase, "it") ? this.#draft.itWorked(template.effect.kind) : this.#name(phrase);
          this.#draft.alone(fill(template, object));
        }
      }
      return true;
    }
    return false;
  }

  #picked(words: string, last: boolean): boolean {
    const draft = this.#draft;
    const [up, split] = match("(?:pick|lift) up (.+)|(?:pick|lift) (.+) up(?: again)?", words) ?? [];
    const [taken, source] = match(`(?:${TAKE}) (.+?) (?:out of|out from|off of|off|from) (.+)`, words) ?? [];
    const [out, outAfter] = match("take out (.+)|take (.+) out", words) ?? [];
    // With nothing after it, "take" may as well be "take a picture".
    const [plain] = match(`(?:${last ? "grab|grasp|lift" : TAKE}) (.+)`, words) ?? [];
    const lifted = up ?? split;
    if (lifted !== undefined) draft.pick(this.#moved(this.#less(lifted, / again$/i)));
    else if (taken !== undefined && source !== undefined) {
      const object = this.#moved(taken.replace(/^out /i, ""));
      draft.pick(object, FROM, same(source, "it") ? draft.container("it") : this.#name(source));
    } else if (out ?? outAfter) draft.pick(this.#moved(out ?? outAfter ?? ""), FROM, draft.container("out"));
    else if (plain !== undefined) draft.pick(this.#moved(plain));
    else return false;
    return true;
  }

  #pushed(words: string): boolean {
    const [things] = match("(?:push|slide) (.+)", words) ?? [];
    if (things === undefined) return false;
    const [subjects, target] = this.#nearby(
      things.replace(/ (?:onto|into|(?<!next |close )to(?! (?:the|an?) )) (?:the )?/i, " to the "),
    );
    if (target === undefined) refuse(`It is not said where ${JSON.stringify(things)} goes.`);
    for (const phrase of members(subjects)) this.#draft.alone(fill(BUILT_IN.push, this.#moved(phrase), target));
    return true;
  }

  /** Splits "X to the right of Y" or "X next to Y" into X's phrase and the name of the place. */
  #nearby(phrase: string): [string, string | undefined] {
    const [subject = "", target, ...more] = phrase.split(NEARBY);
    if (target === undefined) return [phrase, undefined];
    if (more.length > 0) twoDestinations(phrase);
    const [, relation, thing] = RELATION.exec(target) ?? [];
    if (same(thing, "it")) return [subject, `${relation} the ${this.#draft.itReceiving("at", this.#moved(subject))}`];
    return [subject, readPlace(target, this.#names) ?? unnamed(target)];
  }

  /** "A and the B in Y", and "A in Y and the B on Z": each name goes to the next destination that is stated. */
  #placements(phrase: string, verb: string): void {
    let waiting: string[] = [];
    for (const part of members(phrase)) {
      const { subject, template, target } = this.#destination(part, verb);
      waiting.push(this.#less(subject, / (?:back down|back|down)$/i));
      if (template === undefined) continue;
      const objects = waiting.map((each) => this.#moved(each));
      const place = target?.(objects[0] ?? "");
      for (const object of objects) this.#draft.place((held) => fill(template, held, place), object);
      waiting = [];
    }
    if (waiting.length > 0) refuse(`It is not said where ${JSON.stringify(waiting.join(" and "))} goes.`);
  }

  #destination(part: string, verb: string): Destination {
    const draft = this.#draft;
    const [back] = match("(.+?) (?:back(?: down)?|(?:back |down )?where it was)(?: again)?", part) ?? [];
    if (back !== undefined && !WITHIN.test(part)) return { subject: back, template: BUILT_IN.put_back };
    const [inside] = match("(.+) (?:inside|in)", part) ?? [];
    if (inside !== undefined)
      return { subject: inside, template: BUILT_IN.place_in, target: () => draft.container("inside") };
    const [subject = "", preposition, ...rest] = part.split(WITHIN);
    if (preposition === undefined) {
      const [near, place] = this.#nearby(part);
      if (place !== undefined) return { subject: near, template: BUILT_IN.place_at, target: () => place };
      return same(verb, "return") && same(part, "it") ? { subject, template: BUILT_IN.put_back } : { subject };
    }
    // Nothing can describe "it", so there the first preposition starts the destination.
    if (rest.length > 1 && !same(subject, "it")) twoDestinations(part);
    const where = rest.join(" ");
    const template = /^in/i.test(preposition) ? BUILT_IN.place_in : BUILT_IN.place_on;
    const target = (object: string): string =>
      same(where, "it") ? draft.itReceiving(template.effect.kind, object) : this.#name(where);
    return { subject, template, target };
  }
}

interface Destination {
  readonly subject: string;
  /** Absent if the phrase does not say where the thing goes. */
  readonly template?: Template;
  readonly target?: (object: string) => string;
}

function twoDestinations(phrase: string): never {
  refuse(`${JSON.stringify(phrase)} has two destinations; say "pick up X and place it in Y" to show which is meant.`);
}

/** Throws a `Refusal` for any word that it cannot account for. */
export const readInstruction = (instruction: string, vocabulary: Vocabulary): Subgoal[] =>
  new Reader(vocabulary).read(instruction);
