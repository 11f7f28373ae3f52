import { once } from "node:events";
import { WebSocketServer } from "ws";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";

const STEP_SECONDS = 0.05;
const METRES_PER_S = 0.1;

/** A stand-in that closes the fingers and sweeps the tool round a circle, so that every step solves inverse kinematics. */
export async function servePolicy() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  let since;
  server.on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", () => {
      since ??= performance.now();
      const seconds = (performance.now() - since) / 1000;
      const rows = Array.from({ length: 16 }, (_, row) => {
        const [angle, stride] = [seconds + row * STEP_SECONDS, METRES_PER_S * STEP_SECONDS];
        return [-stride * Math.sin(angle), stride * Math.cos(angle), 0, 0, 0, 0, angle < 1 ? -1 : 1];
      });
      socket.send(encode({ actions: NdArray.float64(rows.flat(), [16, 7]) }));
    });
    socket.send(encode({}));
  });
  await once(server, "listening");
  return { url: `ws://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
