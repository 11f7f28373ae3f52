import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { serveConsole } from "#pawl/console/server.js";
import { Listeners } from "#pawl/core/listeners.js";

export const TOKEN = "a-token/for+the=tests";
const IDLE = {
  cell: "a stand-in",
  state: "idle",
  allowed: ["task", "stop", "name"],
  policy: "stand-in",
  objects: [],
  places: [],
};

/** The real server on a stand-in cell, which notes the orders that reach it. */
export async function rig(t, settings = {}) {
  const [news, frames, statuses, turns] = [1, 2, 3, 4].map(() => new Listeners());
  const cell = { now: 0, status: IDLE, orders: [], warnings: [], obey: async ({ order }) => `Took ${order}.` };
  const served = await serveConsole({
    settings: { host: "127.0.0.1", port: 0, allowedHosts: [], ...settings },
    cell: {
      clock: { now: () => cell.now },
      cameras: [{ name: "scene", mount: "scene", noiseFree: false }],
      onFrame: (listener) => frames.add(listener),
      reflex: { body: () => cell.body, tap: ({ turn }) => turns.add((values) => turn(...values)) },
    },
    news: { onNews: (listener) => news.add(listener) },
    controls: {
      status: () => cell.status,
      onStatus: (listener) => statuses.add(listener),
      give(order, by) {
        cell.orders.push({ ...order, by });
        return cell.obey(order);
      },
    },
    warn: (warning) => cell.warnings.push(warning),
  });
  t.teardown(() => served.close());
  return Object.assign(cell, served, {
    tell: (item) => news.tell(item),
    show: (frame) => frames.tell({ camera: "scene", observedAt: cell.now, ...frame }),
    turn: (...values) => turns.tell(values),
    become(status) {
      cell.status = { ...IDLE, ...status };
      statuses.tell(cell.status);
    },
  });
}

export async function http(url, path, options = {}) {
  const [response] = await once(request(url, { path, agent: false, ...options }).end(), "response");
  const body = await text(response);
  const json = response.headers["content-type"] === "application/json" ? JSON.parse(body) : undefined;
  return { status: response.statusCode, headers: response.headers, body, json };
}

function pictureIn(data) {
  const end = 4 + data.readUInt32BE(0);
  return { type: "picture", ...JSON.parse(data.subarray(4, end)), file: data.subarray(end) };
}

/** Resolves once greeted, and rejects if turned away. `next` takes the first message that fits, heard or to come. */
export async function join(url, { protocols = [], query = "", ...options } = {}) {
  const socket = new WebSocket(`${url}ws${query}`, protocols, options);
  const heard = [];
  socket.on("message", (data, isBinary) => heard.push(isBinary ? pictureIn(data) : JSON.parse(data)));
  const closed = new Promise((resolve) => socket.once("close", resolve));
  async function next(type, fits = () => true) {
    for (;;) {
      const index = heard.findIndex((message) => message.type === type && fits(message));
      if (index >= 0) return heard.splice(index, 1)[0];
      await once(socket, "message");
    }
  }
  let ids = 0;
  const send = (message) => socket.send(JSON.stringify(message));
  function give(order) {
    const id = ++ids;
    send({ type: "order", id, ...order });
    return next("reply", (reply) => reply.id === id);
  }
  socket.setMaxListeners(0);
  return { socket, heard, closed, next, send, give, hello: await next("hello") };
}
