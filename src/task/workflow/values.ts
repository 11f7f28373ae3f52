import { suggest } from "../../core/suggest.js";
import type { Inputs } from "../../core/workflow.js";

/** A node's error, which `on_error` or a script may catch. */
export class NodeError extends Error {
  override readonly name = "NodeError";

  constructor(
    readonly code: string,
    message: string,
    /** Where it arose, once that is known. */
    readonly node?: string,
  ) {
    super(message);
  }
}

export const isRecord = (value: unknown): value is Inputs =>
  Object.prototype.toString.call(value) === "[object Object]";

export const own = <T>(record: Readonly<Record<string, T>>, key: string): T | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

export const mapValues = (record: Inputs, change: (value: unknown, key: string) => unknown): Inputs =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/** The path, if the value is a reference. */
export const referenceOf = (value: unknown): string | undefined =>
  isRecord(value) && typeof value.$ref === "string" && Object.keys(value).length === 1 ? value.$ref : undefined;

export const segmentsOf = (path: string): string[] => path.split(/[.[\]]/).filter((segment) => segment !== "");

export function referencesIn(value: unknown): string[] {
  const path = referenceOf(value);
  if (path !== undefined) return [path];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(referencesIn) : [];
}

export function substitute(value: unknown, lookUp: (path: string) => unknown): unknown {
  const path = referenceOf(value);
  if (path !== undefined) return lookUp(path);
  if (Array.isArray(value)) return value.map((item) => substitute(item, lookUp));
  return isRecord(value) ? mapValues(value, (item) => substitute(item, lookUp)) : value;
}

const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || ArrayBuffer.isView(value);

/** Follows all but the head of a path, from the head's value. */
export function follow(path: string, start: unknown): unknown {
  const segments = segmentsOf(path);
  return segments.slice(1).reduce((value: unknown, segment, index) => {
    const fail = (why: string): never => {
      const walked = segments.slice(0, index + 1).join(".");
      throw new NodeError("badReference", `The reference "${path}" fails: ${walked} ${why}`.trimEnd());
    };
    if (isList(value) && /^-?\d+$/.test(segment)) {
      const at = Number(segment) < 0 ? value.length + Number(segment) : Number(segment);
      return at >= 0 && at < value.length ? value[at] : fail(`has ${value.length} items.`);
    }
    if (isRecord(value) && Object.hasOwn(value, segment)) return value[segment];
    return fail(`has no field "${segment}". ${suggest(segment, isRecord(value) ? Object.keys(value) : [])}`);
  }, start);
}

/** The spellings that a value is routed by. The format's own is Python's. */
export function spellings(value: unknown): [string, ...string[]] {
  if (typeof value === "boolean") return [value ? "True" : "False", String(value)];
  if (value === null || value === undefined) return ["None", "null"];
  if (typeof value === "object") return [JSON.stringify(inShort(value))];
  return Number.isInteger(value) ? [String(value), `${value}.0`] : [String(value)];
}

const SHORT = { values: 200, depth: 6, items: 16, characters: 200 };

/** For news: plain JSON of a bounded size, without pixels or points. */
export function inShort(whole: unknown): unknown {
  let left = SHORT.values;
  const cut = (text: string): string => (text.length > SHORT.characters ? `${text.slice(0, SHORT.characters)}…` : text);
  const shorten = (value: unknown, depth: number): unknown => {
    left -= 1;
    if (typeof value === "string" || typeof value === "bigint") return cut(String(value));
    if (typeof value !== "object" || value === null) return value;
    if (left < 0 || depth > SHORT.depth) return "…";
    if (isList(value))
      return value.length > SHORT.items
        ? `${value.length} items`
        : Array.from(value, (item) => shorten(item, depth + 1));
    const entries = Object.entries(value).slice(0, 2 * SHORT.items);
    return Object.fromEntries(entries.map(([key, item]) => [cut(key), shorten(item, depth + 1)]));
  };
  return shorten(whole, 0);
}
