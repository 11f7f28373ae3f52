// What the console and `pawl label` share of HTTP.
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Duplex } from "node:stream";
import { messageOf } from "../../core/errors.js";
import type { Failure } from "../protocol.js";
import type { ConsoleSettings } from "../settings.js";
import type { Denial } from "./access.js";
import { LIMITS } from "./limits.js";

export const JSON_TYPE = "application/json";
const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "X-Frame-Options": "DENY",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "Cache-Control": "no-store",
};
export const NOT_FOUND: Denial = {
  status: 404,
  code: "notFound",
  message: "There is no such route. See docs/console.md.",
};

export interface Response {
  readonly status: number;
  readonly type: string;
  readonly body: string | Uint8Array;
}

export const json = (status: number, value: object): Response => ({
  status,
  type: JSON_TYPE,
  body: JSON.stringify(value),
});

export const denied = ({ status, code, message }: Denial): Response => json(status, { error: { code, message } });

export function urlIn({ url = "" }: IncomingMessage): URL {
  const whole = `http://console${url}`;
  return new URL(url.startsWith("/") && URL.canParse(whole) ? whole : "http://console/-");
}

/** A server that is not yet listening, and its open connections, oldest first. */
export function httpServer(
  route: (request: IncomingMessage) => Promise<Response>,
  warn: (text: string) => void,
): { server: Server; connections: Set<Duplex> } {
  const connections = new Set<Duplex>();
  const server = createServer({ headersTimeout: 10_000, requestTimeout: 10_000 }, async (request, response) => {
    try {
      const { status, type, body } = await route(request);
      const challenge = status === 401 ? { "WWW-Authenticate": "Bearer" } : {};
      response.writeHead(status, { ...HEADERS, ...challenge, "Content-Type": type }).end(body);
    } catch (error) {
      warn(`The console could not answer a request: ${messageOf(error)}`);
      response.destroy();
    }
  });
  server.on("connection", (socket) => {
    connections.add(socket);
    socket.once("close", () => connections.delete(socket));
    const [oldest] = connections;
    if (connections.size <= LIMITS.connections || oldest === undefined) return;
    connections.delete(oldest);
    oldest.destroy();
  });
  server.on("error", (error) => server.listening && warn(`The console could not take a connection: ${error.message}`));
  return { server, connections };
}

/** Why a server could not listen. `portKey` is where the user chooses its port. */
export function failureOf(
  error: NodeJS.ErrnoException,
  { host, port }: Pick<ConsoleSettings, "host" | "port">,
  portKey = "console.port",
): Failure {
  if (error.code === "EADDRINUSE") {
    const message = `Port ${port} on ${host} is taken, perhaps by another Pawl. Set ${portKey} to another, or to 0.`;
    return { code: "portTaken", message };
  }
  const message = `The console cannot listen on ${host}, port ${port}: ${error.message}. Check console.host and ${portKey}.`;
  return { code: "cannotListen", message };
}
