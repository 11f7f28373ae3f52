import zstd from "@foxglove/wasm-zstd";
import type { McapTypes } from "@mcap/core";
import { MAX_RECORD_BYTES } from "./records.js";

function unpack(packed: Uint8Array, size: bigint): Uint8Array {
  if (size > MAX_RECORD_BYTES) throw new RangeError(`a chunk claims ${size} bytes`);
  return zstd.decompress(packed, Number(size));
}

export async function decompressHandlers(): Promise<McapTypes.DecompressHandlers> {
  await zstd.isLoaded;
  return { zstd: unpack };
}
