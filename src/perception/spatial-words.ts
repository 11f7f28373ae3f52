// The words of a name that say where its thing is. What is left is for a chooser.

export type Side = "left" | "right" | "front" | "back" | "middle";
export type Relation = "leftOf" | "rightOf" | "frontOf" | "behind" | "nextTo" | "nearest" | "between" | "on" | "in";

export interface Where {
  readonly relation: Relation;
  /** Names, which may have spatial words of their own. `between` has two, and the others one. */
  readonly anchors: readonly string[];
}

export interface Phrase {
  readonly noun: string;
  readonly side?: Side | undefined;
  readonly where?: Where | undefined;
}

/** Whether the cell has a thing of this very name, such as "left burner". */
export type IsKnown = (name: string) => boolean;

/** A longer name is taken as plain, which also bounds how deep its anchors go. */
const MAX_PHRASE_LENGTH = 160;

const TO_THE = "(?:(?:to|on|at) the )?";
const RELATIONS: readonly (readonly [Relation, string])[] = [
  ["leftOf", `${TO_THE}left (?:side )?of`],
  ["rightOf", `${TO_THE}right (?:side )?of`],
  ["frontOf", `(?:in |${TO_THE})front of`],
  ["behind", "behind"],
  ["nextTo", "next to|beside|near|close to|by"],
  ["nearest", "(?:nearest|closest)(?: to)?"],
  ["between", "(?:in )?between"],
  ["on", "on top of|on"],
  ["in", "inside of|inside|in"],
];
const LINK = `(?:${RELATIONS.map(([relation, words]) => `(?<${relation}>${words})`).join("|")}) (?<rest>.+)$`;
const THAT_IS = "(?:(?:that|which) is |that's )?";
const NAMED_BY = new RegExp(`^(?<noun>.+?) ${THAT_IS}${LINK}`, "i");
const PLACE = new RegExp(`^(?:the )?${LINK}`, "i");

const SIDES = { left: "left", right: "right", front: "front", back: "back|rear", middle: "middle|cent(?:re|er)" };
const SIDE = `(?:${Object.entries(SIDES)
  .map(([side, words]) => `(?<${side}>${words})`)
  .join("|")})`;
const SIDE_FIRST = new RegExp(`^${SIDE}(?:-?most|-hand)? (?!of )(?<noun>.+)$`, "i");
const SIDE_LAST = new RegExp(`^(?<noun>.+?) ${THAT_IS}(?:on|at|in|to) the ${SIDE}(?: side)?$`, "i");

const bare = (name: string): string =>
  name
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(?:the|an?) /i, "");

function whereOf(groups: Readonly<Record<string, string | undefined>>, isKnown: IsKnown): Where | undefined {
  const { rest = "" } = groups;
  const relation = RELATIONS.find(([each]) => groups[each] !== undefined)?.[0];
  if (relation !== "between") return relation && { relation, anchors: [bare(rest)] };
  // An anchor may have an "and" of its own, as "salt and pepper shaker" does.
  const pairs = [...rest.matchAll(/ and /gi)].map(({ index }) => [rest.slice(0, index), rest.slice(index + 5)]);
  const pair =
    pairs.find((each) => each.map(bare).every(isKnown)) ?? pairs.find(([, b = ""]) => bare(b) !== b) ?? pairs[0];
  return pair && { relation, anchors: pair.map(bare) };
}

function sided(name: string, isKnown: IsKnown): Phrase {
  const groups = isKnown(name) ? undefined : (SIDE_FIRST.exec(name) ?? SIDE_LAST.exec(name))?.groups;
  const side = (Object.keys(SIDES) as Side[]).find((each) => groups?.[each] !== undefined);
  return groups?.noun && side ? { noun: groups.noun, side } : { noun: name };
}

/** Any text is a name. One with no spatial words is its own noun, less its article. */
export function parseName(text: string, isKnown: IsKnown = () => false): Phrase {
  const name = bare(text);
  if (name.length > MAX_PHRASE_LENGTH || isKnown(name)) return { noun: name };
  const groups = NAMED_BY.exec(name)?.groups;
  // In "the cube on the left", nothing is named after "on".
  const where = groups && SIDE_LAST.exec(name)?.groups?.noun !== groups.noun && whereOf(groups, isKnown);
  if (!where || groups.noun === undefined) return sided(name, isKnown);
  const own = sided(groups.noun, isKnown);
  return where.relation === "on" && /^table$/i.test(where.anchors.join()) && !isKnown("table")
    ? own
    : { ...own, where };
}

/** A spot beside things, as the target of `at`: "next to the plate", "between the cup and the fork". */
export function parsePlace(text: string, isKnown: IsKnown = () => false): Where | undefined {
  const name = bare(text);
  const groups = name.length > MAX_PHRASE_LENGTH || isKnown(name) ? undefined : PLACE.exec(name)?.groups;
  const where = groups && whereOf(groups, isKnown);
  return where && !["on", "in", "nearest"].includes(where.relation) ? where : undefined;
}

export const isSpatial = ({ side, where }: Phrase): boolean => side !== undefined || where !== undefined;

/** Every plain name in it, the thing's own first. */
export function nounsIn(name: string, isKnown?: IsKnown): string[] {
  const { noun, where } = parseName(name, isKnown);
  return [noun, ...(where?.anchors ?? []).flatMap((anchor) => nounsIn(anchor, isKnown))];
}
