import { NdArray } from "./ndarray.js";

export type Value = null | boolean | number | string | Uint8Array | NdArray | readonly Value[] | Message;

/** An observation, a reply or the server's metadata. */
export interface Message {
  readonly [key: string]: Value;
}

export const MAX_NESTING = 16;

/** How one ecosystem spells an array as a map. */
export interface Dialect {
  write(array: NdArray): unknown;
  /** What the map stands for, or undefined for an ordinary one. */
  read(fields: Message): Value | undefined;
}

export const isMessage = (value: Value | undefined): value is Message =>
  value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;

/** The value with `change` applied to each array and text in it. */
export function mapLeaves(value: Value, change: (leaf: NdArray | string) => Value): Value {
  if (value instanceof NdArray || typeof value === "string") return change(value);
  if (!isMessage(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapLeaves(field, change)]));
}

/** What msgpack or JSON decoded to, as plain data and arrays. Throws on anything else. */
export function fromWire(wire: unknown, dialect: Dialect, depth = 0): Value {
  if (depth > MAX_NESTING) throw new Error(`the message nests more than ${MAX_NESTING} deep`);
  if (wire === null || wire instanceof Uint8Array) return wire;
  if (typeof wire === "boolean" || typeof wire === "number" || typeof wire === "string") return wire;
  if (Array.isArray(wire)) return wire.map((item) => fromWire(item, dialect, depth + 1));
  const entries = wire instanceof Map ? [...wire] : isMessage(wire as Value) && Object.entries(wire as Message);
  if (!entries) throw new Error("the message holds a msgpack extension");
  const fields = Object.fromEntries(entries.map(([key, field]) => [keyOf(key), fromWire(field, dialect, depth + 1)]));
  const meant = dialect.read(fields);
  return meant === undefined ? fields : meant;
}

function keyOf(key: unknown): string {
  if (key instanceof Uint8Array) return Buffer.from(key).toString();
  if (typeof key === "string" || typeof key === "number") return String(key);
  throw new Error("a map's key is neither text nor a number");
}
