import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { McapRecordBuilder, Opcode } from "@mcap/core";
import { messageOf, Refusal } from "../core/errors.js";
import { FORMAT_VERSION, type Header, LIBRARY } from "./format.js";
import { outerRecords, parseOne } from "./mcap/records.js";
import { Summary } from "./mcap/summary.js";

/** A recording's first bytes, and its index so far. */
export function openingOf(header: Header): { bytes: Uint8Array; summary: Summary } {
  const builder = new McapRecordBuilder();
  const summary = new Summary();
  const text = JSON.stringify(header);
  const metadata = new Map([
    ["version", String(FORMAT_VERSION)],
    ["header", text],
    ["headerCrc", String(crc32(text))],
  ]);
  builder.writeMagic();
  builder.writeHeader({ profile: "ros2", library: LIBRARY });
  const offset = builder.length;
  const length = builder.writeMetadata({ name: LIBRARY, metadata });
  summary.note({ type: "Metadata", name: LIBRARY, metadata }, offset, Number(length));
  return { bytes: builder.buffer, summary };
}

/** Undefined for any file that Pawl did not write. */
export async function metadataOf(handle: FileHandle): Promise<ReadonlyMap<string, string> | undefined> {
  for await (const placed of outerRecords(handle)) {
    const record = placed.opcode === Opcode.HEADER || placed.opcode === Opcode.METADATA ? parseOne(placed) : undefined;
    if (record?.type === "Metadata" && record.name === LIBRARY) return record.metadata;
    if (record?.type !== "Header" || record.library !== LIBRARY) break;
  }
  return undefined;
}

/** Throws a `Refusal`; its code is `notARecording` for a file that can be read and is not Pawl's. */
export async function readHeader(file: string): Promise<Header> {
  let handle: FileHandle | undefined;
  try {
    handle = await open(file);
    const metadata = await metadataOf(handle);
    if (metadata === undefined) {
      throw new Refusal("notARecording", `${file} is no recording of Pawl's. Name an .mcap file that a run wrote.`);
    }
    const version = Number(metadata.get("version"));
    if (!(version >= 1 && version <= FORMAT_VERSION)) {
      const known = `this release reads up to version ${FORMAT_VERSION}`;
      throw new Refusal(
        "newerRecording",
        `${file} is in version ${version} of the format, and ${known}. Upgrade Pawl.`,
      );
    }
    const text = metadata.get("header") ?? "";
    const stated = metadata.get("headerCrc");
    if (stated !== undefined && stated !== String(crc32(text))) {
      throw new Refusal(
        "damagedRecording",
        `${file} has a damaged header, so its settings are unknown. Use another copy.`,
      );
    }
    const header = JSON.parse(text) as Header;
    if (version > 1) return header;
    return { ...header, arm: { ...header.arm, output: { ...header.arm.output, ignoresStalls: true } } };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "unreadableFile",
      `Cannot read ${file}: ${messageOf(error)}. Name an .mcap file that a run wrote.`,
    );
  } finally {
    await handle?.close();
  }
}
