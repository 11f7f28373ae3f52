import { ftruncateSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";
import zstd from "@foxglove/wasm-zstd";
import { McapChunkBuilder, McapRecordBuilder, type McapTypes, type TypedMcapRecord } from "@mcap/core";
import { PREFIX, type Role } from "../format.js";
import { rosType, type TypeName } from "../ros-types.js";
import { bareEnding, type Summary } from "./summary.js";

export interface Outgoing {
  /** Less the prefix. */
  readonly topic: string;
  readonly type: TypeName;
  readonly role: Role;
  readonly logTime: bigint;
  readonly sequence: number;
  readonly data: Uint8Array;
}

const USUAL_LEVEL = 1;
/** It only finds repeats, and is five times as fast. */
const HURRIED_LEVEL = -2;
/** A camera's noise does not pack. After a chunk of this size that keeps this share of it, the next few are hurried. */
const NOISY = { bytes: 800_000, share: 0.85, chunks: 30 };

/**
 * Adds chunks to an MCAP file. Each write carries a footer that the next one replaces, so the file is whole between
 * any two, and a write that fails is taken back. It blocks: keep it off the main thread. Await `zstd.isLoaded` first.
 */
export class McapFile {
  readonly #schemas = new Map<TypeName, number>();
  readonly #channels = new Map<string, number>();
  readonly #builder = new McapRecordBuilder();
  readonly #chunk = new McapChunkBuilder({ useMessageIndex: true });
  /** Declared, and not yet on the disk. */
  #unwritten: TypedMcapRecord[] = [];
  #toHurry = 0;

  /** @param dataEnd where the bare ending starts. */
  constructor(
    private readonly fd: number,
    public dataEnd: number,
    private readonly summary: Summary,
  ) {}

  append(messages: readonly Outgoing[]): void {
    if (messages.length === 0) return;
    const chunk = this.#chunk;
    chunk.reset();
    for (const message of messages) {
      const { sequence, logTime, data } = message;
      chunk.addMessage({ channelId: this.#channelOf(message), sequence, logTime, publishTime: logTime, data });
    }
    // Each reading of it is a copy.
    const { buffer } = chunk;
    const packed: McapTypes.Chunk = {
      messageStartTime: chunk.messageStartTime,
      messageEndTime: chunk.messageEndTime,
      uncompressedSize: BigInt(chunk.byteLength),
      uncompressedCrc: crc32(buffer),
      compression: "zstd",
      records: this.#compress(buffer),
    };
    const records: TypedMcapRecord[] = [
      ...this.#unwritten,
      { type: "Chunk", ...packed },
      ...[...chunk.indices].map((index) => ({ type: "MessageIndex" as const, ...index })),
    ];
    this.#builder.reset();
    const placed = records.map((record) => [record, Number(this.#build(record))] as const);
    this.#replaceEnding(Buffer.concat([this.#builder.buffer, bareEnding()]));
    this.#unwritten = [];
    for (const [record, bytes] of placed) {
      this.summary.note(record, this.dataEnd, bytes);
      this.dataEnd += bytes;
    }
  }

  /** Writes the index. Nothing may be appended after it. */
  finish(): void {
    this.#replaceEnding(this.summary.ending(this.dataEnd));
  }

  #compress(bytes: Uint8Array): Uint8Array {
    const large = bytes.length >= NOISY.bytes;
    if (large && this.#toHurry-- > 0) return zstd.compress(bytes, HURRIED_LEVEL);
    const packed = zstd.compress(bytes, USUAL_LEVEL);
    if (large && packed.length > NOISY.share * bytes.length) this.#toHurry = NOISY.chunks;
    return packed;
  }

  #replaceEnding(bytes: Uint8Array): void {
    try {
      this.#write(bytes);
    } catch (error) {
      // The old ending's place is still allotted, so this works on a full disk too.
      const ending = bareEnding();
      ftruncateSync(this.fd, this.dataEnd + ending.length);
      this.#write(ending);
      throw error;
    }
  }

  #write(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.fd, bytes, done, bytes.length - done, this.dataEnd + done);
    }
  }

  #build(record: TypedMcapRecord): bigint {
    if (record.type === "Schema") return this.#builder.writeSchema(record);
    if (record.type === "Channel") return this.#builder.writeChannel(record);
    if (record.type === "Chunk") return this.#builder.writeChunk(record);
    return record.type === "MessageIndex" ? this.#builder.writeMessageIndex(record) : 0n;
  }

  #channelOf({ topic, type, role }: Outgoing): number {
    const known = this.#channels.get(topic);
    if (known !== undefined) return known;
    const id = this.#channels.size + 1;
    const schemaId = this.#schemaOf(type);
    // rosbag2 looks for the second key.
    const metadata = new Map([
      ["pawl", role],
      ["offered_qos_profiles", ""],
    ]);
    this.#channels.set(topic, id);
    this.#unwritten.push({ type: "Channel", id, schemaId, topic: PREFIX + topic, messageEncoding: "cdr", metadata });
    return id;
  }

  #schemaOf(type: TypeName): number {
    const known = this.#schemas.get(type);
    if (known !== undefined) return known;
    const id = this.#schemas.size + 1;
    const { name, schema } = rosType(type);
    this.#schemas.set(type, id);
    this.#unwritten.push({ type: "Schema", id, name, encoding: "ros2msg", data: Buffer.from(schema) });
    return id;
  }
}
