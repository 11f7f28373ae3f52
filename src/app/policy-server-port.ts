import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { messageOf, Refusal } from "../core/errors.js";

const HOST = "127.0.0.1";
const ANSWER_MS = 1000;

/** Gives `port` if nothing listens there, and for 0 some such port. Else another server might pass for the new one. */
export async function freePort(port = 0): Promise<number> {
  const server = createServer().listen(port, HOST);
  await once(server, "listening").catch((error) => {
    throw new Refusal(
      "portTaken",
      `The policy's server cannot have port ${port}: ${messageOf(error)}. Choose another.`,
    );
  });
  const found = (server.address() as AddressInfo).port;
  await once(server.close(), "close");
  return found;
}

/**
 * Whether something answers, or at least keeps the line open. A container's forwarded port takes connections and
 * drops them until the server inside is up. ZeroMQ speaks first; the rest are asked for their health.
 */
export function answers(url: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  return new Promise((resolve) => {
    const socket = connect(Number(port || 80), hostname);
    const end = (up: boolean): void => {
      socket.destroy();
      resolve(up);
    };
    socket.setTimeout(ANSWER_MS, () => end(!socket.connecting));
    socket.on("data", () => end(true));
    socket.on("error", () => end(false));
    socket.on("close", () => end(false));
    if (protocol !== "tcp:") socket.write(`GET /healthz HTTP/1.1\r\nHost: ${hostname}\r\nConnection: close\r\n\r\n`);
  });
}
