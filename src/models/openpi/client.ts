import { Refusal } from "../../core/errors.js";
import { FaultError } from "../../core/faults.js";
import { encode, type Message } from "./codec.js";
import { Connection, type Endpoint } from "./connection.js";

export function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hash } = new URL(text);
  return (protocol === "ws:" || protocol === "wss:") && hash === "";
}

/** Whether it can travel in an HTTP header. */
export const isApiKey = (text: string): boolean => /^[!-~]{1,2000}$/.test(text);

/** openpi's WebSocket protocol. It has no deadline of its own: abort a call that takes too long. */
export class OpenpiClient {
  readonly #endpoint: Endpoint;
  #connection: Connection | undefined;
  #busyWith: Connection | undefined;

  constructor({ url, apiKey }: Endpoint) {
    if (!isServerUrl(url)) {
      throw new Refusal("badPolicyUrl", "The policy's URL is not a WebSocket's. Write it like ws://localhost:8000.");
    }
    if (apiKey !== undefined && !isApiKey(apiKey)) {
      throw new Refusal("badApiKey", "The policy's API key has a space or a character outside ASCII. Copy it again.");
    }
    this.#endpoint = { url, apiKey };
  }

  /** One call at a time; connects if it must. Rejects with a `FaultError`, or with the signal's reason. */
  async exchange(observation: Message, signal: AbortSignal): Promise<Message> {
    signal.throwIfAborted();
    if (this.#busyWith?.isEnded === false) throw new Error("The policy was called again before it had answered.");
    const request = encode(observation);
    const kept = this.#connection?.isEnded ? undefined : this.#connection;
    const connection = kept ?? new Connection(this.#endpoint);
    const abort = (): void => connection.end(signal.reason);
    this.#connection = connection;
    this.#busyWith = connection;
    signal.addEventListener("abort", abort);
    try {
      // The server speaks first, with metadata that describes neither the model nor its units.
      if (!kept) await connection.next();
      return await connection.next(request);
    } finally {
      signal.removeEventListener("abort", abort);
      if (this.#busyWith === connection) this.#busyWith = undefined;
    }
  }

  /** Drops the connection; the next call makes another. */
  disconnect(): void {
    this.#connection?.end(new FaultError("policyUnreachable", "the connection was reset before the policy answered"));
  }
}
