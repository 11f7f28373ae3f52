import { type FileHandle, open } from "node:fs/promises";
import {
  type DecompressHandlers,
  hasMcapPrefix,
  McapIndexedReader,
  McapStreamReader,
  type TypedMcapRecord,
} from "@mcap/core";
import { messageOf, Refusal } from "../../core/errors.js";
import { readAt } from "../mcap/records.js";
import { bounded, chunkUnpackers, MAX_BAG_RECORD_BYTES, unpackMessage } from "./unpack.js";

export interface BagMessage {
  readonly topic: string;
  /** When the recorder took it, in seconds on the recorder's clock. */
  readonly loggedAt: number;
  readonly bytes: Buffer;
}

export interface Topic {
  readonly type: string;
  readonly encoding: string;
}

const READ_BYTES = 2 ** 20;

/** Undefined for a file that was cut short, or written without an index. */
async function indexOf(handle: FileHandle, unpackers: DecompressHandlers): Promise<McapIndexedReader | undefined> {
  const readable = {
    size: async () => (await handle.stat({ bigint: true })).size,
    read: (offset: bigint, size: bigint) => readAt(handle, Number(offset), bounded(Number(size))),
  };
  const index = await McapIndexedReader.Initialize({ readable, decompressHandlers: unpackers }).catch(() => undefined);
  const chunks = index?.chunkIndexes.filter(({ messageEndTime }) => messageEndTime > 0n) ?? [];
  const whole = chunks.length > 0 && chunks.every(({ messageIndexLength }) => messageIndexLength > 0n);
  return whole && index?.channelsById.size ? index : undefined;
}

/** One MCAP file of a bag. With an index it is read in the order of its log times, and without in the file's. */
export class BagFile {
  /** Those with at least one message. */
  readonly topics = new Map<string, Topic>();
  /** Why the last reading ended early, if it did. */
  damage: string | undefined;
  readonly #topicOf = new Map<number, string>();

  static async open(path: string): Promise<BagFile> {
    const handle = await open(path).catch((error) => {
      throw new Refusal("badBag", `Cannot read ${path}: ${messageOf(error)}. Name an MCAP file or a folder.`);
    });
    try {
      const head = await readAt(handle, 0, 8);
      if (head.length < 8 || !hasMcapPrefix(new DataView(head.buffer))) {
        throw new Refusal("badBag", `${path} is not an MCAP file. Record with: ros2 bag record --storage mcap`);
      }
      const unpackers = await chunkUnpackers();
      const file = new BagFile(path, handle, unpackers, await indexOf(handle, unpackers));
      await file.#survey();
      return file;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  private constructor(
    readonly path: string,
    private readonly handle: FileHandle,
    private readonly unpackers: DecompressHandlers,
    private readonly index: McapIndexedReader | undefined,
  ) {}

  /** Ends early, and sets `damage`, where the file is cut short or cannot be read. */
  async *messages(topics: ReadonlySet<string>): AsyncGenerator<BagMessage> {
    try {
      for await (const record of this.index?.readMessages({ topics: [...topics] }) ?? this.#records()) {
        if (record.type !== "Message") continue;
        const topic = this.#topicOf.get(record.channelId);
        if (topic === undefined || !topics.has(topic)) continue;
        yield { topic, loggedAt: Number(record.logTime) / 1e9, bytes: unpackMessage(record.data) };
      }
    } catch (error) {
      this.damage = messageOf(error);
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  async *#records(): AsyncGenerator<TypedMcapRecord> {
    const reader = new McapStreamReader({ decompressHandlers: this.unpackers });
    for (let offset = 0; !reader.done(); offset += READ_BYTES) {
      const bytes = await readAt(this.handle, offset, READ_BYTES);
      if (bytes.length === 0 || reader.bytesRemaining() > MAX_BAG_RECORD_BYTES) throw new Error("it is cut short");
      reader.append(bytes);
      for (let record = reader.nextRecord(); record; record = reader.nextRecord()) yield record;
    }
  }

  async #survey(): Promise<void> {
    const { index } = this;
    const types = new Map<number, string>();
    const channels = new Map<number, Topic & { topic: string }>();
    const used = new Set(index?.chunkIndexes.flatMap(({ messageIndexOffsets }) => [...messageIndexOffsets.keys()]));
    const records = index ? [...index.schemasById.values(), ...index.channelsById.values()] : this.#records();
    try {
      for await (const record of records) {
        if (record.type === "Schema") types.set(record.id, record.name);
        else if (record.type === "Message") used.add(record.channelId);
        else if (record.type === "Channel") {
          const { id, topic, schemaId, messageEncoding } = record;
          channels.set(id, { topic, type: types.get(schemaId) ?? "", encoding: messageEncoding });
        }
      }
    } catch (error) {
      this.damage = messageOf(error);
    }
    for (const [id, { topic, type, encoding }] of channels) {
      if (!used.has(id)) continue;
      this.#topicOf.set(id, topic);
      this.topics.set(topic, { type, encoding });
    }
  }
}
