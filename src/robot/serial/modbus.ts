// Modbus RTU, as far as a Robotiq speaks it.
import { Refusal } from "../../core/errors.js";
import { type Link, littleEndian, scan } from "./link.js";

const READ_INPUTS = 4;
const WRITE_REGISTERS = 16;
const EXCEPTION = 0x80;
const GAP_MS = 5;

function crcOf(bytes: Iterable<number>): number {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return crc;
}

const word = (value: number): number[] => littleEndian(value, 2).reverse();

/** Gives the reply's bytes between `start` and its CRC. */
async function exchange(link: Link, id: number, body: number[], start: number[], length: number): Promise<Buffer> {
  const request = Buffer.from([id, ...body, ...littleEndian(crcOf([id, ...body]), 2)]);
  // With its own CRC behind it, a sound frame sums to zero.
  const frameIn = (received: Buffer, head: number[], bytes: number): Buffer | undefined =>
    scan(received, [id, ...head], (rest) => {
      const frame = rest.subarray(0, head.length + bytes + 3);
      return frame.length === head.length + bytes + 3 && crcOf(frame) === 0 ? frame : undefined;
    });
  const frame = await link.ask({
    request,
    replyBytes: start.length + length + 3,
    gapMs: GAP_MS,
    find: (received) => frameIn(received, start, length) ?? frameIn(received, [EXCEPTION | request.readUInt8(1)], 1),
    silent: () => `the gripper with id ${id}`,
  });
  if (frame.readUInt8(1) < EXCEPTION) return frame.subarray(1 + start.length, -2);
  throw new Refusal("wrongDevice", `${link.name} answered with Modbus exception ${frame[2]}. Is it a Robotiq gripper?`);
}

export const readRegisters = (link: Link, id: number, address: number, count: number): Promise<Buffer> =>
  exchange(link, id, [READ_INPUTS, ...word(address), ...word(count)], [READ_INPUTS, 2 * count], 2 * count);

export async function writeRegisters(link: Link, id: number, address: number, bytes: readonly number[]): Promise<void> {
  const head = [WRITE_REGISTERS, ...word(address), ...word(bytes.length / 2)];
  await exchange(link, id, [...head, bytes.length, ...bytes], head, 0);
}
