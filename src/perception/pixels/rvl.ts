/** Enough for any count of pixels. */
const MAX_BITS = 30;

/**
 * RVL depth: runs of zeros alternate with runs of zigzag differences. Each number is in nibbles of three bits and a
 * flag for more, low bits first, and the nibbles fill little-endian 32-bit words from the top.
 */
export function fromRvl(bytes: Uint8Array, count: number): Uint16Array {
  const nibbles = 8 * (bytes.length >> 2);
  let taken = 0;
  const next = (): number => {
    for (let value = 0, shift = 0; taken < nibbles && shift < MAX_BITS; shift += 3) {
      const nibble = (bytes[(taken >> 1) ^ 3] as number) >> (taken & 1 ? 0 : 4);
      taken++;
      value |= (nibble & 7) << shift;
      if ((nibble & 8) === 0) return value;
    }
    throw new Error("the RVL depth is cut short or damaged");
  };
  const depths = new Uint16Array(count);
  for (let at = 0, depth = 0; at < count; ) {
    at += next();
    const end = at + next();
    if (end > count) throw new Error("the RVL depth has more pixels than its size");
    for (; at < end; at++) {
      const zigzag = next();
      depth += zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
      depths[at] = depth;
    }
  }
  return depths;
}
