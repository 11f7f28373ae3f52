import { open } from "node:fs/promises";
import { McapStreamReader, type McapTypes, Opcode } from "@mcap/core";
import { messageOf } from "../core/errors.js";
import { type Entry, type Header, type Role, stamper } from "./format.js";
import { hasEnding, outerRecords } from "./mcap/records.js";
import { decompressHandlers } from "./mcap/zstd.js";
import { isMarkedOpen } from "./open-mark.js";
import { readHeader } from "./opening.js";
import { fromStamp, rosType, type Stamp } from "./ros-types.js";
import { Shelf } from "./shelf.js";

/** Something that the recording lacks. `at` and `until` are on the cell's clock. */
export interface Gap {
  readonly type: "gap";
  /** `dropped`: entries are missing between the two times. Nothing follows the other two. */
  readonly kind: "dropped" | "cutShort" | "damaged";
  readonly at: number;
  readonly until?: number;
  readonly message: string;
}

/** A camera's frame, or one that the policy was sent, as a JPEG or PNG file. */
export interface Picture {
  readonly type: "preview" | "policyPicture";
  readonly at: number;
  readonly camera: string;
  readonly format: "jpeg" | "png";
  readonly data: Uint8Array;
}

export type Item = Entry | Gap | Picture | { readonly type: "tape"; readonly at: number; readonly tape: Float64Array };

interface Compressed {
  readonly header: { readonly stamp: Stamp; readonly frame_id: string };
  readonly format: Picture["format"];
  readonly data: Uint8Array;
}

/** One of Pawl's recordings, read in order and in memory that does not grow with its length. */
export class Recording {
  /** While `items` is read, it holds the frames that the latest look or verdict names, if they were kept. */
  readonly shelf: Shelf;
  readonly #start: bigint;

  /** Throws a `Refusal`. */
  static async open(file: string): Promise<Recording> {
    return new Recording(file, await readHeader(file));
  }

  private constructor(
    readonly file: string,
    readonly header: Header,
  ) {
    this.shelf = new Shelf(stamper(header));
    this.#start = stamper(header)(header.origin);
  }

  /** All that happened. Whatever is missing or damaged is a `Gap`, never an exception. */
  async *items(): AsyncGenerator<Item> {
    let at = this.header.origin;
    let sequence = 0;
    try {
      for await (const [role, message] of this.#messages()) {
        const item = this.#decode(role, message);
        if (item === undefined) continue;
        if (role === "entry" || role === "tape") {
          const missing = message.sequence - sequence - 1;
          if (missing !== 0) {
            const text = `${missing} entries are missing: the disk was too slow or full, or the file was filtered`;
            yield { type: "gap", kind: "dropped", at, until: item.at, message: text };
          }
          [sequence, at] = [message.sequence, item.at];
        }
        yield item;
        if (item.type === "end") return;
      }
      yield {
        type: "gap",
        kind: "cutShort",
        at,
        message: "the recording stops before the run's end: Pawl was killed, is still running, or lost its disk",
      };
    } catch (error) {
      yield { type: "gap", kind: "damaged", at, message: `the rest of the file cannot be read: ${messageOf(error)}` };
    }
  }

  async *#messages(): AsyncGenerator<[Role, McapTypes.Message]> {
    const handle = await open(this.file);
    const reader = new McapStreamReader({ noMagicPrefix: true, decompressHandlers: await decompressHandlers() });
    const roles = new Map<number, Role>();
    try {
      // A file that grows meanwhile has an ending that the walk cannot reach.
      const whole = !(await isMarkedOpen(handle)) && (await hasEnding(handle));
      for await (const { opcode, bytes } of outerRecords(handle)) {
        if (opcode === Opcode.DATA_END) return;
        reader.append(bytes);
        for (let record = reader.nextRecord(); record; record = reader.nextRecord()) {
          if (record.type === "Channel") roles.set(record.id, record.metadata.get("pawl") as Role);
          const role = record.type === "Message" ? roles.get(record.channelId) : undefined;
          if (record.type === "Message" && role !== undefined && role !== "standard") yield [role, record];
        }
      }
      if (whole) throw new Error("a record's kind or length is wrong");
    } finally {
      await handle.close();
    }
  }

  #decode(role: Role, { data: bytes, logTime }: McapTypes.Message): Item | undefined {
    if (role === "entry")
      return JSON.parse(rosType("std_msgs/String").reader.readMessage<{ data: string }>(bytes).data);
    if (role === "tape") {
      const { data } = rosType("std_msgs/Float64MultiArray").reader.readMessage<{ data: Float64Array }>(bytes);
      return { type: "tape", at: this.#timeOf(logTime), tape: data };
    }
    if (role === "preview" || role === "policyPicture") {
      const { header, format, data } = rosType("sensor_msgs/CompressedImage").reader.readMessage<Compressed>(bytes);
      return { type: role, at: this.#timeOf(fromStamp(header.stamp)), camera: header.frame_id, format, data };
    }
    if (role === "evidence" || role === "evidenceDepth") this.shelf.put(bytes, role === "evidenceDepth");
    return undefined;
  }

  #timeOf(stamp: bigint): number {
    return this.header.origin + Number(stamp - this.#start) / 1e9;
  }
}
