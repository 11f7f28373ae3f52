// The packets of Feetech's STS servos.
import { type Link, scan } from "./link.js";

const [READ, WRITE, SYNC_READ, SYNC_WRITE] = [2, 3, 0x82, 0x83];
const EVERYONE = 0xfe;

const checksumOf = (bytes: Iterable<number>): number => ~[...bytes].reduce((sum, byte) => sum + byte, 0) & 0xff;

function packet(id: number, body: readonly number[]): Buffer {
  const bytes = [id, body.length + 1, ...body];
  return Buffer.from([0xff, 0xff, ...bytes, checksumOf(bytes)]);
}

/** The error byte is left out: it repeats the status register, which each reading includes. */
const dataIn = (received: Buffer, id: number, length: number): Buffer | undefined =>
  scan(received, [0xff, 0xff, id, length + 2], (rest) =>
    rest[5 + length] === checksumOf(rest.subarray(2, 5 + length)) ? rest.subarray(5, 5 + length) : undefined,
  );

function exchange(link: Link, request: Buffer, ids: readonly number[], length: number): Promise<Buffer[]> {
  return link.ask({
    request,
    replyBytes: ids.length * (6 + length),
    find(received) {
      const found = ids.flatMap((id) => dataIn(received, id, length) ?? []);
      return found.length === ids.length ? found : undefined;
    },
    silent: (received) => `servo ${ids.filter((id) => !dataIn(received, id, length)).join(", ")}`,
  });
}

export const read = async (link: Link, id: number, address: number, length: number): Promise<Buffer> =>
  (await exchange(link, packet(id, [READ, address, length]), [id], length))[0] as Buffer;

export async function write(link: Link, id: number, address: number, bytes: readonly number[]): Promise<void> {
  await exchange(link, packet(id, [WRITE, address, ...bytes]), [id], 0);
}

/** In the order of `ids`. */
export const syncRead = (link: Link, ids: readonly number[], address: number, length: number): Promise<Buffer[]> =>
  exchange(link, packet(EVERYONE, [SYNC_READ, address, length, ...ids]), ids, length);

/** Each row is an id and then its bytes. No servo replies, so only a later reading shows that it arrived. */
export function syncWrite(link: Link, address: number, rows: readonly (readonly number[])[]): void {
  const [first] = rows;
  if (first) link.tell(packet(EVERYONE, [SYNC_WRITE, address, first.length - 1, ...rows.flat()]));
}
