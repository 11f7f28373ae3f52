// Dynamixel Protocol 2.0.
import { Refusal } from "../../core/errors.js";
import { type Link, littleEndian, scan } from "./link.js";

const HEADER = [0xff, 0xff, 0xfd, 0];
const [READ, WRITE, REBOOT, STATUS] = [2, 3, 8, 0x55];
const ERRORS = ["", "failure", "instruction", "CRC", "range", "length", "limit", "access"];
const BAD_CRC = 3;
/** The rest of the error byte says only that there is a hardware error, which each reading looks up anyway. */
const ERROR_NUMBER = 0x7f;

function crcOf(bytes: Iterable<number>): number {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc & 0x8000 ? (crc << 1) ^ 0x8005 : crc << 1) & 0xffff;
  }
  return crc;
}

// A body never looks like a header: an FD follows each FF FF FD in it.
const replaced = (bytes: Buffer, from: string, to: string): Buffer =>
  Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");
const [PLAIN, STUFFED] = ["\xff\xff\xfd", "\xff\xff\xfd\xfd"];

function packet(id: number, body: readonly number[]): Buffer {
  const stuffed = replaced(Buffer.from(body), PLAIN, STUFFED);
  const bytes = [...HEADER, id, ...littleEndian(stuffed.length + 2, 2), ...stuffed];
  return Buffer.from([...bytes, ...littleEndian(crcOf(bytes), 2)]);
}

function statusIn(rest: Buffer, length: number): { error: number; data: Buffer } | undefined {
  const end = rest.length < 11 ? Infinity : 5 + rest.readUInt16LE(5);
  if (end < 9 || rest.length < end + 2 || rest[7] !== STATUS) return undefined;
  if (crcOf(rest.subarray(0, end)) !== rest.readUInt16LE(end)) return undefined;
  const body = replaced(rest.subarray(8, end), STUFFED, PLAIN);
  const [error, data] = [body.readUInt8(0) & ERROR_NUMBER, body.subarray(1)];
  // A request that was damaged on its way is worth sending again.
  return error === BAD_CRC || (error === 0 && data.length !== length) ? undefined : { error, data };
}

async function exchange(link: Link, id: number, body: readonly number[], length: number): Promise<Buffer> {
  const { error, data } = await link.ask({
    request: packet(id, body),
    replyBytes: 11 + length,
    find: (received) => scan(received, [...HEADER, id], (rest) => statusIn(rest, length)),
    silent: () => `servo ${id}`,
  });
  if (error === 0) return data;
  throw new Refusal(
    "wrongDevice",
    `${link.name}: servo ${id} refused a request for address ${body[1]} with a ${ERRORS[error] ?? error} error. ` +
      "Check that both of the gripper's positions are within the servo's own limits.",
  );
}

export const read = (link: Link, id: number, address: number, length: number): Promise<Buffer> =>
  exchange(link, id, [READ, ...littleEndian(address, 2), ...littleEndian(length, 2)], length);

export async function write(link: Link, id: number, address: number, value: number, length: number): Promise<void> {
  await exchange(link, id, [WRITE, ...littleEndian(address, 2), ...littleEndian(value, length)], 0);
}

export async function reboot(link: Link, id: number): Promise<void> {
  await exchange(link, id, [REBOOT], 0);
}
