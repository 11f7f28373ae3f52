import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../core/errors.js";
import { nameOf, type Port } from "./port.js";
import type { SerialSettings } from "./settings.js";

export interface Exchange<T> {
  readonly request: Buffer;
  readonly replyBytes: number;
  /** The reply, from wherever it lies among noise and other frames. */
  find(received: Buffer): T | undefined;
  /** For the message if none comes: "servo 3". */
  silent(received: Buffer): string;
  /** The silence that the device needs before it. */
  readonly gapMs?: number;
}

const BITS_PER_BYTE = 10;

class Withdrawn extends Error {}

/** Some half-duplex adapters hear themselves, and a Feetech request is also a well-formed reply. */
function withoutEcho(received: Buffer, request: Buffer): Buffer {
  const at = received.indexOf(request);
  return at < 0 ? received : withoutEcho(received.subarray(at + request.length), request);
}

/** Requests and their replies, one at a time, each with a deadline and bounded retries. Failures are `Refusal`s. */
export class Link {
  readonly name: string;
  #endedAt = Number.NEGATIVE_INFINITY;
  /** A request that was sent twice, and until when its other reply may come. */
  #doubt: { readonly request: Buffer; readonly until: number } | undefined;
  #wanted = (): boolean => true;

  constructor(
    private readonly port: Port,
    private readonly settings: Pick<SerialSettings, "replySeconds" | "attempts">,
  ) {
    this.name = nameOf(port.settings);
  }

  /** For a request that has no reply. */
  tell(request: Buffer): void {
    if (!this.#wanted()) throw new Withdrawn();
    this.port.write(request);
  }

  async ask<T>(exchange: Exchange<T>): Promise<T> {
    const { request, replyBytes, gapMs = 0 } = exchange;
    const { baud } = this.port.settings;
    const waitMs = 1000 * (this.settings.replySeconds + (BITS_PER_BYTE * (request.length + replyBytes)) / baud);
    // A reply does not say what it answers, so a late one must pass before something else is asked.
    if (this.#doubt?.request.equals(request) === false) await this.#until(this.#doubt.until);
    let heard: Buffer = Buffer.alloc(0);
    for (let attempt = 1; attempt <= this.settings.attempts; attempt++) {
      await this.#until(this.#endedAt + gapMs);
      this.tell(request);
      const reply = await this.#await(exchange, waitMs);
      this.#endedAt = performance.now();
      if (attempt > 1) this.#doubt = { request, until: this.#endedAt + waitMs };
      if (reply !== undefined) return reply;
      heard = withoutEcho(this.port.received, request);
    }
    throw new Refusal(
      "noReply",
      `${this.name}: ${exchange.silent(heard)} gave no ${heard.length > 0 ? "sound " : ""}reply at ${baud} baud. ` +
        "Check its power, its cable, its id and its baud rate.",
    );
  }

  /** Does the work, but sends no more of it once it is not `wanted`. Says whether it was all sent. */
  async while(wanted: () => boolean, work: () => Promise<void>): Promise<boolean> {
    this.#wanted = wanted;
    try {
      await work();
      return true;
    } catch (error) {
      if (error instanceof Withdrawn) return false;
      throw error;
    } finally {
      this.#wanted = () => true;
    }
  }

  async #until(time: number): Promise<void> {
    while (performance.now() < time) await sleep(time - performance.now());
  }

  async #await<T>({ request, find }: Exchange<T>, waitMs: number): Promise<T | undefined> {
    const { port } = this;
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      // If this thread was the slow one, the reply is there.
      port.drain();
      port.onChange();
    }, waitMs);
    try {
      for (;;) {
        await new Promise<void>((resolve) => {
          port.onChange = resolve;
        });
        const reply = find(withoutEcho(port.received, request));
        if (reply === undefined && port.lost) throw port.lost;
        if (reply !== undefined || late) return reply;
      }
    } finally {
      clearTimeout(timer);
    }
  }
}

/** The first frame that `read` accepts, trying each place where `start` occurs. */
export function scan<T>(
  received: Buffer,
  start: readonly number[],
  read: (rest: Buffer) => T | undefined,
): T | undefined {
  const mark = Buffer.from(start);
  for (let at = received.indexOf(mark); at >= 0; at = received.indexOf(mark, at + 1)) {
    const found = read(received.subarray(at));
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Low byte first, in two's complement. */
export const littleEndian = (value: number, bytes: number): number[] =>
  Array.from({ length: bytes }, (_, index) => (value >> (8 * index)) & 0xff);
