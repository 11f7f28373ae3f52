import type { Dialect, Message } from "../wire/message.js";
import { pack, unpackMap, withBinKeys } from "../wire/msgpack.js";
import { NdArray } from "../wire/ndarray.js";

export type { Message };
export { NdArray };

export const OPENPI: Dialect = {
  // The server turns a map into an array only if its keys are bin, not str.
  write: ({ data, dtype, shape }) => withBinKeys({ __ndarray__: true, data, dtype, shape }),
  read({ __ndarray__, __npgeneric__, dtype, shape, data }) {
    if (__ndarray__ === true) return NdArray.checked(dtype, shape, data);
    return __npgeneric__ === true ? (data ?? null) : undefined;
  },
};

export const encode = (message: Message): Buffer => pack(message, OPENPI);

/** Throws on anything but one map of plain data. NumPy scalars become plain values; arrays stay views of `bytes`. */
export const decode = (bytes: Uint8Array): Message => unpackMap(bytes, OPENPI);
