import { Packr } from "msgpackr";
import { type Dialect, fromWire, isMessage, type Message, type Value } from "./message.js";
import { NdArray } from "./ndarray.js";
import { checkPlain } from "./plain-msgpack.js";

const packr = new Packr({ useRecords: false, mapsAsObjects: false, structuredClone: false, int64AsType: "number" });

function toWire(value: Value, dialect: Dialect): unknown {
  if (value instanceof NdArray) return dialect.write(value);
  if (Array.isArray(value)) return value.map((item) => toWire(item, dialect));
  if (!isMessage(value)) return value;
  return new Map(Object.entries(value).map(([key, field]) => [key, toWire(field, dialect)]));
}

export const pack = (message: Message, dialect: Dialect): Buffer => packr.pack(toWire(message, dialect));

/** Throws on anything but plain data. Arrays stay views of `bytes`. */
export function unpack(bytes: Uint8Array, dialect: Dialect): Value {
  checkPlain(bytes);
  return fromWire(packr.unpack(bytes), dialect);
}

export function unpackMap(bytes: Uint8Array, dialect: Dialect): Message {
  const message = unpack(bytes, dialect);
  if (!isMessage(message)) throw new Error("the message is not a map");
  return message;
}

export const withTextKeys = (fields: object): Map<string, unknown> => new Map(Object.entries(fields));

export const withBinKeys = (fields: object): Map<Buffer, unknown> =>
  new Map(Object.entries(fields).map(([key, field]) => [Buffer.from(key), field]));
