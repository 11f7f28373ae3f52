import { createRequire } from "node:module";
import type Lz4 from "@foxglove/wasm-lz4";
import zstd from "@foxglove/wasm-zstd";
import type { DecompressHandlers } from "@mcap/core";

/** rosbag2 writes chunks of under a megabyte, or of one message. */
export const MAX_BAG_RECORD_BYTES = 256 * 2 ** 20;
const ZSTD_MAGIC = 0xfd2fb528;
const LZ4 = "@foxglove/wasm-lz4";
const require = createRequire(import.meta.url);

export function bounded(size: number): number {
  if (size > MAX_BAG_RECORD_BYTES)
    throw new Error(`a record has ${size} bytes, and the limit is ${MAX_BAG_RECORD_BYTES}`);
  return size;
}

export async function chunkUnpackers(): Promise<DecompressHandlers> {
  const lz4: typeof Lz4 = require(LZ4);
  await Promise.all([zstd.isLoaded, lz4.isLoaded]);
  return {
    zstd: (bytes, size) => zstd.decompress(bytes, bounded(Number(size))),
    lz4: (bytes, size) => {
      try {
        return lz4(bytes, bounded(Number(size)));
      } catch (error) {
        // The library keeps one context, which a bad chunk spoils for every later bag.
        delete require.cache[require.resolve(LZ4)];
        throw error;
      }
    },
  };
}

/** From the frame's header, as RFC 8878 lays it out. */
function contentSize(frame: Buffer): number {
  const descriptor = frame.readUInt8(4);
  const oneSegment = (descriptor >> 5) & 1;
  const width = descriptor >> 6 ? 2 ** (descriptor >> 6) : oneSegment;
  if (width === 0) throw new Error("a compressed message does not state its size");
  const at = 6 - oneSegment + ((2 ** (descriptor & 3)) >> 1);
  if (width === 8) return Number(frame.readBigUInt64LE(at));
  return frame.readUIntLE(at, width) + (width === 2 ? 256 : 0);
}

/** Undoes rosbag2's `--compression-mode message`. CDR begins with a zero, so the two cannot be confused. */
export function unpackMessage(data: Uint8Array): Buffer {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (bytes.length < 6 || bytes.readUInt32LE(0) !== ZSTD_MAGIC) return bytes;
  return zstd.decompress(bytes, bounded(contentSize(bytes)));
}
