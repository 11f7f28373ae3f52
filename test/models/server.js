import { once } from "node:events";
import { WebSocketServer } from "ws";
import { decode, encode } from "#pawl/models/openpi/codec.js";

/** A loopback server that gives `answer(socket, request)` each observation, and notes who called and with what. */
export async function serve(t, answer, greet = (socket) => socket.send(encode({}))) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const seen = { headers: [], requests: [] };
  server.on("connection", (socket, { headers }) => {
    seen.headers.push(headers);
    socket.on("error", () => {});
    socket.on("message", (bytes) => {
      seen.requests.push(decode(bytes));
      answer(socket, seen.requests.at(-1));
    });
    greet(socket);
  });
  await once(server, "listening");
  const close = () => {
    for (const socket of server.clients) socket.terminate();
    return new Promise((resolve) => server.close(resolve));
  };
  t.teardown(close);
  return { ...seen, url: `ws://127.0.0.1:${server.address().port}`, close };
}
