import WebSocket from "ws";
import { Connection, MAX_REPLY_BYTES } from "./connection.js";
import type { Endpoint } from "./endpoint.js";

export class WebSocketConnection extends Connection {
  readonly #socket: WebSocket;

  constructor(endpoint: Endpoint, keyScheme: "Api-Key" | "Bearer") {
    super(endpoint);
    const { url, apiKey, ca } = endpoint;
    this.#socket = new WebSocket(url, {
      ca,
      perMessageDeflate: false,
      maxPayload: MAX_REPLY_BYTES,
      headers: apiKey === undefined ? {} : { Authorization: `${keyScheme} ${apiKey}` },
    });
    this.#socket.on("message", (data: Buffer, isBinary) => {
      if (isBinary) this.receive(data);
      else this.fail("policyFailed", "reported an error", data.toString());
    });
    this.#socket.on("unexpected-response", (_, { statusCode = 0 }) => this.failAtDoor(statusCode));
    this.#socket.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") this.failTooLarge();
      else if (error.code?.startsWith("WS_ERR_")) {
        this.fail("policyInvalid", "broke the WebSocket protocol", error.message);
      } else this.failToConnect(error);
    });
    this.#socket.on("close", (code, reason) => {
      this.fail("policyUnreachable", `closed the connection with code ${code}`, reason.toString());
    });
  }

  protected send(request: Uint8Array): void {
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#socket.once("open", () => this.#socket.send(request));
    else this.#socket.send(request);
  }

  protected close(): void {
    this.#socket.terminate();
  }
}
