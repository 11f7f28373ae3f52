import { Packr } from "msgpackr";
import { NdArray } from "./ndarray.js";

export { NdArray };

export type Value = null | boolean | number | string | Uint8Array | NdArray | readonly Value[] | Message;

/** An observation, a reply or the server's metadata. */
export interface Message {
  readonly [key: string]: Value;
}

const MAX_NESTING = 16;
const MAX_DIMENSIONS = 8;

const packr = new Packr({ useRecords: false, mapsAsObjects: false, structuredClone: false, int64AsType: "number" });

export function encode(message: Message): Buffer {
  return packr.pack(toWire(message));
}

/** Throws on anything but one map of plain data. NumPy scalars become plain values; arrays stay views of `bytes`. */
export function decode(bytes: Uint8Array): Message {
  const wire: unknown = packr.unpack(bytes);
  if (!(wire instanceof Map)) throw new Error("the message is not a map");
  return fieldsOf(wire, 0);
}

function toWire(value: Value): unknown {
  if (value instanceof NdArray) {
    // The server turns a map into an array only if its keys are bin, not str.
    const fields = { __ndarray__: true, data: value.data, dtype: value.dtype, shape: value.shape };
    return new Map(Object.entries(fields).map(([key, field]) => [Buffer.from(key), field]));
  }
  if (value === null || typeof value !== "object" || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(toWire);
  return new Map(Object.entries(value).map(([key, field]) => [key, toWire(field)]));
}

function fromWire(wire: unknown, depth: number): Value {
  if (depth > MAX_NESTING) throw new Error(`the message nests more than ${MAX_NESTING} deep`);
  if (wire === null || wire instanceof Uint8Array) return wire;
  if (typeof wire === "boolean" || typeof wire === "number" || typeof wire === "string") return wire;
  if (Array.isArray(wire)) return wire.map((item) => fromWire(item, depth + 1));
  if (!(wire instanceof Map)) throw new Error("the message holds a msgpack extension");
  const fields = fieldsOf(wire, depth);
  if (fields.__ndarray__ === true) return arrayOf(fields);
  return fields.__npgeneric__ === true ? (fields.data ?? null) : fields;
}

function fieldsOf(wire: Map<unknown, unknown>, depth: number): Message {
  return Object.fromEntries([...wire].map(([key, field]) => [keyOf(key), fromWire(field, depth + 1)]));
}

function keyOf(key: unknown): string {
  if (key instanceof Uint8Array) return Buffer.from(key).toString();
  if (typeof key === "string" || typeof key === "number") return String(key);
  throw new Error("a map's key is neither text nor a number");
}

function arrayOf({ dtype, shape, data }: Message): NdArray {
  const isShape =
    Array.isArray(shape) &&
    shape.length <= MAX_DIMENSIONS &&
    shape.every((side) => Number.isInteger(side) && side >= 0);
  if (typeof dtype !== "string" || !isShape || !(data instanceof Uint8Array)) {
    throw new Error("an array lacks a valid dtype, shape or data");
  }
  return new NdArray(dtype, shape, data);
}
