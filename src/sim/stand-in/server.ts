import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { messageOf, Refusal } from "../../core/errors.js";
import { fromAxisAngle, scale } from "../../core/geometry.js";
import { decode, encode, type Message, NdArray } from "../../models/openpi/codec.js";
import { CHUNK_ROWS, type Hand, Motion } from "./motion.js";
import { nearSighted } from "./near-sight.js";
import { Script } from "./script.js";
import type { Sight } from "./sight.js";

export const STAND_IN_KINDS = ["stand-in", "stand-in-retrying", "stand-in-near-sighted"] as const;
export type StandInKind = (typeof STAND_IN_KINDS)[number];

const METRES_PER_UNIT = 0.05;
const RADIANS_PER_UNIT = 0.5;
const MAX_MESSAGE_BYTES = 8 << 20;
const IMAGE_KEYS = ["observation/image", "observation/wrist_image"];

function readObservation(message: Message): { prompt: string; hand: Hand } {
  const { prompt, "observation/state": state } = message;
  if (typeof prompt !== "string") throw new Error("prompt must be text");
  for (const key of IMAGE_KEYS) if (!(message[key] instanceof NdArray)) throw new Error(`${key} must be an array`);
  const values = state instanceof NdArray ? state.numbers() : [];
  if (values.length !== 8 || !values.every(Number.isFinite)) {
    throw new Error("observation/state must be an array of 8 finite numbers");
  }
  const [x = 0, y = 0, z = 0, rx = 0, ry = 0, rz = 0, left = 0, right = 0] = values;
  const tool = { position: [x, y, z] as const, rotation: fromAxisAngle([rx, ry, rz]) };
  return { prompt, hand: { tool, openingMetres: left - right } };
}

export interface Serving {
  /** Without it, a free one. */
  readonly port?: number;
  /** Is handed each answer to send. Without it, they go at once. */
  readonly delay?: (send: () => void) => void;
}

/** Each connection starts with no memory. */
function serve(socket: WebSocket, kind: StandInKind, sight: Sight, { delay = (send) => send() }: Serving): void {
  const near = kind === "stand-in-near-sighted" ? nearSighted(sight) : undefined;
  const script = new Script(near?.sight ?? sight, kind === "stand-in-retrying");
  const motion = new Motion();
  socket.on("error", () => socket.terminate());
  socket.on("message", (bytes: Buffer) => {
    try {
      const { prompt, hand } = readObservation(decode(bytes));
      near?.hear(prompt, hand.tool.position);
      const { move, closed } = script.decide(prompt, hand);
      const rows = motion
        .plan(hand.tool, move)
        .flatMap(({ shift, turn }) => [
          ...scale(shift, 1 / METRES_PER_UNIT),
          ...scale(turn, 1 / RADIANS_PER_UNIT),
          closed ? 1 : -1,
        ]);
      delay(() => socket.send(encode({ actions: NdArray.float32(rows, [CHUNK_ROWS, 7]) })));
    } catch (error) {
      // As openpi's own server does: a text frame, then code 1011.
      socket.send(`The stand-in cannot read the observation: ${messageOf(error)}.`);
      socket.close(1011);
    }
  });
  socket.send(encode({ policy: kind, scripted: true }));
}

export interface StandInServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves a scripted stand-in over the openpi protocol, on a loopback port. A URL's path may name another kind. */
export async function serveStandIn(kind: StandInKind, sight: Sight, serving: Serving = {}): Promise<StandInServer> {
  const { port = 0 } = serving;
  const server = new WebSocketServer({ host: "127.0.0.1", port, maxPayload: MAX_MESSAGE_BYTES });
  server.on("connection", (socket, { url }) =>
    serve(socket, STAND_IN_KINDS.find((name) => url === `/${name}`) ?? kind, sight, serving),
  );
  await once(server, "listening").catch((error) => {
    throw new Refusal(
      "portTaken",
      `The stand-in policy cannot listen on port ${port}: ${messageOf(error)}. Choose another.`,
    );
  });
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      for (const socket of server.clients) socket.terminate();
      server.close();
      await once(server, "close");
    },
  };
}
