import { Client } from "../wire/client.js";
import type { Connection } from "../wire/connection.js";
import { type Endpoint, type EndpointSettings, endpointOf } from "../wire/endpoint.js";
import { HttpConnection } from "../wire/http.js";
import { type Dialect, fromWire, isMessage, type Message, type Value } from "../wire/message.js";
import { NdArray } from "../wire/ndarray.js";

const JSON_NUMPY: Dialect = {
  write: ({ data, dtype, shape }) => ({
    __numpy__: Buffer.from(data.buffer, data.byteOffset, data.length).toString("base64"),
    dtype,
    shape,
  }),
  read: ({ __numpy__, dtype, shape }) =>
    typeof __numpy__ === "string" ? NdArray.checked(dtype, shape, Buffer.from(__numpy__, "base64")) : undefined,
};

/** OpenVLA answers with one bare row, and OFT with a list of them. */
function chunkOf(reply: Value): NdArray {
  if (reply instanceof NdArray) return reply.shape.length === 1 ? reply.reshaped([1, ...reply.shape]) : reply;
  const [first] = Array.isArray(reply) ? reply : [];
  if (!(first instanceof NdArray)) throw new Error("it is neither an array nor a list of arrays");
  const rows = (reply as readonly Value[]).map((row) => {
    const isAlike = row instanceof NdArray && row.dtype === first.dtype && row.data.length === first.data.length;
    if (!isAlike) throw new Error("its rows differ in dtype or length");
    return row.data;
  });
  return new NdArray(first.dtype, [rows.length, ...first.shape], Buffer.concat(rows));
}

/** The protocol of OpenVLA and OpenVLA-OFT: json-numpy, posted to `/act`. */
export class OpenvlaClient extends Client {
  protected readonly expects = "an OpenVLA reply";
  readonly #endpoint: Endpoint;

  constructor(settings: EndpointSettings) {
    super();
    const endpoint = endpointOf("openvla", settings);
    const url = new URL(endpoint.url);
    if (url.pathname === "/") url.pathname = "/act";
    this.#endpoint = { ...endpoint, url: url.href };
  }

  protected connect(): Connection {
    return new HttpConnection(this.#endpoint);
  }

  protected async ask(connection: Connection, observation: Message): Promise<Message> {
    const body = JSON.stringify(observation, (_, value) =>
      value instanceof NdArray ? JSON_NUMPY.write(value) : value,
    );
    const text = (await connection.next(Buffer.from(body))).toString();
    let wire: unknown;
    try {
      wire = JSON.parse(text);
    } catch {
      // The parser's own message quotes a cut piece of the text, in which a secret could not be recognised.
      throw connection.fail("policyInvalid", "sent something that is not JSON", text);
    }
    // With status 200, and nothing more.
    if (wire === "error") {
      throw connection.fail("policyFailed", 'answered "error"; its log says why, often a wrong key or unnorm_key');
    }
    const reply = fromWire(wire, JSON_NUMPY);
    return isMessage(reply) ? reply : { actions: chunkOf(reply) };
  }
}
