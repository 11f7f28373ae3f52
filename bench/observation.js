// From two VGA frames to the bytes of an openpi observation: Pawl, with the trip to its worker, beside openpi-client.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { loadPreset } from "#pawl/app/config/presets.js";
import { NO_ROTATION } from "#pawl/core/geometry.js";
import { requestOf } from "#pawl/models/observation.js";
import { encode } from "#pawl/models/openpi/codec.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { draw, table } from "../test/pixels/scenes.js";
import { peerPython } from "./peers.js";

const ROUNDS = 41;
const REPEATS = 10;
const TARGET_RATIO = 0.5;

const images = [3001, 3002].map((seed) => draw(table(seed), { width: 640, height: 480 }));
const observation = {
  prompt: "pick up the red cube",
  body: { joints: [], tool: { position: [0.5, 0, 0.2], rotation: NO_ROTATION }, openingMetres: 0.08 },
  frames: new Map([
    ["scene", images[0]],
    ["wrist", images[1]],
  ]),
};
const preset = loadPreset("pi05-libero");
const pixels = new WorkerPixels({ job: (_, work) => work });

/** The processor time is that of every thread, the garbage collector's too. */
async function round() {
  const [began, used] = [performance.now(), process.cpuUsage()];
  let bytes;
  for (let i = 0; i < REPEATS; i++) bytes = encode((await requestOf(observation, preset, pixels, 0.08)).message).length;
  const { user, system } = process.cpuUsage(used);
  return { ms: performance.now() - began, cpuMs: (user + system) / 1000, bytes };
}

const [ours, theirs] = [[], []];
const folder = mkdtempSync(join(tmpdir(), "pawl-observation-"));
try {
  const file = join(folder, "frames.rgb");
  writeFileSync(file, Buffer.concat(images.map(({ data }) => data)));
  const script = fileURLToPath(new URL("observation_openpi.py", import.meta.url));
  const peer = spawn(peerPython(), [script, file, REPEATS], { stdio: ["pipe", "pipe", "inherit"] });
  peer.stdin.write("\n");
  for await (const line of createInterface({ input: peer.stdout })) {
    theirs.push(JSON.parse(line));
    ours.push(await round());
    if (ours.length < ROUNDS) peer.stdin.write("\n");
    else peer.stdin.end();
  }
} finally {
  rmSync(folder, { recursive: true });
  await pixels.close();
}
if (theirs.length < ROUNDS) throw new Error("openpi-client's side ended early; its error is above.");
if (ours[0].bytes !== theirs[0].bytes) throw new Error("The two sides' messages differ in length.");

const median = (rounds, key) => rounds.map((each) => each[key] / REPEATS).toSorted((a, b) => a - b)[ROUNDS >> 1];
console.log(`One observation of ${ours[0].bytes} bytes; medians of ${ROUNDS} alternating rounds on ${cpus()[0].model}`);
for (const [key, name] of Object.entries({ ms: "elapsed", cpuMs: "processor" })) {
  const [pawl, openpi] = [median(ours, key), median(theirs, key)];
  const ratio = `ratio ${(pawl / openpi).toFixed(2)} (target ${TARGET_RATIO})`;
  console.log(`${name.padEnd(9)}  Pawl ${pawl.toFixed(2)} ms  openpi-client ${openpi.toFixed(2)} ms  ${ratio}`);
}
