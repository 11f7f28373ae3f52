import type { FileHandle } from "node:fs/promises";
import { MCAP_MAGIC, McapStreamReader, type McapTypes, Opcode, type TypedMcapRecord } from "@mcap/core";

/** Far above a chunk of one frame of the largest size that Pawl takes. */
export const MAX_RECORD_BYTES = 2 ** 30;
const PREAMBLE_BYTES = 9;
/** In a message, after its channel and its sequence number. */
const LOG_TIME_AT = PREAMBLE_BYTES + 6;
/** Most records are small, and each read is a trip through the thread pool. */
const READ_AHEAD_BYTES = 1 << 18;

export interface Placed {
  readonly opcode: number;
  readonly offset: number;
  /** With its opcode and length. */
  readonly bytes: Buffer;
}

export async function readAt(handle: FileHandle, offset: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** Whether its last bytes are those of a whole MCAP file. */
export async function hasEnding(handle: FileHandle): Promise<boolean> {
  const { length } = MCAP_MAGIC;
  const end = await readAt(handle, Math.max(length, (await handle.stat()).size - length), length);
  return end.equals(Buffer.from(MCAP_MAGIC));
}

/** The outermost records, up to the end of the data or the first that is torn. Nothing, if it is no MCAP file. */
export async function* outerRecords(handle: FileHandle): AsyncGenerator<Placed> {
  const { size } = await handle.stat();
  let ahead: { offset: number; bytes: Buffer } = { offset: 0, bytes: Buffer.alloc(0) };
  const read = async (offset: number, length: number): Promise<Buffer> => {
    if (offset + length > ahead.offset + ahead.bytes.length)
      ahead = { offset, bytes: await readAt(handle, offset, length + READ_AHEAD_BYTES) };
    return ahead.bytes.subarray(offset - ahead.offset, offset - ahead.offset + length);
  };
  if (!(await read(0, MCAP_MAGIC.length)).equals(Buffer.from(MCAP_MAGIC))) return;
  for (let offset = MCAP_MAGIC.length; offset + PREAMBLE_BYTES <= size; ) {
    const preamble = await read(offset, PREAMBLE_BYTES);
    const opcode = preamble.readUInt8(0);
    const length = PREAMBLE_BYTES + Number(preamble.readBigUInt64LE(1));
    if (opcode < Opcode.MIN || opcode > Opcode.MAX || length > Math.min(MAX_RECORD_BYTES, size - offset)) return;
    yield { opcode, offset, bytes: await read(offset, length) };
    if (opcode === Opcode.DATA_END) return;
    offset += length;
  }
}

/** From the unpacked records of a chunk. The library's reader would want their channels first. */
export function indexesOf(records: Uint8Array): McapTypes.MessageIndex[] {
  const bytes = Buffer.from(records.buffer, records.byteOffset, records.length);
  const indexes = new Map<number, McapTypes.MessageIndex>();
  for (let at = 0; at < bytes.length; at += PREAMBLE_BYTES + Number(bytes.readBigUInt64LE(at + 1))) {
    if (bytes[at] !== Opcode.MESSAGE) continue;
    const channelId = bytes.readUInt16LE(at + PREAMBLE_BYTES);
    const index = indexes.get(channelId) ?? { channelId, records: [] };
    index.records.push([bytes.readBigUInt64LE(at + LOG_TIME_AT), BigInt(at)]);
    indexes.set(channelId, index);
  }
  return [...indexes.values()];
}

/** A chunk is left packed. Undefined for a record that is malformed. */
export function parseOne({ bytes }: Placed): TypedMcapRecord | undefined {
  const reader = new McapStreamReader({ noMagicPrefix: true, includeChunks: true });
  reader.append(bytes);
  try {
    return reader.nextRecord();
  } catch {
    return undefined;
  }
}
