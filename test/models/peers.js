// The Python servers in peers/, and a client's side of a call to them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { installedPeerPython } from "../../bench/peers.js";
import { draw } from "../pixels/scenes.js";

export const skip = installedPeerPython() ? false : "needs the Python peers: run `node bench/peers.js`";

const body = {
  joints: [0.125, 0.25, 0.5, 1, -0.5, -0.25, 0],
  tool: { position: [0.5, -0.25, 0.125], rotation: { w: -0.6, x: 0.8, y: 0, z: 0 } },
  openingMetres: 0.0625,
  gripperCommand: "open",
};
const flat = (colour) => draw(() => colour, { width: 8, noise: 0 });
const frames = new Map([
  ["scene", flat([1, 2, 3])],
  ["wrist", flat([4, 5, 6])],
]);

export const ask = (policy, prompt, signal = new AbortController().signal) =>
  policy.infer({ prompt, body, frames }, signal);

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function listens(port) {
  const socket = net.connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/**
 * `seen(prompt)` gives the next such observation that reaches the stub model, as Python decoded it.
 * Its answer to "slow" waits for `release()`.
 */
export async function startPeer(t, [name, ...args], port) {
  const chosen = port ?? (await freePort());
  const script = fileURLToPath(new URL(`peers/${name}_server.py`, import.meta.url));
  const child = spawn(installedPeerPython(), [script, chosen, ...args], {
    env: { OMP_NUM_THREADS: "1", PYTHONUTF8: "1" },
  });
  const lines = createInterface({ input: child.stdout });
  const observations = [];
  lines.on("line", (line) => observations.push(line));
  const errors = text(child.stderr);
  t.teardown(() => child.kill("SIGKILL"));
  while (!(await listens(chosen))) {
    if (child.exitCode !== null) throw new Error(await errors);
    await sleep(50);
  }
  const seen = (prompt) =>
    new Promise((resolve) => {
      const hear = (line) => {
        if (!line.includes(JSON.stringify(prompt))) return;
        lines.off("line", hear);
        resolve(JSON.parse(line));
      };
      lines.on("line", hear);
    });
  return { port: chosen, observations, seen, release: () => child.stdin.write("\n"), exited: once(child, "exit") };
}
