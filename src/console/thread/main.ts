// The console's own thread.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import type { FromConsole, Start, ToConsole } from "../link.js";
import type { Failure } from "../protocol.js";
import { Access } from "./access.js";
import { Hub } from "./hub.js";
import { LIMITS } from "./limits.js";
import { Routes } from "./routes.js";

/** How long a client has to take its last messages. */
const FAREWELL_MS = 500;
const GOING_AWAY = 1001;

const start: Start = workerData;
const { host, port } = start.settings;
const post = (message: FromConsole): void => parentPort?.postMessage(message);
const hub = new Hub(start, post);
const routes = new Routes(new Access(start.settings), hub);
/** Oldest first. */
const connections = new Set<Duplex>();

function failureOf(error: NodeJS.ErrnoException): Failure {
  if (error.code === "EADDRINUSE") {
    const message = `Port ${port} on ${host} is taken, perhaps by another Pawl. Set console.port to another, or to 0.`;
    return { code: "portTaken", message };
  }
  const message = `The console cannot listen on ${host}, port ${port}: ${error.message}. Check console.host and console.port.`;
  return { code: "cannotListen", message };
}

const server = createServer({ headersTimeout: 10_000, requestTimeout: 10_000 }, (request, response) => {
  routes.respond(request, response).catch((error) => {
    post({ type: "warning", text: `The console could not answer a request: ${messageOf(error)}` });
    response.destroy();
  });
});
server.on("connection", (socket) => {
  connections.add(socket);
  socket.once("close", () => connections.delete(socket));
  const [oldest] = connections;
  if (connections.size <= LIMITS.connections || oldest === undefined) return;
  connections.delete(oldest);
  oldest.destroy();
});
server.on("upgrade", (request, socket, head) => routes.upgrade(request, socket, head) && connections.delete(socket));
server.on("error", (error) => {
  if (server.listening) post({ type: "warning", text: `The console could not take a connection: ${error.message}` });
  else post({ type: "refused", error: failureOf(error) });
});
server.listen(port, host, () => post({ type: "listening", port: (server.address() as AddressInfo).port }));

/** The thread ends by itself once sharp has finished too; ending it sooner can take the process down. */
function close(): void {
  hub.close();
  server.close();
  for (const socket of routes.sockets.clients) socket.close(GOING_AWAY, "Pawl has ended");
  setTimeout(() => {
    for (const socket of routes.sockets.clients) socket.terminate();
    for (const socket of connections) socket.destroy();
  }, FAREWELL_MS).unref();
  parentPort?.close();
}

parentPort?.on("message", (message: ToConsole) => {
  // Replies that the messages before it have settled go out first.
  if (message.type === "close") setImmediate(close);
  else hub.hear(message);
});
