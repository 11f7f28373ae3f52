import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { PROTOCOL, SOCKET_PATH, SUBPROTOCOL } from "../protocol.js";
import { type Access, type Denial, nameOf } from "./access.js";
import { fileAt } from "./files.js";
import { denied, JSON_TYPE, json, NOT_FOUND, type Response, urlIn } from "./http.js";
import type { Hub } from "./hub.js";
import { LIMITS } from "./limits.js";

const FULL: Denial = {
  status: 503,
  code: "tooManyClients",
  message: `The console has ${LIMITS.clients} clients already. Close one. A stop is still taken.`,
};

/** Answers HTTP, and lets WebSockets through to the hub. */
export class Routes {
  readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LIMITS.messageBytes,
    // One message a turn of the loop, so that a flood from one client cannot hold up another's stop.
    allowSynchronousEvents: false,
    handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
  });

  constructor(
    private readonly access: Access,
    private readonly hub: Hub,
  ) {}

  /** Says whether the socket is now a client's. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const url = urlIn(request);
    const denial =
      this.access.checkSite(request) ??
      (url.pathname === SOCKET_PATH ? this.access.checkToken(request) : NOT_FOUND) ??
      (this.hub.size >= LIMITS.clients ? FULL : undefined);
    if (denial === undefined) {
      this.sockets.handleUpgrade(request, socket, head, (client) => this.hub.join(client, nameOf(request, url)));
      return true;
    }
    const { status, body } = this.#deny(denial);
    const lines = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, "Connection: close", `Content-Type: ${JSON_TYPE}`];
    socket.on("error", () => {});
    socket.end([...lines, `Content-Length: ${Buffer.byteLength(body)}`, "", body].join("\r\n"), () => socket.destroy());
    return false;
  }

  #deny(denial: Denial): Response {
    this.hub.metrics.denied.inc({ code: denial.code });
    return denied(denial);
  }

  async route(request: IncomingMessage): Promise<Response> {
    const foreign = this.access.checkSite(request);
    if (foreign) return this.#deny(foreign);
    const { present, metrics, orders, size } = this.hub;
    const url = urlIn(request);
    const method = request.method === "HEAD" ? "GET" : request.method;
    const guarded = (answer: () => Promise<Response>): Promise<Response> | Response => {
      const denial = this.access.checkToken(request);
      return denial ? this.#deny(denial) : answer();
    };
    switch (`${method} ${url.pathname}`) {
      case "GET /healthz": {
        const problems = present.problems();
        return json(problems.length === 0 ? 200 : 503, { ok: problems.length === 0, problems });
      }
      case "GET /metrics":
        return guarded(async () => ({
          status: 200,
          type: metrics.contentType,
          body: await metrics.text(present, size),
        }));
      case "GET /status":
        return guarded(async () =>
          json(200, { protocol: PROTOCOL, status: present.status, problems: present.problems() }),
        );
      case "POST /stop":
        return guarded(async () => {
          const answer = await orders.give({ order: "stop" }, nameOf(request, url));
          return json(answer.ok ? 200 : 500, { ...answer, status: present.status });
        });
      default: {
        const file = method === "GET" ? await fileAt(url.pathname) : undefined;
        return file ? { status: 200, ...file } : this.#deny(NOT_FOUND);
      }
    }
  }
}
