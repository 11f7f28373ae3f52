import { MAX_NESTING } from "./message.js";

/** By a value's first byte: how many bytes follow it, or how many give its length. */
const FIXED_BYTES = new Map([
  ...[0xc0, 0xc2, 0xc3].map((first) => [first, 0] as const),
  ...[4, 8, 1, 2, 4, 8, 1, 2, 4, 8].map((bytes, index) => [0xca + index, bytes] as const),
]);
const LENGTH_BYTES = new Map([
  ...[1, 2, 4].map((bytes, index) => [0xc4 + index, bytes] as const),
  ...[1, 2, 4, 2, 4, 2, 4].map((bytes, index) => [0xd9 + index, bytes] as const),
]);

/** Where the value that starts at `at` ends. */
function endOf(bytes: Buffer, at: number, depth: number): number {
  if (depth > MAX_NESTING) throw new Error(`the message nests more than ${MAX_NESTING} deep`);
  const first = bytes[at];
  const width = LENGTH_BYTES.get(first ?? 0) ?? 0;
  let end = at + 1 + width;
  if (first === undefined || end > bytes.length) throw new Error("the message is cut short");
  const fixed = first < 0x80 || first >= 0xe0 ? 0 : FIXED_BYTES.get(first);
  if (fixed !== undefined) return end + fixed;
  if (first >= 0xc0 && width === 0) throw new Error("the message holds a msgpack extension");
  const isText = first >= 0xa0 && first < 0xdc;
  const length = width > 0 ? bytes.readUIntBE(at + 1, width) : first & (isText ? 0x1f : 0x0f);
  if (isText) return end + length;
  const isMap = first < 0x90 || first >= 0xde;
  for (let left = isMap ? 2 * length : length; left > 0; left--) end = endOf(bytes, end, depth + 1);
  return end;
}

/** msgpackr cannot be told to leave out its own extensions, some of which compile code, nor to stop at a depth. */
export function checkPlain(bytes: Uint8Array): void {
  endOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), 0, 0);
}
