import { Collection, isMap, Leaf, type Section } from "./fields.js";
import { schema } from "./schema.js";

function without(field: Section[string] | undefined, value: unknown): unknown {
  if (field instanceof Leaf) return field.spec.sensitive ? undefined : value;
  if (field instanceof Collection && Array.isArray(value)) return value.map((entry) => without(field.entry, entry));
  if (field === undefined || !isMap(value)) return undefined;
  const childOf = (key: string) => (field instanceof Collection ? field.entry : field[key]);
  const entries = Object.entries(value).map(([key, inner]) => [key, without(childOf(key), inner)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

/** A config as a recording keeps it, and as one is read back: without secrets, or keys that this release lacks. */
export const knownPart = (config: object): unknown => without(schema, config);
