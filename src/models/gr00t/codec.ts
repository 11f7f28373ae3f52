// GR00T has spelled an array in two ways: as a whole .npy file, and since N1.7 as msgpack-numpy does.
import type { Dialect, Message } from "../wire/message.js";
import { withBinKeys, withTextKeys } from "../wire/msgpack.js";
import { NdArray } from "../wire/ndarray.js";

/** Format 1.0, which NumPy writes for every plain array. The header's length follows, in two bytes. */
const MAGIC = Buffer.from("\x93NUMPY\x01\x00", "latin1");
const HEADER_AT = MAGIC.length + 2;
const ALIGNMENT = 64;
const HEADER = /^\{'descr': '([^']{1,16})', 'fortran_order': (True|False), 'shape': \(([\d, ]{0,160})\)/;

function toNpy({ dtype, shape, data }: NdArray): Buffer {
  const fields = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape.map((side) => `${side},`).join(" ")})}`;
  const length = Math.ceil((HEADER_AT + fields.length + 1) / ALIGNMENT) * ALIGNMENT - HEADER_AT;
  const header = Buffer.from(`${fields.padEnd(length - 1)}\n`);
  return Buffer.concat([MAGIC, Uint8Array.of(length & 255, length >> 8), header, data]);
}

/** NumPy saves a transposed array as it lies in memory, first axis fastest. */
function rowMajor({ dtype, shape, data }: NdArray): NdArray {
  const count = shape.reduce((product, side) => product * side, 1);
  const width = data.length / count;
  if (!Number.isInteger(width) || width === 0) throw new Error("an array's bytes do not fit its shape");
  const out = new Uint8Array(data.length);
  for (let from = 0; from < count; from++) {
    let [rest, to] = [from, 0];
    for (const side of shape) [rest, to] = [Math.floor(rest / side), to * side + (rest % side)];
    out.set(data.subarray(from * width, (from + 1) * width), to * width);
  }
  return new NdArray(dtype, shape, out);
}

function fromNpy(bytes: unknown): NdArray {
  const file = bytes instanceof Uint8Array ? Buffer.from(bytes) : Buffer.alloc(0);
  const isNpy = file.length > HEADER_AT && MAGIC.equals(file.subarray(0, MAGIC.length));
  const dataAt = isNpy ? HEADER_AT + file.readUInt16LE(MAGIC.length) : 0;
  const [, dtype, isColumnMajor, sides] = HEADER.exec(file.toString("latin1", HEADER_AT, dataAt)) ?? [];
  if (sides === undefined) throw new Error("an array is no .npy file of plain numbers");
  const array = NdArray.checked(dtype, (sides.match(/\d+/g) ?? []).map(Number), file.subarray(dataAt));
  return isColumnMajor === "True" ? rowMajor(array) : array;
}

function read({ __ndarray_class__, as_npy, nd, type, kind, shape, data }: Message): NdArray | undefined {
  if (__ndarray_class__ === true) return fromNpy(as_npy);
  if (nd !== true) return undefined;
  const holdsObjects = (kind instanceof Uint8Array || typeof kind === "string") && `${Buffer.from(kind)}` === "O";
  return NdArray.checked(holdsObjects ? "|O" : type, shape, data);
}

/** Each reads both spellings. */
export const DIALECTS = {
  npy: { read, write: (array) => withTextKeys({ __ndarray_class__: true, as_npy: toNpy(array) }) },
  "msgpack-numpy": {
    read,
    write: ({ dtype, shape, data }) => withBinKeys({ nd: true, type: dtype, kind: Buffer.alloc(0), shape, data }),
  },
} satisfies Record<string, Dialect>;
