import WebSocket from "ws";
import { messageOf } from "../../core/errors.js";
import { type FaultCode, FaultError } from "../../core/faults.js";
import { secretsOf, serverText } from "../server-text.js";
import { decode, type Message } from "./codec.js";

/** The longest valid chunk takes under 10 kB, and the main thread has to decode whatever comes. */
export const MAX_REPLY_BYTES = 256 * 1024;

export interface Endpoint {
  readonly url: string;
  readonly apiKey?: string | undefined;
}

/** One socket's life. Replies carry no request's number, so after any surprise it is ended and never used again. */
export class Connection {
  readonly #socket: WebSocket;
  readonly #secrets: readonly string[];
  /** The URL's other parts may hold secrets. */
  readonly #host: string;
  #waiter: { resolve(message: Message): void; reject(reason: unknown): void } | undefined;
  #ended: { readonly reason: unknown } | undefined;

  constructor({ url, apiKey }: Endpoint) {
    this.#secrets = secretsOf({ url, apiKey });
    this.#host = new URL(url).host;
    this.#socket = new WebSocket(url, {
      perMessageDeflate: false,
      maxPayload: MAX_REPLY_BYTES,
      headers: apiKey === undefined ? {} : { Authorization: `Api-Key ${apiKey}` },
    });
    this.#socket.on("message", (data: Buffer, isBinary) => this.#receive(data, isBinary));
    this.#socket.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") {
        this.#fail("policyInvalid", `sent more than ${MAX_REPLY_BYTES} bytes in one message`);
      } else if (error.code?.startsWith("WS_ERR_")) {
        this.#fail("policyInvalid", "broke the WebSocket protocol", error.message);
      } else {
        this.#fail("policyUnreachable", "does not connect", error.message || error.code);
      }
    });
    this.#socket.on("close", (code, reason) => {
      this.#fail("policyUnreachable", `closed the connection with code ${code}`, reason.toString());
    });
  }

  get isEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** The server's next message: its metadata, or its answer to `request`. */
  next(request?: Uint8Array): Promise<Message> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended.reason;
      this.#waiter = { resolve, reject };
      if (request) this.#socket.send(request);
    });
  }

  /** Rejects the wait, if there is one, with `reason`. */
  end(reason: unknown): void {
    if (this.#ended) return;
    this.#ended = { reason };
    this.#waiter?.reject(reason);
    this.#socket.terminate();
  }

  #receive(data: Buffer, isBinary: boolean): void {
    if (!isBinary) {
      this.#fail("policyFailed", "reported an error", data.toString());
    } else if (!this.#waiter) {
      this.#fail("policyInvalid", "sent a message that nothing asked for");
    } else {
      try {
        this.#waiter.resolve(decode(data));
        this.#waiter = undefined;
      } catch (error) {
        this.#fail("policyInvalid", "sent something that is not an openpi message", messageOf(error));
      }
    }
  }

  #fail(code: FaultCode, what: string, said = ""): void {
    const detail = said === "" ? "" : `: ${serverText(said, this.#secrets)}`;
    this.end(new FaultError(code, `${this.#host} ${what}${detail}`));
  }
}
