import { type FileHandle, open, writeFile } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { MCAP_MAGIC, McapRecordBuilder, type McapTypes, Opcode, type TypedMcapRecord } from "@mcap/core";
import { messageOf, Refusal } from "../core/errors.js";
import { hasEnding, indexesOf, outerRecords, type Placed, parseOne, readAt } from "./mcap/records.js";
import { bareEnding, Summary } from "./mcap/summary.js";
import { decompressHandlers } from "./mcap/zstd.js";
import { isMarkedOpen } from "./open-mark.js";
import { readHeader } from "./opening.js";

/** More than one write can leave torn. Damage further from the end is something else, and is not cut off. */
const MAX_TORN_BYTES = 64 * 2 ** 20;
const FOOTER_BYTES = 29;

export const stillRecording = (file: string): Refusal =>
  new Refusal("stillRecording", `${file} is still being written. Wait until its run has ended.`);

/** Whether its writer closed it, or it was mended. */
export async function isIndexed(handle: FileHandle): Promise<boolean> {
  const length = FOOTER_BYTES + MCAP_MAGIC.length;
  const end = await readAt(handle, Math.max(0, (await handle.stat()).size - length), length);
  return (
    end.subarray(FOOTER_BYTES).equals(Buffer.from(MCAP_MAGIC)) &&
    end[0] === Opcode.FOOTER &&
    end.readBigUInt64LE(9) > 0n
  );
}

/** Undefined unless it is sound: after a power cut, a chunk may have its length and not its bytes. */
async function unpacked(chunk: McapTypes.Chunk): Promise<Uint8Array | undefined> {
  const unpack = (await decompressHandlers())[chunk.compression];
  try {
    const bytes = unpack?.(chunk.records, chunk.uncompressedSize);
    return bytes && crc32(bytes) === chunk.uncompressedCrc ? bytes : undefined;
  } catch {
    return undefined;
  }
}

interface Survey {
  readonly summary: Summary;
  readonly dataEnd: number;
  /** Whether the records' lengths lead to the ending. */
  readonly reachedEnd: boolean;
  /** Whether all that lies before the ending is sound, too. */
  readonly ended: boolean;
  /** Those of the last chunk that were torn off. They belong at `dataEnd`, and the summary has them. */
  readonly indexes: Uint8Array;
}

/** Indexes the records that are whole. */
async function survey(handle: FileHandle): Promise<Survey> {
  const summary = new Summary();
  let dataEnd = 0;
  let ended = false;
  /** From the latest chunk on. */
  let latest: [TypedMcapRecord, Placed][] = [];
  const keep = (): void => {
    for (const [record, { offset, bytes }] of latest) {
      summary.note(record, offset, bytes.length);
      dataEnd = offset + bytes.length;
    }
    latest = [];
  };
  for await (const placed of outerRecords(handle)) {
    const record = parseOne(placed);
    ended = record?.type === "DataEnd";
    if (record === undefined || ended) break;
    if (record.type === "Chunk") keep();
    latest.push([record, placed]);
  }
  const first = latest[0]?.[0];
  const messages = first?.type === "Chunk" ? await unpacked(first) : new Uint8Array();
  const builder = new McapRecordBuilder();
  if (messages === undefined) return { summary, dataEnd, reachedEnd: ended, ended: false, indexes: builder.buffer };
  const indexed = new Set(latest.flatMap(([record]) => (record.type === "MessageIndex" ? record.channelId : [])));
  keep();
  for (const index of indexesOf(messages).filter(({ channelId }) => !indexed.has(channelId)))
    summary.note(
      { type: "MessageIndex", ...index },
      dataEnd + builder.length,
      Number(builder.writeMessageIndex(index)),
    );
  return { summary, dataEnd, reachedEnd: ended, ended, indexes: builder.buffer };
}

async function mend(file: string, handle: FileHandle): Promise<number> {
  const { summary, dataEnd, ended, reachedEnd, indexes } = await survey(handle);
  const torn = ended ? 0 : (await handle.stat()).size - dataEnd;
  if (torn > MAX_TORN_BYTES) throw new Error(`it is damaged at byte ${dataEnd}, far from its end`);
  if (!reachedEnd && (await hasEnding(handle))) throw new Error(`it is damaged at byte ${dataEnd}, and not torn`);
  if (torn > 0) await writeFile(`${file}.torn`, await readAt(handle, dataEnd, torn), { flag: "a", flush: true });
  // The short ending goes first, so that the file is whole even if the index does not fit on the disk.
  for (const ending of [bareEnding(), Buffer.concat([indexes, summary.ending(dataEnd + indexes.length)])]) {
    const { bytesWritten } = await handle.write(ending, 0, ending.length, dataEnd);
    if (bytesWritten < ending.length) {
      await handle.write(bareEnding(), 0, undefined, dataEnd);
      await handle.truncate(dataEnd + bareEnding().length);
      throw new Error("the disk is full");
    }
    await handle.truncate(dataEnd + ending.length);
  }
  await handle.datasync();
  return torn;
}

/** Moves a torn last write to FILE.torn, and gives the recording its index. Throws a `Refusal`. */
export async function mendRecording(file: string): Promise<{ mended: boolean; tornBytes: number }> {
  await readHeader(file);
  let handle: FileHandle | undefined;
  try {
    handle = await open(file, "r+");
    if (await isMarkedOpen(handle)) throw stillRecording(file);
    return (await isIndexed(handle))
      ? { mended: false, tornBytes: 0 }
      : { mended: true, tornBytes: await mend(file, handle) };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "badRecording",
      `Cannot mend ${file}: ${messageOf(error)}. Pawl still reads what is whole of it.`,
    );
  } finally {
    await handle?.close();
  }
}
