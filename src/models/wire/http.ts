import http from "node:http";
import https from "node:https";
import { Connection, MAX_REPLY_BYTES } from "./connection.js";
import type { Endpoint } from "./endpoint.js";

/** Well before uvicorn closes an idle socket, which could cross with a request. */
const IDLE_MS = 2000;

/** Posts JSON to one URL. It follows no redirect, which would take the key elsewhere. */
export class HttpConnection extends Connection {
  readonly #endpoint: Endpoint;
  readonly #library: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(endpoint: Endpoint) {
    super(endpoint);
    this.#endpoint = endpoint;
    this.#library = new URL(endpoint.url).protocol === "https:" ? https : http;
    this.#agent = new this.#library.Agent({ keepAlive: true, timeout: IDLE_MS, ca: endpoint.ca });
  }

  protected send(body: Uint8Array): void {
    const { url, apiKey } = this.#endpoint;
    const headers = { "Content-Type": "application/json", ...(apiKey && { Authorization: `Bearer ${apiKey}` }) };
    this.#library
      .request(url, { method: "POST", agent: this.#agent, headers }, (response) => this.#read(response))
      .on("error", (error) => this.failToConnect(error))
      .end(body);
  }

  protected close(): void {
    this.#agent.destroy();
  }

  #read(response: http.IncomingMessage): void {
    const { statusCode: status = 0 } = response;
    const parts: Buffer[] = [];
    let length = 0;
    response.on("error", () => this.fail("policyUnreachable", "closed the connection in the middle of its reply"));
    response.on("data", (part: Buffer) => {
      parts.push(part);
      length += part.length;
      if (length > MAX_REPLY_BYTES) this.failTooLarge();
    });
    response.on("end", () => {
      const body = Buffer.concat(parts);
      if (status === 200) this.receive(body);
      else if ([400, 422, 500].includes(status)) this.fail("policyFailed", `answered with status ${status}`, `${body}`);
      else this.failAtDoor(status);
    });
  }
}
