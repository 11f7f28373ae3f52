import type { Preset } from "../preset.js";
import { Client } from "../wire/client.js";
import type { Connection } from "../wire/connection.js";
import { type Endpoint, type EndpointSettings, endpointOf } from "../wire/endpoint.js";
import { type Dialect, isMessage, type Message, mapLeaves, type Value } from "../wire/message.js";
import { pack, unpack } from "../wire/msgpack.js";
import { NdArray } from "../wire/ndarray.js";
import { ZeroMqConnection } from "../wire/zeromq.js";
import { DIALECTS } from "./codec.js";

/** Rows and columns, from [1, rows, columns], or from the older server's squeezed shapes. */
function rowsOf(array: NdArray): NdArray {
  const { shape } = array;
  if (shape.length === 1) return array.reshaped([...shape, 1]);
  return shape.length === 3 && shape[0] === 1 ? array.reshaped(shape.slice(1)) : array;
}

/** Isaac GR00T's protocol: msgpack over ZeroMQ. Each array is sent as a batch of one, with one moment of history. */
export class Gr00tClient extends Client {
  protected readonly expects = "a GR00T reply";
  readonly #endpoint: Endpoint;
  readonly #form: Preset["gr00t"];
  #dialect: Dialect;

  constructor(settings: EndpointSettings, form: Preset["gr00t"]) {
    super();
    this.#endpoint = endpointOf("gr00t", settings);
    this.#form = form;
    this.#dialect = DIALECTS[form.arrays === "auto" ? "npy" : form.arrays];
  }

  protected connect(): Connection {
    return new ZeroMqConnection(this.#endpoint);
  }

  /**
   * The release that changed how arrays are spelled also renamed the mark on its modality configs. An error is passed
   * over: one that matters comes again with the first action.
   */
  protected override async greet(connection: Connection): Promise<void> {
    if (this.#form.arrays !== "auto") return;
    const configs = await this.#call(connection, { endpoint: "get_modality_config" });
    const isNewer =
      isMessage(configs) &&
      Object.values(configs).some((config) => isMessage(config) && "__ModalityConfig__" in config);
    this.#dialect = DIALECTS[isNewer ? "msgpack-numpy" : "npy"];
  }

  protected async ask(connection: Connection, observation: Message): Promise<Message> {
    const isBare = this.#form.request === "bare";
    const axes = isBare ? [1] : [1, 1];
    const batched = Object.fromEntries(
      Object.entries(observation).map(([key, value]) => [
        key,
        mapLeaves(value, (leaf) => {
          if (leaf instanceof NdArray) return leaf.reshaped([...axes, ...leaf.shape]);
          // Only under `language` has a text an axis for time.
          return isMessage(value) ? [[leaf]] : [leaf];
        }),
      ]),
    );
    const data = isBare ? batched : { observation: batched, options: null };
    const reply = await this.#call(connection, { endpoint: "get_action", data });
    if (isMessage(reply) && typeof reply.error === "string") {
      throw connection.fail("policyFailed", "reported an error", reply.error);
    }
    const [action] = Array.isArray(reply) ? reply : [reply];
    if (!isMessage(action)) throw new Error("it holds no map of actions");
    return mapLeaves(action, (leaf) => (leaf instanceof NdArray ? rowsOf(leaf) : leaf)) as Message;
  }

  async #call(connection: Connection, request: Message): Promise<Value> {
    const { apiKey } = this.#endpoint;
    const bytes = await connection.next(pack({ ...request, ...(apiKey && { api_token: apiKey }) }, this.#dialect));
    // As servers that still pickle say of a request that they cannot read.
    if (bytes.length === 5 && `${bytes}` === "ERROR") {
      throw connection.fail("policyFailed", 'answered "ERROR"; a server that pickles its messages must be updated');
    }
    return unpack(bytes, this.#dialect);
  }
}
