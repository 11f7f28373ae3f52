import { messageOf } from "../../core/errors.js";
import { FaultError } from "../../core/faults.js";
import type { Connection } from "./connection.js";
import type { Message } from "./message.js";

/** One protocol's side of a call. It has no deadline of its own: abort a call that takes too long. */
export abstract class Client {
  /** Completes "sent something that is not …". */
  protected abstract readonly expects: string;
  #connection: Connection | undefined;
  #busyWith: Connection | undefined;

  /**
   * One call at a time; connects if it must. The reply's actions are arrays of rows. Rejects with a `FaultError`, or
   * with the signal's reason.
   */
  async exchange(observation: Message, signal: AbortSignal, prompt = ""): Promise<Message> {
    signal.throwIfAborted();
    if (this.#busyWith?.isEnded === false) throw new Error("The policy was called again before it had answered.");
    const kept = this.#connection?.isEnded ? undefined : this.#connection;
    const connection = kept ?? this.connect();
    const abort = (): unknown => connection.end(signal.reason);
    this.#connection = connection;
    this.#busyWith = connection;
    signal.addEventListener("abort", abort);
    try {
      if (!kept) await this.greet?.(connection);
      return await this.ask(connection, observation, prompt);
    } catch (error) {
      // A connection that has ended gives its own reason. Any other error is from reading the reply.
      throw connection.fail("policyInvalid", `sent something that is not ${this.expects}`, messageOf(error));
    } finally {
      signal.removeEventListener("abort", abort);
      if (this.#busyWith === connection) this.#busyWith = undefined;
    }
  }

  /** Drops the connection; the next call makes another. */
  disconnect(): void {
    this.#connection?.end(new FaultError("policyUnreachable", "the connection was reset before the policy answered"));
  }

  protected abstract connect(): Connection;
  /** Whatever comes once on each connection. */
  protected greet?(connection: Connection): Promise<void>;
  protected abstract ask(connection: Connection, observation: Message, prompt: string): Promise<Message>;
}
