import { Client } from "../wire/client.js";
import type { Connection } from "../wire/connection.js";
import { type Endpoint, type EndpointSettings, endpointOf } from "../wire/endpoint.js";
import { WebSocketConnection } from "../wire/web-socket.js";
import { decode, encode, type Message } from "./codec.js";

/** openpi's protocol: msgpack over a WebSocket, with a traceback as a text frame. */
export class OpenpiClient extends Client {
  protected readonly expects = "an openpi message";
  readonly #endpoint: Endpoint;

  constructor(settings: EndpointSettings) {
    super();
    this.#endpoint = endpointOf("openpi", settings);
  }

  protected connect(): Connection {
    return new WebSocketConnection(this.#endpoint, "Api-Key");
  }

  /** The server speaks first, with metadata that describes neither the model nor its units. */
  protected override async greet(connection: Connection): Promise<void> {
    decode(await connection.next());
  }

  protected async ask(connection: Connection, observation: Message): Promise<Message> {
    return decode(await connection.next(encode(observation)));
  }
}
