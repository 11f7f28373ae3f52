import { OPENPI } from "../openpi/codec.js";
import { Client } from "../wire/client.js";
import type { Connection } from "../wire/connection.js";
import { type Endpoint, type EndpointSettings, endpointOf } from "../wire/endpoint.js";
import { type Dialect, isMessage, type Message, mapLeaves } from "../wire/message.js";
import { pack, unpackMap, withTextKeys } from "../wire/msgpack.js";
import { NdArray } from "../wire/ndarray.js";
import { WebSocketConnection } from "../wire/web-socket.js";

const PROTOCOL_VERSION = 1;

const VLA_EVAL: Dialect = {
  write: ({ data, dtype, shape }) => withTextKeys({ __ndarray__: true, data, dtype, shape }),
  read: OPENPI.read,
};

/** vla-evaluation-harness's protocol: numbered msgpack envelopes over a WebSocket. */
export class VlaEvalClient extends Client {
  protected readonly expects = "a vla-eval message";
  readonly #endpoint: Endpoint;
  #seq = 0;
  /** The prompt of the episode under way. */
  #episode: string | undefined;

  constructor(settings: EndpointSettings) {
    super();
    this.#endpoint = endpointOf("vla-eval", settings);
  }

  protected connect(): Connection {
    this.#episode = undefined;
    return new WebSocketConnection(this.#endpoint, "Bearer");
  }

  protected override async greet(connection: Connection): Promise<void> {
    const hello = this.#envelope("hello", { protocol_version: PROTOCOL_VERSION });
    const { protocol_version } = await this.#call(connection, [hello], "hello");
    if (protocol_version !== PROTOCOL_VERSION) {
      throw connection.fail("policyInvalid", `does not speak version ${PROTOCOL_VERSION} of vla-eval's protocol`);
    }
  }

  protected async ask(connection: Connection, observation: Message, prompt: string): Promise<Message> {
    const requests: Buffer[] = [];
    // A server that deals out its chunk row by row forgets the rest only when an episode starts.
    if (prompt !== this.#episode) {
      if (this.#episode !== undefined) requests.push(this.#envelope("episode_end", {}));
      requests.push(this.#envelope("episode_start", { task: { name: prompt } }));
      this.#episode = prompt;
    }
    const reply = await this.#call(connection, [...requests, this.#envelope("observation", observation)], "action");
    return mapLeaves(reply, (leaf) =>
      leaf instanceof NdArray && leaf.shape.length === 1 ? leaf.reshaped([1, ...leaf.shape]) : leaf,
    ) as Message;
  }

  #envelope(type: string, payload: Message): Buffer {
    return pack({ type, payload, seq: ++this.#seq, timestamp: Date.now() / 1000 }, VLA_EVAL);
  }

  async #call(connection: Connection, requests: readonly Buffer[], expected: string): Promise<Message> {
    const asked = this.#seq;
    const { type, payload, seq } = unpackMap(await connection.next(...requests), VLA_EVAL);
    if (!isMessage(payload)) throw new Error("it has no payload");
    if (type === "error") {
      throw connection.fail(
        "policyFailed",
        "reported an error",
        typeof payload.error === "string" ? payload.error : "",
      );
    }
    if (type !== expected || seq !== asked) throw new Error(`it is not the "${expected}" for message ${asked}`);
    return payload;
  }
}
