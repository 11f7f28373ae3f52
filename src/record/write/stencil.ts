import { rosType, type Stamp, type TypeName } from "../ros-types.js";

/** After CDR's own four bytes. */
const STAMP_OFFSET = 4;
/** Its bytes are no UTF-8, so no name can hold them. */
const markOf = (index: number): Buffer => Buffer.from([index, 0xff, 0xfe, 0xff, 0xfe, 0xff, 0xfe, 0x40]);

/** A stamped message in which only the stamp and some doubles change. Filling it in is far cheaper than encoding it. */
export class Stencil {
  readonly #bytes: Buffer;
  readonly #offsets: readonly number[];

  /** @param messageOf gives the message with these `count` values in it. */
  constructor(
    readonly type: TypeName,
    count: number,
    messageOf: (values: number[]) => object,
  ) {
    const marks = Array.from({ length: count }, (_, index) => markOf(index));
    const bytes = Buffer.from(rosType(type).writer.writeMessage(messageOf(marks.map((mark) => mark.readDoubleLE()))));
    this.#bytes = bytes;
    this.#offsets = marks.map((mark) => bytes.indexOf(mark));
  }

  /** Values that the message has no place for are left out. */
  fill({ sec, nanosec }: Stamp, ...runs: readonly ArrayLike<number>[]): Uint8Array {
    const bytes = Buffer.from(this.#bytes);
    let next = 0;
    // A driver's stamp from another clock may not fit, and must not cost the tape.
    bytes.writeInt32LE(sec | 0, STAMP_OFFSET);
    bytes.writeUInt32LE(nanosec >>> 0, STAMP_OFFSET + 4);
    for (const run of runs) {
      for (let i = 0; i < run.length; i++) {
        const offset = this.#offsets[next++] ?? -1;
        if (offset >= 0) bytes.writeDoubleLE(run[i] as number, offset);
      }
    }
    return bytes;
  }
}
