// Any word may be part of a name, so a name is what is left when nothing in it belongs to the sentence.
import { Refusal } from "../../core/errors.js";
import { byName } from "../../core/names.js";
import { BESIDE } from "./library.js";

export const ARTICLE = "(?:the|an?)";
const FORMS =
  'Write "pick up X", "put X in Y" (or on, next to, back), "open X", "close X", "push X to Y", "turn on X" or ' +
  '"turn off X", joined by "and" or "then".';

export function refuse(cause: string): never {
  throw new Refusal("unclearTask", `${cause} ${FORMS}`);
}

export function unnamed(phrase: string): never {
  refuse(`Cannot tell what ${JSON.stringify(phrase)} names. If it is one thing, give it that name in the cell file.`);
}

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export const same = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && byName({ [a]: true }, b) === true;

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Negation, conditions, time, quantity and pronouns: each changes what is asked, wherever it stands. */
const NEVER = words(
  "not no never nor neither dont without except excepting but instead rather only or either if unless when whenever " +
    "while whilst until till before after afterwards once twice thrice times again because so since though although " +
    "whether where wherever as than then and to using via toward towards through into onto about all every each " +
    "both any some several few many everything anything something nothing somewhere anywhere everywhere whatever " +
    "whichever it them they you me we us him itself there here is are was were be been has have should must would " +
    "could please maybe perhaps now later soon today tomorrow tonight yesterday also too very upside sideways " +
    "halfway partway forever asap avoiding keeping making ensuring leaving at by ok okay",
);
/** These may describe a thing ("the back burner"), but after it they say how or where to move it. */
const NOT_LAST = words(
  "up down out off over away back aside apart around along together forward forwards backward backwards upward " +
    "upwards downward downwards upright flat fast slow quick hard tight wide high higher low lower open shut " +
    "closed ajar first last next right left way more less further enough always this that these those which in on inside",
);
const LY_NOUNS = /(?:jelly|lily|fly|dolly|doily|holly|belly|lolly|trolly|chilly|family|assembly|supply|ply)$/;
/** After a preposition these give a manner or a time, and no place. */
const MANNER =
  /^(?:care|caution|force|speed|pace|angle|degrees?|hands?|arm|grip|gripper|fingers|hurry|way|bit|(?:second|sec|minute|min|hour|moment)s?|s|ever|morning|evening|noon|night|\d*[ap]m|\w+day)$/;
const MEASURE = / [\d.]+ ?(?:[cm]m|(?:centi|milli)?met(?:re|er)s?|inch(?:es)?|degrees|%)$/i;
const NUMBER = /^(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen)$/;
const SHADE = "(?:red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver|gold|beige|teal)";
const PLURAL = "[a-z]{1,30}[^\\Wsu]s";
const PAIRS = [
  [`${SHADE}(?: [a-z]{1,30})?`, `${SHADE}(?= )`],
  ["light", "dark(?= )"],
  [PLURAL, PLURAL],
  ["salt", "pepper"],
  ["mac(?:aroni)?", "cheese"],
  ["fish", "chips"],
  ["bread", "butter"],
  ["cup", "saucer"],
  ["mortar", "pestle"],
  ["half", "half"],
].map((pair) => pair.join(" (?:and|&) "));
/** Each counts as one word. Elsewhere "and" may as well join two things, or a further clause. */
const SET_PHRASE = new RegExp(
  `\\b(?:${PAIRS.join("|")}|all purpose|\\d{1,4}:\\d{1,4}(?= )|(?:top|bottom|upper|lower|far) (?:left|right)$|` +
    `(?:that|which) is (?:${SHADE}|open|closed|empty|full)$|to the (?:left|right)$)\\b`,
  "gi",
);
const LINK = new RegExp(
  ` (?:(?:that|which) is |that's )?(?:${BESIDE}|(?:closest|nearest)(?: to|(?= the ))|(?:to the |(?<!the ))(?:left|right) of|in front of|` +
    "on top of|inside of|inside|outside|in|on|of|from|for|above|below|at(?= the )|by(?= the (?!handle|rim|edge))|with) ",
  "i",
);

export const RELATION = new RegExp(`^(?:the )?(${BESIDE}|(?:left|right|front) of) (.+)$`, "i");

const lessArticle = (phrase: string): string => phrase.replace(new RegExp(`^${ARTICLE}(?: |$)`, "i"), "");

/** One noun and what stands before it. */
function isSimple(phrase: string, linked: boolean): boolean {
  const bare = lessArticle(phrase);
  const all = bare.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’_-]*/gu) ?? [];
  const [first = "", last = ""] = [all[0], all.at(-1)];
  if (!/[\p{L}\p{N}\p{S}]/u.test(bare)) return false;
  // A capital A is a label, as in "bin A".
  if (/(?:^| )(?:[Tt]he|THE|an?) /.test(bare)) return false;
  if (all.some((word) => NEVER.has(word) || /n['’]t$/.test(word))) return false;
  if (all.length > 1 && NUMBER.test(first) && last.endsWith("s")) return false;
  if (MEASURE.test(bare)) return false;
  if (linked && MANNER.test(last)) return false;
  if (last.endsWith("ly") && !LY_NOUNS.test(last)) return false;
  return !NOT_LAST.has(last) || (all.length === 1 && bare !== phrase);
}

/** The name in a phrase, less its article. A name that the cell knows is taken whatever its words. */
export function readName(phrase: string, known: readonly string[]): string | undefined {
  const name = lessArticle(phrase);
  if (known.some((each) => same(each, name))) return name;
  const plain = phrase.replace(SET_PHRASE, "word");
  if (/[,;:!?]|\. | [-–—&+] |^(?:one|none|half|most|rest) of /i.test(lessArticle(plain))) return undefined;
  const parts = plain.replace(/\b(between .+?) and /i, "$1 near ").split(LINK);
  return parts.every((part, i) => isSimple(part, i > 0)) ? name : undefined;
}

/** A name, or a place beside a thing: "right of the plate", "between the cup and the fork". */
export function readPlace(phrase: string, known: readonly string[]): string | undefined {
  const [, relation, thing = ""] = RELATION.exec(phrase) ?? [];
  if (relation === undefined) return readName(phrase, known);
  const things = same(relation, "between") ? thing.split(/ and /i) : [thing];
  return things.every((each) => readName(each, known)) ? `${relation} ${thing}` : undefined;
}

/** "the A, the B and the C" as its members; "between the A and the B" stays whole. */
export function members(phrase: string): string[] {
  const parts: string[] = [];
  for (const part of phrase.split(new RegExp(`(?:,? and |, )(?=${ARTICLE} )`, "i"))) {
    const open = /\bbetween (?!.* and )/i.test(parts.at(-1) ?? "");
    parts.push(open ? `${parts.pop()} and ${part}` : part);
  }
  const both = /^both /i.test(phrase);
  if (/^(?:all|every|each) /i.test(phrase) || (both && parts.length < 2))
    refuse(`${JSON.stringify(phrase)} does not name each thing.`);
  return parts.map((part, i) => (both && i === 0 ? part.slice("both ".length) : part));
}
