import { printable } from "../../core/words.js";
import { literal, refuse } from "./names.js";

export interface Clause {
  /** From its verb on, with no politeness. It is empty in "do that twice". */
  readonly words: string;
  readonly times: number | undefined;
}

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const MULTIPLES = ["once", "twice", "thrice"];
const COUNT = new RegExp(
  `,? (?:(${MULTIPLES.join("|")})|(\\d+|${NUMBERS.join("|")}) times?)(?: in a row| over)?$`,
  "i",
);
const ASKING = "(?:can|could|would|will) you";
const LEAD =
  `(?:(?:please|kindly|first|next|now|then|finally|lastly|also|after that|afterwards|go ahead and|${ASKING}|` +
  "i (?:want|need|would like) you to|i['’]d like you to),? ){0,4}";
const THANKS = /(?:[,.!?]? (?:please|thanks|thank you|for me)){1,3}$/i;
const AGAIN = "do (?:this|that|it|so)";

function counted(clause: string): Clause {
  const [count = "", multiple, number] = COUNT.exec(clause) ?? [];
  const word = (multiple ?? number)?.toLowerCase();
  if (word === undefined) return { words: clause, times: undefined };
  const times = (multiple ? MULTIPLES : NUMBERS).indexOf(word) + 1 || Number(word);
  if (times === 0) refuse("Nothing can be done 0 times.");
  return { words: clause.slice(0, -count.length).replace(new RegExp(`^${AGAIN}$`, "i"), ""), times };
}

/** Tabs stand for the spaces of a name such as "plug and switch", so that no clause ends inside it. */
const tied = (text: string, name: string): string =>
  /[ _]and[ _]/i.test(name)
    ? text.replace(new RegExp(literal(name.replaceAll("_", " ")), "gi"), (found) => found.replaceAll(" ", "\t"))
    : text;

/** @param verbs "and" joins clauses only before one of these, since it also stands inside names. */
export function clausesOf(instruction: string, verbs: readonly string[], names: readonly string[]): Clause[] {
  const plain = names.reduce(tied, printable(instruction).replace(/\s+/g, " ").trim());
  if (plain.includes("?") && !new RegExp(`^${LEAD}${ASKING} `, "i").test(plain))
    refuse(`Cannot plan ${JSON.stringify(plain)}: it is a question.`);
  const verb = `(?:${[...verbs, AGAIN].join("|")})(?: |$)`;
  const join = new RegExp(`(?:[,;.]? and |[,;.!] )${LEAD}(?=${verb})|[,;.]? (?:and )?then,? `, "i");
  return (
    plain
      .replace(/ ?[.!?]$/, "")
      .replace(new RegExp(`^${LEAD}`, "i"), "")
      .replace(THANKS, "")
      // Two verbs that share a thing.
      .replace(/\b(open|close) and (?:then )?(open|close|shut) (?=the )/gi, "$1-$2 ")
      .split(join)
      .map((clause) =>
        counted(
          clause
            .replace(new RegExp(`^${LEAD}`, "i"), "")
            .replace(THANKS, "")
            .replaceAll("\t", " "),
        ),
      )
  );
}
