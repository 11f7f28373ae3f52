import { type FileHandle, open } from "node:fs/promises";
import { MCAP_MAGIC, Opcode } from "@mcap/core";
import { messageOf, Refusal } from "../core/errors.js";
import { outerRecords, parseOne, readAt } from "./mcap/records.js";
import { bareEnding, Summary } from "./mcap/summary.js";
import { readHeader } from "./opening.js";

/** More than one write can leave torn. Damage further from the end is something else, and is not cut off. */
const MAX_TORN_BYTES = 64 * 2 ** 20;
const FOOTER_BYTES = 29;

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

async function mend(handle: FileHandle): Promise<number> {
  const summary = new Summary();
  let dataEnd = 0;
  let whole = false;
  for await (const placed of outerRecords(handle)) {
    whole = placed.opcode === Opcode.DATA_END;
    const record = whole ? undefined : parseOne(placed);
    if (record === undefined) break;
    summary.note(record, placed.offset, placed.bytes.length);
    dataEnd = placed.offset + placed.bytes.length;
  }
  const torn = whole ? 0 : (await handle.stat()).size - dataEnd;
  if (torn > MAX_TORN_BYTES) throw new Error(`it is damaged at byte ${dataEnd}, far from its end`);
  // The short ending goes first, so that the file is whole even if the index does not fit on the disk.
  for (const ending of [bareEnding(), summary.ending(dataEnd)]) {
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

/** Cuts a torn last write off a recording that nothing writes any more, and gives it its index. Throws a `Refusal`. */
export async function mendRecording(file: string): Promise<{ mended: boolean; tornBytes: number }> {
  await readHeader(file);
  let handle: FileHandle | undefined;
  try {
    handle = await open(file, "r+");
    return (await isIndexed(handle))
      ? { mended: false, tornBytes: 0 }
      : { mended: true, tornBytes: await mend(handle) };
  } catch (error) {
    throw new Refusal(
      "badRecording",
      `Cannot mend ${file}: ${messageOf(error)}. Pawl still reads what is whole of it.`,
    );
  } finally {
    await handle?.close();
  }
}
