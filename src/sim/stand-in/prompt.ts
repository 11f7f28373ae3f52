import { ORIGIN } from "../../core/effects.js";
import { DRAWER_NAME } from "../fixtures.js";
import { fullName } from "../scenes.js";

/** Without a verb: pick `subject` up and, if there is a `target`, put it there. */
export interface Errand {
  readonly verb?: "open" | "close" | "push";
  readonly subject: string;
  readonly target: string | undefined;
}

const MAX_PROMPT_LENGTH = 2000;
const MAX_ERRANDS = 100;
const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");
const COUNT = /(?:^| )(?:twice|([a-z]+|\d+) times)$/;

function readClause(clause: string): Errand | undefined {
  const [, slide, drawer] = /^(open|close|shut) (.+)$/.exec(clause) ?? [];
  if (drawer) return { verb: slide === "open" ? "open" : "close", subject: drawer, target: undefined };
  const [, pushed, goal] = /^(?:push|slide) (.+?) (?:next to|on to|to|onto|on) (.+)$/.exec(clause) ?? [];
  if (pushed) return { verb: "push", subject: pushed, target: goal };
  const [, returned] = /^(?:place|put) (.+?) (?:back|(?:back )?where it was)$/.exec(clause) ?? [];
  if (returned) return { subject: returned, target: ORIGIN };
  const [, subject, target] =
    /^pick up (.+?)(?: from .+)?$/.exec(clause) ??
    /^(?:place|put|stack) (.+?) (?:on top of|in|into|inside|on|onto) (.+)$/.exec(clause) ??
    [];
  return subject === undefined ? undefined : { subject, target };
}

/** "It" is the drawer where only a drawer makes sense, and otherwise the thing that was last moved. */
function withNames(errand: Errand, earlier: readonly Errand[]): Errand | undefined {
  const thing = earlier.findLast(({ subject }) => subject !== DRAWER_NAME)?.subject;
  const sliding = errand.verb === "open" || errand.verb === "close";
  const subject = errand.subject !== "it" ? fullName(errand.subject) : sliding ? DRAWER_NAME : thing;
  const target = errand.target === "it" ? DRAWER_NAME : errand.target && fullName(errand.target);
  return subject === undefined ? undefined : { ...errand, subject, target };
}

/** The stand-in's own reading of a prompt. It passes over the clauses that it does not understand. */
export function readPrompt(prompt: string): Errand[] {
  const words =
    prompt
      .slice(0, MAX_PROMPT_LENGTH)
      .toLowerCase()
      .match(/[a-z]+|\d+|[,;]/g) ?? [];
  const text = words.filter((word) => !["the", "a", "an", "please"].includes(word)).join(" ");
  const errands: Errand[] = [];
  let counted = 0;
  for (const clause of text.split(/\b(?:and|then)\b|[,;]/).map((part) => part.trim())) {
    const read = readClause(clause.replace(COUNT, ""));
    const errand = read && withNames(read, errands);
    const last = errands.at(-1);
    if (errand && last?.subject === errand.subject && !last.verb && last.target === undefined) errands.pop();
    if (errand) errands.push(errand);

    // A count repeats everything since the last one.
    const [count, word = "two"] = COUNT.exec(clause) ?? [];
    if (count === undefined) continue;
    const round = errands.slice(counted);
    const times = Math.min(MAX_ERRANDS, Number(word) || NUMBERS.indexOf(word));
    for (let done = 1; done < times && errands.length < MAX_ERRANDS; done++) errands.push(...structuredClone(round));
    counted = errands.length;
  }
  return errands;
}
