import convict from "convict";
import { suggest } from "../../core/suggest.js";
import { Collection, isMap, Leaf, type Section, type Values } from "./fields.js";

export interface Problem {
  /** A dotted key, or a line and column. */
  readonly where: string;
  readonly message: string;
}

const MAX_ENTRIES = 256;
const MAX_UNKNOWN_LISTED = 20;
/** What `pawl init` writes for a value that it cannot know. */
export const TO_FILL = "FILL IN";

export const keyIn = (where: string, key: string): string => (where === "" ? key : `${where}.${key}`);

function show(value: unknown): string {
  const shown = typeof value === "number" ? String(value) : JSON.stringify(value);
  return shown.length > 60 ? `${shown.slice(0, 60)}…` : shown;
}

/** Fills in defaults and lists every problem. The values are sound only if it adds none. */
export function readSection<S extends Section>(
  section: S,
  stated: unknown,
  where: string,
  problems: Problem[],
): Values<S> {
  // A heading whose keys are all commented out reads as null.
  if (stated != null && !isMap(stated)) {
    problems.push({ where, message: `must hold "key: value" lines. Its keys: ${Object.keys(section).join(", ")}.` });
    return readSection(section, {}, where, []);
  }
  const given = stated ?? {};
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(section, name));
  for (const key of unknown.slice(0, MAX_UNKNOWN_LISTED)) {
    problems.push({ where: keyIn(where, key), message: `is not a known key. ${suggest(key, Object.keys(section))}` });
  }
  if (unknown.length > MAX_UNKNOWN_LISTED)
    problems.push({ where, message: `has ${unknown.length - MAX_UNKNOWN_LISTED} more keys that are not known.` });

  const schema: Record<string, convict.SchemaObj<unknown>> = {};
  const leaves: Record<string, unknown> = {};
  const nested: Record<string, unknown> = {};
  for (const [key, field] of Object.entries(section)) {
    const at = keyIn(where, key);
    if (field instanceof Leaf) {
      const { doc, sensitive } = field.spec;
      const format = ([value]: unknown[]): void => checkLeaf(field, value, at, problems);
      // A default is applied here, whole, since convict would merge a stated map into it.
      schema[key] = { doc, default: null, format, sensitive };
      // In a list, since convict throws on a map that holds maps or has dots in its keys.
      leaves[key] = [given[key] ?? field.spec.default ?? null];
    } else if (field instanceof Collection) {
      nested[key] = readCollection(field, given[key], at, problems);
    } else {
      nested[key] = readSection(field, given[key], at, problems);
    }
  }
  const config = convict(schema, { env: {}, args: [] })
    .load(leaves)
    .validate({ output: () => {} });
  const values = Object.keys(schema).map((key) => [key, (config.get(key) as unknown[])[0] ?? undefined]);
  return { ...Object.fromEntries(values), ...nested } as Values<S>;
}

function checkLeaf({ spec }: Leaf<unknown>, value: unknown, where: string, problems: Problem[]): void {
  // A key's description is Markdown, for the key tables.
  const advice = (): string => `State ${spec.expects}. ${spec.doc.replace(/\[([^\]]+)\]\(([^)]+)\)/g, "$1 (docs/$2)")}`;
  if (value === null) {
    if (!spec.optional) problems.push({ where, message: `is missing. ${advice()}` });
  } else if (value === TO_FILL) {
    problems.push({ where, message: `is still to be filled in. ${advice()}` });
  } else if (!spec.accepts(value)) {
    problems.push({ where, message: `must be ${spec.expects}${spec.sensitive ? "" : `, not ${show(value)}`}.` });
  }
}

function readCollection(
  { form, entry }: Collection<Section, "table" | "list">,
  stated: unknown,
  where: string,
  problems: Problem[],
): unknown {
  const fits = form === "list" ? Array.isArray(stated) : isMap(stated);
  if (stated != null && !fits) {
    problems.push({ where, message: form === "list" ? "must be a list." : 'must hold "name: {…}" entries.' });
  }
  let entries = fits ? Object.entries(stated as object) : [];
  if (entries.length > MAX_ENTRIES) {
    problems.push({ where, message: `has ${entries.length} entries; the limit is ${MAX_ENTRIES}.` });
    entries = [];
  }
  const read = entries.map(([name, value]) => [name, readSection(entry, value, keyIn(where, name), problems)] as const);
  return form === "list" ? read.map(([, value]) => value) : Object.fromEntries(read);
}
