import type { Request } from "zeromq";
import { messageOf } from "../../core/errors.js";
import { Connection, MAX_REPLY_BYTES } from "./connection.js";
import type { Endpoint } from "./endpoint.js";

/** Past this ZeroMQ hangs up unread, and does not say why. It reads on a thread of its own. */
const HANG_UP_BYTES = 32 * MAX_REPLY_BYTES;

/** A REQ socket. ZeroMQ would wait and reconnect without a word, so its monitor is what tells of a lost server. */
export class ZeroMqConnection extends Connection {
  readonly #url: URL;
  #socket: Request | undefined;

  constructor(endpoint: Endpoint) {
    super(endpoint);
    this.#url = new URL(endpoint.url);
  }

  protected send(request: Uint8Array): void {
    this.#ask(request).catch((error) => this.fail("policyUnreachable", "cannot be asked", messageOf(error)));
  }

  protected close(): void {
    this.#socket?.close();
  }

  async #ask(request: Uint8Array): Promise<void> {
    const zeromq = await import("zeromq");
    if (this.isEnded) return;
    if (!this.#socket) {
      const { host } = this.#url;
      this.#socket = new zeromq.Request({ linger: 0, maxMessageSize: HANG_UP_BYTES, ipv6: host.startsWith("[") });
      this.#socket.events.on("connect:retry", () => this.fail("policyUnreachable", "does not connect"));
      this.#socket.events.on("disconnect", () => this.fail("policyUnreachable", "closed the connection"));
      this.#socket.connect(`tcp://${host}`);
    }
    await this.#socket.send(request);
    const [reply, ...more] = await this.#socket.receive();
    if (reply && more.length === 0) this.receive(reply);
    else this.fail("policyInvalid", "sent a message in several parts");
  }
}
