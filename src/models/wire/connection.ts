import { type FaultCode, FaultError } from "../../core/faults.js";
import { secretsOf, serverText } from "../server-text.js";
import type { Endpoint } from "./endpoint.js";

/** The longest valid chunk takes under 20 kB, and the main thread has to decode whatever comes. */
export const MAX_REPLY_BYTES = 256 * 1024;

/** One socket's life. Most replies carry no request's number, so after any surprise it is ended and never used again. */
export abstract class Connection {
  readonly #secrets: readonly string[];
  /** The URL's other parts may hold secrets. */
  readonly #host: string;
  readonly #section: string;
  #waiter: { resolve(bytes: Buffer): void; reject(reason: unknown): void } | undefined;
  #ended: { readonly reason: unknown } | undefined;
  #stray: unknown;

  constructor(endpoint: Endpoint) {
    this.#secrets = secretsOf(endpoint);
    this.#host = new URL(endpoint.url).host;
    this.#section = endpoint.section ?? "policy";
  }

  get isEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** The server's next message: its greeting, or its answer to the last of `requests`. */
  next(...requests: readonly Uint8Array[]): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended.reason;
      this.#waiter = { resolve, reject };
      for (const request of requests) this.send(request);
    });
  }

  /** Rejects the wait, if there is one, with `reason`. Gives back the reason that came first. */
  end(reason: unknown): unknown {
    if (this.#ended) return this.#ended.reason;
    this.#ended = { reason };
    this.#waiter?.reject(reason);
    this.close();
    return reason;
  }

  /** Ends it with a fault; `said` is the server's text, or a library's. */
  fail(code: FaultCode, what: string, said = ""): unknown {
    const detail = said === "" ? "" : `: ${serverText(said, this.#secrets)}`;
    const reason = new FaultError(code, `${this.#host} ${what}${detail}`);
    // The server's own error says more than a stray message that came on its heels, before it was read.
    if (code === "policyFailed" && this.#ended && this.#ended.reason === this.#stray) this.#ended = { reason };
    return this.end(reason);
  }

  protected abstract send(request: Uint8Array): void;
  protected abstract close(): void;

  protected receive(bytes: Buffer): void {
    if (bytes.length > MAX_REPLY_BYTES) this.failTooLarge();
    else if (this.#waiter) this.#waiter.resolve(bytes);
    else if (!this.#ended) this.#stray = this.fail("policyInvalid", "sent a message that nothing asked for");
    this.#waiter = undefined;
  }

  protected failTooLarge(): void {
    this.fail("policyInvalid", `sent more than ${MAX_REPLY_BYTES} bytes in one message`);
  }

  protected failToConnect({ message, code = "" }: NodeJS.ErrnoException): void {
    if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) {
      this.fail(
        "policyUnreachable",
        `has a certificate that is not trusted (name its authority in ${this.#section}.caFile)`,
      );
    } else {
      this.fail("policyUnreachable", "does not connect", message || code);
    }
  }

  /** For an HTTP status that turns the client away. */
  protected failAtDoor(status: number): void {
    const url = this.#section === "policy" ? "url and the preset's protocol" : "url";
    const advice = `${this.#section}.${status === 401 || status === 403 ? "apiKey" : url}`;
    this.fail("policyUnreachable", `answered with status ${status} (check ${advice})`);
  }
}
