// What recording and a console client add to the time from a joint sample to its command, over ROS at 1 kHz.
// Each round starts the real `pawl run` with both on and with both off; the arm, in another process, does the timing.
// Run it with `npm run bench:latency -- [--rounds 4] [--seconds 5] [--camera 640x480@30]`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { WebSocket, WebSocketServer } from "ws";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";

const MAX_RATIO = 1.2;
const WARM_UP_MS = 3000;
const STEP_SECONDS = 0.05;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const text = (fallback) => ({ type: "string", default: fallback });
const { values } = parseArgs({ options: { rounds: text("4"), seconds: text("5"), camera: text("640x480@30") } });
const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
const camera = /^([1-9]\d*)x([1-9]\d*)@([1-9]\d*)$/.exec(values.camera)?.slice(1);
if (!(rounds >= 1 && seconds >= 1 && seconds <= 600 && camera))
  throw new RangeError("Give --rounds from 1, --seconds from 1 to 600, and --camera as WIDTHxHEIGHT@HZ.");
Object.assign(process.env, { ROS_AUTOMATIC_DISCOVERY_RANGE: "LOCALHOST", ROS_STATIC_PEERS: "", ROS_DOMAIN_ID: "83" });

function start(program, args) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "close");
  async function end() {
    const last = setTimeout(() => child.kill("SIGKILL"), 20_000);
    child.kill(program === "python" ? "SIGKILL" : "SIGINT");
    await ended;
    clearTimeout(last);
  }
  return { child, ended, end, lines: createInterface(child.stdout) };
}

/** Sweeps the tool round a circle, so that every step solves inverse kinematics. */
async function servePolicy() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (socket) => {
    let since;
    socket.on("error", () => {});
    socket.on("message", () => {
      since ??= performance.now();
      const rows = Array.from({ length: 16 }, (_, row) => {
        const angle = (performance.now() - since) / 1000 + row * STEP_SECONDS;
        return [-0.1 * STEP_SECONDS * Math.sin(angle), 0.1 * STEP_SECONDS * Math.cos(angle), 0, 0, 0, 0, -1];
      });
      socket.send(encode({ actions: NdArray.float64(rows.flat(), [16, 7]) }));
    });
    socket.send(encode({}));
  });
  await once(server, "listening");
  return server;
}

/** In ticks: all the processors' time, and the part that a virtual machine's host gave to others. */
function processorTime() {
  const ticks = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9).map(Number);
  return { all: ticks.reduce((sum, each) => sum + each), stolen: ticks[7] };
}

async function measure(on, policyUrl) {
  const out = mkdtempSync(join(tmpdir(), "pawl-latency-"));
  const arm = start("python", [here("latency_arm.py")]);
  const pawl = start(process.execPath, [
    ...[here("../bin/pawl.js"), "run", "sweep the table", "--unverified", "--max-seconds", "3000", "--out", out],
    ...["--config", here("latency/cell.yaml"), "--policy-url", policyUrl],
    ...(on ? ["--console", "--set", "console.port=0"] : ["--set", "recording.enabled=false"]),
  ]);
  const said = [];
  let pictures = 0;
  pawl.lines.on("line", (line) => {
    said.push(line);
    const url = /^console +(http\S+)/.exec(line)?.[1];
    if (url === undefined) return;
    const client = new WebSocket(`${url}ws?client=bench`);
    client.on("open", () => client.send(JSON.stringify({ type: "watch", pictures: true })));
    client.on("message", (_data, isBinary) => (pictures += isBinary));
  });
  const early = Promise.race([pawl.ended, arm.ended, sleep(60_000 + 5000 * seconds, 0, { ref: false })]);
  async function fromArm() {
    const line = await Promise.race([once(arm.lines, "line"), early.then(() => undefined)]);
    if (line === undefined) throw new Error(`The round did not finish. Pawl said:\n${said.join("\n")}`);
    return JSON.parse(line[0]);
  }
  try {
    await fromArm();
    await sleep(WARM_UP_MS);
    pictures = 0;
    const before = said.length;
    const from = processorTime();
    arm.child.stdin.write(`${Math.round(1000 * seconds)}\n`);
    const timed = await fromArm();
    const to = processorTime();
    const stolen = (to.stolen - from.stolen) / (to.all - from.all);
    const seen = { pictures, stolen, troubles: said.slice(before).filter((line) => /fault|note|warning/.test(line)) };
    await pawl.end();
    const recordings = readdirSync(out).filter((name) => name.endsWith(".mcap"));
    const megabytes = recordings.reduce((sum, name) => sum + statSync(join(out, name)).size / 1e6, 0);
    if (on !== megabytes > 0 || on !== seen.pictures > 0) throw new Error("A round did not run as it was asked to.");
    return { ...timed, ...seen, megabytes };
  } finally {
    await pawl.end();
    await arm.end();
    rmSync(out, { recursive: true });
  }
}

const quantile = (all, share) => all.toSorted((a, b) => a - b)[Math.floor(share * all.length)] ?? Number.NaN;
const figures = (micros) => [0.5, 0.9, 0.99].map((share) => quantile(micros, share).toFixed(0).padStart(7)).join("");

const policy = await servePolicy();
const cameras = start("python", [here("latency_cameras.py"), ...camera]);
const timed = { off: [], on: [] };
let sent = 0;
try {
  console.log(
    `${cpus()[0].model}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}; two cameras, ${values.camera}`,
  );
  console.log("µs        median    90%    99%");
  for (let round = 1; round <= rounds; round++) {
    // The order alternates, so that a drift in the machine favours neither.
    for (const side of round % 2 === 1 ? ["off", "on"] : ["on", "off"]) {
      const run = await measure(side === "on", `ws://127.0.0.1:${policy.address().port}`);
      timed[side].push(run.micros);
      sent += run.sent;
      const work = side === "on" ? `; ${run.pictures} pictures seen, ${run.megabytes.toFixed(1)} MB recorded` : "";
      const paired = `${run.micros.length} of ${run.sent} paired at ${run.rateHz.toFixed(0)} Hz, ${(100 * run.stolen).toFixed(0)}% stolen`;
      console.log(`${`${round} ${side}`.padEnd(9)}${figures(run.micros)}   ${paired}${work}`);
      for (const line of run.troubles) console.log(line);
    }
  }
} finally {
  await cameras.end();
  policy.close();
}

const [off, on] = [timed.off.flat(), timed.on.flat()];
const ratio = quantile(on, 0.5) / quantile(off, 0.5);
const byRound = timed.on.map((micros, round) => (quantile(micros, 0.5) / quantile(timed.off[round], 0.5)).toFixed(2));
const paired = (off.length + on.length) / sent;
console.log(`all off  ${figures(off)}\nall on   ${figures(on)}`);
console.log(
  `ratio of the medians ${ratio.toFixed(2)} (the target is at most ${MAX_RATIO}); by round ${byRound.join(", ")}`,
);
if (paired < 0.9) console.log(`Only ${(100 * paired).toFixed(0)}% of the samples paired up, too few to trust.`);
process.exitCode = ratio <= MAX_RATIO && paired >= 0.9 ? 0 : 1;
