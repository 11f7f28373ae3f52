import { MAX_CHUNK_ROWS } from "../core/reflex.js";
import type { Message } from "./wire/message.js";
import { NdArray } from "./wire/ndarray.js";

const MAX_KEYS_SHOWN = 12;

function arrayUnder(reply: Message, key: string): NdArray {
  const array = reply[key];
  if (array instanceof NdArray) return array;
  const keys = Object.keys(reply).slice(0, MAX_KEYS_SHOWN).join(", ");
  throw new Error(`the reply has no array under "${key}"; its keys: ${keys}`);
}

/** The arrays under `keys`, side by side, as received. Throws unless they make a chunk with that many columns. */
export function rowsOf(reply: Message, keys: readonly string[], columns: number): number[][] {
  const arrays = keys.map((key) => arrayUnder(reply, key));
  const length = arrays[0]?.shape[0] ?? 0;
  const widths = arrays.map(({ shape }) => (shape.length === 2 && shape[0] === length ? (shape[1] ?? 0) : Number.NaN));
  if (length < 1 || length > MAX_CHUNK_ROWS || widths.reduce((sum, width) => sum + width, 0) !== columns) {
    const shapes = arrays.map(({ shape }) => `[${shape.join(", ")}]`).join(" and ");
    throw new Error(`the actions have the shape ${shapes}, not [1 to ${MAX_CHUNK_ROWS}, ${columns}]`);
  }
  const blocks = arrays.map((array) => {
    const { dtype } = array;
    if (dtype !== "<f4" && dtype !== "<f8") throw new Error(`the actions have the dtype ${dtype}, not <f4 or <f8`);
    return array.numbers();
  });
  return Array.from({ length }, (_, row) =>
    blocks.flatMap((block) => block.slice((row * block.length) / length, ((row + 1) * block.length) / length)),
  );
}
