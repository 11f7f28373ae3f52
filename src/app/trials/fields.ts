// What the files of `pawl bench` and `pawl eval` share.
import { dirname, parse, resolve } from "node:path";
import { readUserText } from "../../core/files.js";
import { integer, isMap, Leaf, optional, type Section, table, text, type Values } from "../config/fields.js";
import { anchored, type Override } from "../config/load.js";
import { type Problem, readSection } from "../config/read-section.js";
import { policy } from "../config/sections/policy.js";
import { MAX_YAML_BYTES, parseYaml } from "../config/yaml.js";

const MAX_NAMES = 64;

type Settings = Readonly<Record<string, unknown>>;

const isName = (value: unknown): value is string =>
  typeof value === "string" && value.trim() !== "" && value.length <= 2000;

export const version = optional(integer({ doc: "The format's version.", min: 1, max: 1 }));

/** A list, one name by itself, or a comma list as on the command line. */
export function names<N extends string = string>(doc: string, of?: readonly N[]): Leaf<N | readonly N[] | undefined> {
  const accepts = (value: unknown): boolean => {
    const all: unknown[] = typeof value === "string" ? (listOf(value) ?? []) : Array.isArray(value) ? value : [];
    const known = (name: unknown): boolean => isName(name) && (of?.some((each) => each === name) ?? true);
    return all.length > 0 && all.length <= MAX_NAMES && all.every(known);
  };
  const expects = `a list of 1 to ${MAX_NAMES} names${of ? ` from ${of.join(", ")}` : ""}`;
  return optional(new Leaf<N | readonly N[]>({ doc, expects, accepts }));
}

export function listOf<N extends string>(stated: N | readonly N[] | undefined): N[] | undefined {
  const all = typeof stated === "string" ? (stated.split(",") as N[]) : stated;
  return all && [...new Set(all.map((name) => name.trim() as N))];
}

export const settings = (doc: string): Leaf<Settings> =>
  new Leaf({ doc, default: {}, expects: "config keys with their values", accepts: isMap, sensitive: true });

/** A list of words is run as it is, and one text by the shell. */
export type UserCommand = string | readonly string[];

export const command = (doc: string): Leaf<UserCommand> =>
  new Leaf({
    doc,
    expects: "a shell command, or a list of its words in quotes",
    accepts: (value) => isName(value) || (Array.isArray(value) && value.length > 0 && value.every(isName)),
    sensitive: true,
  });

export const policies = table("The policies, by the names that the report gives them.", {
  preset: optional(text({ doc: "A preset's name or file. Without it, the entry's name is the preset." })),
  url: policy.url,
  set: settings("Config keys for this policy alone, such as serving.checkpoint."),
});

/** A name for the report, and what it changes in the config. */
export interface Named {
  readonly name: string;
  readonly overrides: readonly Override[];
}

/** Paths in them are relative to `folder`. */
export const overridesOf = (stated: Settings, folder: string): Override[] =>
  Object.entries(stated).map((override) => anchored(override, folder));

export function policiesOf(stated: Values<typeof policies>, folder: string): Named[] {
  return Object.entries(stated).map(([name, { preset, url, set }]) => ({
    name: preset === undefined ? parse(name).name : name,
    overrides: overridesOf({ "policy.preset": preset ?? name, ...(url && { "policy.url": url }), ...set }, folder),
  }));
}

/** Presets by themselves stand for entries that state nothing. */
function withPolicyTable(stated: unknown): unknown {
  if (!isMap(stated)) return stated;
  const listed = typeof stated.policies === "string" ? listOf(stated.policies) : stated.policies;
  if (!(Array.isArray(listed) && listed.every(isName))) return stated;
  return { ...stated, policies: Object.fromEntries(listed.map((name) => [name, {}])) };
}

export interface Inspected<S> {
  readonly values: Values<S>;
  readonly problems: Problem[];
  /** The file's. */
  readonly folder: string;
}

/** The values are sound only if there are no problems. */
export function inspectFile<S extends Section>(file: string, schema: S): Inspected<S> {
  const problems: Problem[] = [];
  const stated = withPolicyTable(parseYaml(readUserText(file, MAX_YAML_BYTES), problems));
  if (stated === null) problems.push({ where: "", message: "is empty. See docs/trials.md for its keys." });
  const values = readSection(schema, stated, "", problems.length > 0 ? [] : problems);
  return { values, problems, folder: resolve(dirname(file)) };
}
