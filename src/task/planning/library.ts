import { EFFECT_KINDS, type Effect, ORIGIN, type Subgoal } from "../../core/effects.js";

/** A subgoal with the slots `{object}` and `{target}` in its text and its effect. */
export type Template = Subgoal;
/** The skills that a plan may use, by name. */
export type Library = Readonly<Record<string, Template>>;

const subject = "{object}";
const target = "{target}";

export const BUILT_IN = {
  pick_up: { text: "pick up the {object}", effect: { kind: "held", subject } },
  place_in: { text: "place the {object} in the {target}", effect: { kind: "in", subject, target } },
  place_on: { text: "place the {object} on the {target}", effect: { kind: "on", subject, target } },
  place_at: { text: "place the {object} at the {target}", effect: { kind: "at", subject, target } },
  put_back: { text: "put the {object} back", effect: { kind: "at", subject, target: ORIGIN } },
  open: { text: "open the {object}", effect: { kind: "open", subject } },
  close: { text: "close the {object}", effect: { kind: "closed", subject } },
  push: { text: "push the {object} to the {target}", effect: { kind: "at", subject, target } },
  turn_on: { text: "turn on the {object}", effect: { kind: "turned_on", subject } },
  turn_off: { text: "turn off the {object}", effect: { kind: "turned_off", subject } },
} as const satisfies Library;

export const SLOT = /\{(object|target)\}/g;
/** A target that starts with one of these is a place beside a thing, and brings its own preposition. */
export const BESIDE = "next to|close to|beside|near|behind|between|underneath|under";

/** "at the right of the plate" and "to the behind the plate", as people say them. */
function worded(text: string, place: string): string {
  if (new RegExp(`^(?:${BESIDE}) `, "i").test(place)) return text.replace(/(?:at|to) the (?=\{target\})/, "");
  if (/^(?:left|right) of /i.test(place)) return text.replace("at the {target}", "to the {target}");
  return /^front of /i.test(place) ? text.replace("at the {target}", "in {target}") : text;
}

export function fill({ text, effect }: Template, object: string, place = ""): Subgoal {
  const put = (words: string): string => words.replace(SLOT, (slot) => (slot === subject ? object : place));
  return {
    text: put(worded(text, place)),
    effect: {
      kind: effect.kind,
      subject: put(effect.subject),
      ...(effect.target !== undefined && { target: put(effect.target) }),
    },
  };
}

/** Reads `in({object}, bin)` or `until(Is the {object} folded?)`. */
export function readEffect(written: string): Effect | undefined {
  const [, name, inner = ""] = /^(\w+)\((.+)\)$/.exec(written.trim()) ?? [];
  const kind = EFFECT_KINDS.find((known) => known === name);
  if (kind === undefined) return undefined;
  const names = (kind === "until" ? [inner] : inner.split(",")).map((part) => part.trim());
  const [first = "", second] = names;
  if (names.includes("") || names.length !== (["in", "on", "at"].includes(kind) ? 2 : 1)) return undefined;
  return { kind, subject: first, ...(second !== undefined && { target: second }) };
}
