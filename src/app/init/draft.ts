// A YAML file with a note beside each value.
import { Document, isScalar, type Node, Pair, YAMLMap } from "yaml";
import { printable } from "../../core/words.js";
import { TO_FILL } from "../config/read-section.js";

export class Noted {
  constructor(
    readonly value: unknown,
    readonly note: string,
  ) {}
}

/** A key whose value is undefined is left out. */
export interface Draft {
  readonly [key: string]: Draft | Noted | string | number | boolean | undefined;
}

export const noted = (value: unknown, note: string): Noted => new Noted(value, note);

/** What the graph cannot tell. The file is refused until it is given, so that nothing runs on a guess. */
export const blank = (note: string): Noted => new Noted(TO_FILL, note);

/** The first, with the rest named beside it. */
export const firstOf = ([first, ...rest]: readonly string[], note = ""): Noted =>
  noted(first, [note, rest.length > 0 ? `Also there: ${rest.join(", ")}` : ""].join(" ").trim());

const isSection = (entry: Draft[string]): entry is Draft => typeof entry === "object" && !(entry instanceof Noted);

export function blanksIn(draft: Draft, path = ""): string[] {
  return Object.entries(draft).flatMap(([key, entry]) => {
    if (isSection(entry)) return blanksIn(entry, `${path}${key}.`);
    return entry instanceof Noted && entry.value === TO_FILL ? [path + key] : [];
  });
}

export function yamlOf(draft: Draft, heading: readonly string[]): string {
  const document = new Document();
  function nodeOf(entry: Draft[string], depth: number): Node {
    if (!isSection(entry)) {
      const { value, note } = entry instanceof Noted ? entry : noted(entry, "");
      return Object.assign(document.createNode(value, { flow: true }), { comment: note && ` ${printable(note)}` });
    }
    const map = new YAMLMap();
    for (const [name, inner] of Object.entries(entry).filter(([, inner]) => inner !== undefined)) {
      const key = document.createNode(name);
      if (isScalar(key)) key.spaceBefore = depth === 0 && map.items.length > 0;
      map.add(new Pair(key, nodeOf(inner, depth + 1)));
    }
    return map;
  }
  document.contents = nodeOf(draft, 0);
  document.commentBefore = heading.map((line) => ` ${printable(line)}`).join("\n");
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
