import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { checkThings, crossCheck } from "./cross-checks.js";
import { Collection, isMap, Leaf, type Section } from "./fields.js";
import { type Problem, readSection } from "./read-section.js";
import { type Config, schema } from "./schema.js";
import { knownPart } from "./stored.js";
import { MAX_YAML_BYTES, parseYaml, readParsed } from "./yaml.js";

const shipped = (name: string): string => fileURLToPath(new URL(`../../../config/${name}.yaml`, import.meta.url));
/** Each has a file, whose sections replace those of the embedded cell's. */
const SCENES_WITH_OWN_THINGS = ["drawer", "push"];
/** A real arm starts slow, until its owner says otherwise. */
const REAL_CELL = { limits: { speedScale: 0.25 } };

/** A dotted key and its value, from `--set` or another flag. */
export type Override = readonly [key: string, value: unknown];

/** Reads one `--set key=value`; the value is YAML. */
export function parseOverride(assignment: string): Override {
  const [, key, text] = /^\s*([^=]+?)\s*=(.*)$/s.exec(assignment) ?? [];
  if (key === undefined || text === undefined) {
    throw new Refusal("badConfig", "--set takes key=value, such as --set recovery.retries=2.");
  }
  const problems: Problem[] = [];
  const value = parseYaml(text, problems);
  if (problems[0]) throw new Refusal("badConfig", `--set ${key}: the value ${problems[0].message}`);
  return [key, value];
}

/** Makes stated paths absolute before files are merged, so that each stays relative to its own file. */
function anchor(field: Section[string] | undefined, stated: unknown, folder: string): unknown {
  if (field instanceof Leaf && Array.isArray(stated)) return stated.map((item) => anchor(field, item, folder));
  if (field instanceof Leaf)
    return typeof stated === "string" && field.spec.isPath?.(stated) ? resolve(folder, stated) : stated;
  if (field instanceof Collection && Array.isArray(stated)) return stated.map((v) => anchor(field.entry, v, folder));
  if (field === undefined || !isMap(stated)) return stated;
  const childOf = (key: string): Section[string] | undefined =>
    field instanceof Collection ? field.entry : Object.hasOwn(field, key) ? field[key] : undefined;
  return Object.fromEntries(Object.entries(stated).map(([key, value]) => [key, anchor(childOf(key), value, folder)]));
}

function merge(base: unknown, over: unknown): unknown {
  if (!isMap(base) || !isMap(over)) return over ?? base;
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, Object.hasOwn(over, key) ? merge(base[key], over[key]) : base[key]]),
  );
}

function readStated(file: string, problems: Problem[]): unknown {
  return anchor(schema, parseYaml(readUserText(file, MAX_YAML_BYTES), problems, ["limits"]) ?? {}, dirname(file));
}

function embeddedCell(embedded: unknown, problems: Problem[]): unknown {
  const scene = SCENES_WITH_OWN_THINGS.find((name) => isMap(embedded) && embedded.scene === name);
  const files = scene === undefined ? ["embedded"] : ["embedded", `embedded-${scene}`];
  return Object.assign({}, ...files.map((name) => readStated(shipped(name), problems)));
}

/** Those of the keys that have a value. */
export const overridesIn = (values: Readonly<Record<string, unknown>>): Override[] =>
  Object.entries(values).filter(([, value]) => value !== undefined);

const nested = ([key, value]: Override): unknown =>
  key.split(".").reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);

const overridden = (stated: unknown, override: Override): unknown =>
  merge(stated, anchor(schema, nested(override), "."));

/** For an override that a file in `folder` states. */
export function anchored(override: Override, folder: string): Override {
  const [key] = override;
  const inner = (outer: unknown, name: string): unknown => (outer as Record<string, unknown>)[name];
  return [key, key.split(".").reduce(inner, anchor(schema, nested(override), folder))];
}

/** A model thinks for seconds before each move. */
const WITH_AN_AGENT = { task: { maxSeconds: 600 } };

function hasAgent(stated: unknown): boolean {
  const { task, recovery } = isMap(stated) ? stated : {};
  return (isMap(task) && /^agent-/.test(`${task.skill}`)) || (isMap(recovery) && Boolean(recovery.agentTries));
}

/** The config is sound only if there are no problems. An embedded cell's file states only what it changes. */
export function inspectConfig(
  file: string | undefined,
  overrides: readonly Override[] = [],
): { config: Config; problems: Problem[] } {
  const problems: Problem[] = [];
  let stated = file === undefined ? { cell: { kind: "embedded" } } : readStated(file, problems);
  if (isMap(stated)) stated = overrides.reduce(overridden, stated);
  if (isMap(stated) && isMap(stated.cell)) {
    stated = merge(stated.cell.kind === "embedded" ? embeddedCell(stated.embedded, problems) : REAL_CELL, stated);
  }
  if (hasAgent(stated)) stated = merge(WITH_AN_AGENT, stated);
  const config = readParsed(schema, stated, problems);
  if (problems.length === 0) problems.push(...crossCheck(config, stated));
  return { config, problems };
}

export const formatProblem = ({ where, message }: Problem): string => `${where === "" ? "the file" : where} ${message}`;

export function refuseAny(problems: readonly Problem[], name = "The config"): void {
  const lines = problems.map((problem) => `\n  ${formatProblem(problem)}`).join("");
  if (problems.length > 0) throw new Refusal("badConfig", `${name} cannot be used:${lines}`);
}

export function loadConfig(file: string | undefined, overrides: readonly Override[] = []): Config {
  const { config, problems } = inspectConfig(file, overrides);
  refuseAny(problems, file);
  return config;
}

const within = (sections: readonly string[], problems: readonly Problem[]): Problem[] =>
  problems.filter(({ where }) => where === "" || sections.includes(where.split(/[.[]/)[0] as string));

/** Only `sections` of it are sound. */
export function loadSections(file: string, sections: readonly string[]): Config {
  const { config, problems } = inspectConfig(file);
  const strangers = problems.filter(({ where }) => !Object.hasOwn(schema, where.split(/[.[]/)[0] as string));
  refuseAny([...new Set([...strangers, ...within([...sections, "cell"], problems)])], file);
  return config;
}

function unset(stated: unknown, [name = "", ...rest]: readonly string[]): unknown {
  if (!isMap(stated) || !Object.hasOwn(stated, name)) return stated;
  const { [name]: inner, ...others } = stated;
  return rest.length === 0 ? others : { ...others, [name]: unset(inner, rest) };
}

/**
 * Lays overrides over a config that a recording kept; null takes a key back to its default, as does a recording that
 * is older than the key. Only `sections` of the result are sound.
 */
export function configOver(stored: object, overrides: readonly Override[], sections: readonly string[]): Config {
  const problems: Problem[] = [];
  const apply = (stated: unknown, override: Override): unknown =>
    override[1] === null ? unset(stated, override[0].split(".")) : stated;
  const stated = overrides.reduce((all, override) => apply(overridden(all, override), override), knownPart(stored));
  const config = readSection(schema, stated, "", problems);
  refuseAny(within(sections, problems));
  refuseAny(checkThings(config));
  return config;
}
