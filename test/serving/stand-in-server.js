// A stand-in for a policy's server, as a program: `node stand-in-server.js PORT NOTES [MOOD] [WORDS…]`.
// It has a worker, as real ones do, and writes both their ids to the file NOTES.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { WebSocketServer } from "ws";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";

const [port, notes, mood, ...words] = process.argv.slice(2);
const worker = spawn("sleep", ["120"], { stdio: "ignore" });
if (mood === "stubborn") process.on("SIGTERM", () => {});
appendFileSync(notes, `${JSON.stringify({ pids: [process.pid, worker.pid], port: Number(port), words })}\n`);
console.log("loading the model");
if (mood === "crash") {
  console.error("CUDA out of memory");
  process.exit(7);
}
if (mood !== "deaf") {
  const actions = NdArray.float32(Array(10).fill([0, 0.002, 0, 0, 0, 0, -1]).flat(), [10, 7]);
  new WebSocketServer({ host: "127.0.0.1", port: Number(port) }).on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", () => socket.send(encode({ actions })));
    socket.send(encode({}));
  });
}
