// The console's own thread.
import type { AddressInfo } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import type { FromConsole, Start, ToConsole } from "../link.js";
import { Access } from "./access.js";
import { failureOf, httpServer } from "./http.js";
import { Hub } from "./hub.js";
import { Routes } from "./routes.js";

/** How long a client has to take its last messages. */
const FAREWELL_MS = 500;
const GOING_AWAY = 1001;

const start: Start = workerData;
const { host, port } = start.settings;
const post = (message: FromConsole): void => parentPort?.postMessage(message);
const hub = new Hub(start, post);
const routes = new Routes(new Access(start.settings), hub);
const { server, connections } = httpServer(
  (request) => routes.route(request),
  (text) => post({ type: "warning", text }),
);

server.on("upgrade", (request, socket, head) => routes.upgrade(request, socket, head) && connections.delete(socket));
server.on("error", (error) => server.listening || post({ type: "refused", error: failureOf(error, start.settings) }));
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
