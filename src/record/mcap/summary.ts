import { McapRecordBuilder, type McapTypes, Opcode, type TypedMcapRecord } from "@mcap/core";

/** Ends a file that has no index yet, so that it is whole as it stands. */
export function bareEnding(): Uint8Array {
  const builder = new McapRecordBuilder();
  builder.writeDataEnd({ dataSectionCrc: 0 });
  builder.writeFooter({ summaryStart: 0n, summaryOffsetStart: 0n, summaryCrc: 0 });
  builder.writeMagic();
  return builder.buffer;
}

/** The index of an MCAP file, gathered from its outermost records in order. */
export class Summary {
  readonly #schemas: McapTypes.Schema[] = [];
  readonly #channels: McapTypes.Channel[] = [];
  readonly #metadata: McapTypes.MetadataIndex[] = [];
  readonly #chunks: McapTypes.ChunkIndex[] = [];
  readonly #counts = new Map<number, bigint>();

  note(record: TypedMcapRecord, at: number, bytes: number): void {
    const [offset, length] = [BigInt(at), BigInt(bytes)];
    const chunk = this.#chunks.at(-1);
    if (record.type === "Schema") this.#schemas.push(record);
    else if (record.type === "Channel") this.#channels.push(record);
    else if (record.type === "Metadata") this.#metadata.push({ name: record.name, offset, length });
    else if (record.type === "Chunk") {
      const { messageStartTime, messageEndTime, compression, uncompressedSize } = record;
      this.#chunks.push({
        messageStartTime,
        messageEndTime,
        compression,
        uncompressedSize,
        compressedSize: BigInt(record.records.length),
        chunkStartOffset: offset,
        chunkLength: length,
        messageIndexOffsets: new Map(),
        messageIndexLength: 0n,
      });
    } else if (record.type === "MessageIndex" && chunk) {
      const { channelId, records } = record;
      chunk.messageIndexOffsets.set(channelId, offset);
      chunk.messageIndexLength += length;
      this.#counts.set(channelId, (this.#counts.get(channelId) ?? 0n) + BigInt(records.length));
    }
  }

  /** All that follows the data, which ends at `dataEnd`. */
  ending(dataEnd: number): Uint8Array {
    const builder = new McapRecordBuilder();
    const here = (): bigint => BigInt(dataEnd + builder.length);
    const groups: McapTypes.SummaryOffset[] = [];
    const group = <T>(groupOpcode: Opcode, all: readonly T[], write: (one: T) => bigint): void => {
      const groupStart = here();
      for (const one of all) write(one);
      if (all.length > 0) groups.push({ groupOpcode, groupStart, groupLength: here() - groupStart });
    };
    builder.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = here();
    group(Opcode.SCHEMA, this.#schemas, (one) => builder.writeSchema(one));
    group(Opcode.CHANNEL, this.#channels, (one) => builder.writeChannel(one));
    group(Opcode.STATISTICS, [this.#statistics()], (one) => builder.writeStatistics(one));
    group(Opcode.METADATA_INDEX, this.#metadata, (one) => builder.writeMetadataIndex(one));
    group(Opcode.CHUNK_INDEX, this.#chunks, (one) => builder.writeChunkIndex(one));
    const summaryOffsetStart = here();
    for (const one of groups) builder.writeSummaryOffset(one);
    builder.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
    builder.writeMagic();
    return builder.buffer;
  }

  #statistics(): McapTypes.Statistics {
    return {
      messageCount: [...this.#counts.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: this.#schemas.length,
      channelCount: this.#channels.length,
      attachmentCount: 0,
      metadataCount: this.#metadata.length,
      chunkCount: this.#chunks.length,
      // Log times never go back.
      messageStartTime: this.#chunks[0]?.messageStartTime ?? 0n,
      messageEndTime: this.#chunks.at(-1)?.messageEndTime ?? 0n,
      channelMessageCounts: this.#counts,
    };
  }
}
