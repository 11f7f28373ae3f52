// From a joint sample to its command over ROS 2 at 1 kHz: the real `pawl daemon` and bare echoes, in turns of a second.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { stamper } from "#pawl/record/format.js";
import { Recording } from "#pawl/record/recording.js";
import { against, median, quantilesOf } from "./figures.js";
import { servePolicy } from "./ros/policy.js";
import { IN_BED, Processes } from "./ros/processes.js";
import { mainThreadDuring, residentByKind, threadTimes } from "./ros/profile.js";

const TURN_SAMPLES = 1000;
/** V8 takes some thousands of samples to compile the path. */
const WARM_UP_TURNS = 6;
const START_MS = 90_000;
/** With more, the replies cannot be trusted to pair up with the samples. */
const MAX_UNASKED = 0.01;
const MAX_MEGABYTES = 250;
/** While a grasp is in doubt, Pawl looks twice a second. */
const LEAST_LOOKS_PER_S = 1;
const [PAWL, C_ECHO, RCLPY_ECHO] = ["Pawl", "C echo", "rclpy echo"];
const SPACES = { [PAWL]: "/bench/pawl", [C_ECHO]: "/bench/c", [RCLPY_ECHO]: "/bench/rclpy" };

const run = promisify(execFile);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [BIN, BUILT] = [here("../../bin/pawl.js"), here("../../build/bench")];

const camera = (mount, positionMetres, rotation) => ({
  mount,
  positionMetres,
  rotation,
  imageTopic: `/bench/${mount}`,
  infoTopic: `/bench/${mount}_info`,
});
const CAMERAS = {
  scene: camera("scene", [0.4, 0, 1], { w: 0, x: 1, y: 0, z: 0 }),
  wrist: camera("wrist", [0, 0, -0.1], { w: 1, x: 0, y: 0, z: 0 }),
};

/** Resolves once its task has begun. `said` goes on filling. */
async function startDaemon(processes, { loaded, profile }, policyUrl, out) {
  const node = profile
    ? ["env", `PAWL_BENCH_PROFILE=${join(out, "profile")}`, process.execPath, "--import", here("ros/probe.js")]
    : [process.execPath];
  const daemon = processes.start("The daemon", [
    ...[...node, BIN, "daemon", "--config", here("ros/cell.yaml")],
    ...[
      "--out",
      out,
      "--policy-url",
      policyUrl,
      "--policy",
      here(loaded ? "ros/policy.yaml" : "ros/blind-policy.yaml"),
    ],
    ...["--set", loaded ? `cameras=${JSON.stringify(CAMERAS)}` : "recording.enabled=false"],
  ]);
  const said = [];
  daemon.lines.on("line", (line) => said.push(line));
  const deadline = performance.now() + START_MS;
  while (!said.some((line) => line.includes("(idle)"))) {
    if (performance.now() > deadline) throw new Error(`The daemon did not get ready. It said:\n${said.join("\n")}`);
    await processes.during(sleep(100));
  }
  const url = /^console +(http\S+)/m.exec(said.join("\n"))[1];
  await run(process.execPath, [BIN, "ctl", "task", "pick up the red cube", "--url", url]);
  return { ...daemon, said };
}

async function takeTurns(processes, driver, responders, turns) {
  const timed = responders.map(({ name }) => ({ name, turns: [], main: 0, queued: 0, all: 0, seconds: 0 }));
  for (let turn = 0; turn < turns; turn++) {
    // Each goes first as often as the others.
    for (const index of responders.map((_, place) => (place + turn) % responders.length)) {
      const [{ pid }, mine] = [responders[index], timed[index]];
      const count = (sign) => {
        for (const { main, running, queued } of threadTimes(pid)) {
          mine.all += sign * running;
          if (main) [mine.main, mine.queued] = [mine.main + sign * running, mine.queued + sign * queued];
        }
        mine.seconds += (sign * performance.now()) / 1000;
      };
      count(-1);
      driver.say(`${index} ${TURN_SAMPLES}`);
      mine.turns.push(JSON.parse((await processes.during(once(driver.lines, "line")))[0]));
      count(1);
    }
  }
  return timed;
}

function summarise({ name, turns, main, queued, all, seconds }) {
  const trips = turns.flatMap((turn) => turn.trips);
  const unasked = turns.reduce((sum, turn) => sum + turn.unasked, 0);
  const sent = turns.length * TURN_SAMPLES;
  if (trips.length < sent / 2 || unasked > MAX_UNASKED * sent)
    throw new Error(`${name} answered ${trips.length} of ${sent} samples, and sent ${unasked} replies to none.`);
  const took = quantilesOf(trips.map(([, , taken]) => taken));
  const percent = (nanos) => Math.round(nanos / seconds / 1e7);
  return {
    trips,
    median: took(0.5),
    p99: took(0.99),
    lostPercent: 100 * (1 - trips.length / sent),
    get detail() {
      return {
        Responder: name,
        "median µs": Math.round(this.median),
        "of it, to the reply's writing": Math.round(median(trips.map(([, written]) => written))),
        "90%": Math.round(took(0.9)),
        "99%": Math.round(this.p99),
        worst: Math.round(took(1)),
        lost: sent - trips.length,
        unasked,
        "% of a core": percent(all),
        "main thread": percent(main),
        "queued for a core": percent(queued),
      };
    },
  };
}

/** What the recording shows to have happened between two times in microseconds. */
async function loadIn(out, from, until) {
  const file = join(
    out,
    readdirSync(out).find((name) => name.endsWith(".mcap")),
  );
  const recording = await Recording.open(file);
  const stamp = stamper(recording.header);
  const counts = { testimony: 0, policyReply: 0, preview: 0 };
  let dropped;
  for await (const item of recording.items()) {
    const micros = Number(stamp(item.at)) / 1e3;
    if (item.type in counts && micros >= from && micros <= until) counts[item.type]++;
    if (item.type === "end") ({ dropped } = item);
  }
  const perSecond = (count) => (1e6 * count) / (until - from);
  if (perSecond(counts.testimony) < LEAST_LOOKS_PER_S)
    throw new Error(`Pawl took only ${counts.testimony} looks, so the load was not what it should be.`);
  return {
    "looks a second": perSecond(counts.testimony),
    "chunks a second": perSecond(counts.policyReply),
    "previews a second": perSecond(counts.preview),
    "MB recorded": Math.round(statSync(file).size / 1e6),
    "frames left out": dropped.previews + dropped.spares + dropped.evidence,
  };
}

async function measure(options) {
  const { loaded, domain, seconds, profile } = options;
  await run(IN_BED, [here("ros/build.sh"), BUILT]);
  const out = mkdtempSync(join(tmpdir(), "pawl-speed-"));
  const processes = new Processes(domain);
  const policy = await servePolicy();
  let daemon;
  try {
    const images = loaded ? Object.values(CAMERAS).map(({ imageTopic }) => imageTopic) : [];
    const peers = { [C_ECHO]: [join(BUILT, "echo"), SPACES[C_ECHO], ...images] };
    if (loaded) processes.start("The cameras", ["python", here("ros/cameras.py"), "/bench"]);
    else peers[RCLPY_ECHO] = ["python", here("ros/echo.py"), SPACES[RCLPY_ECHO]];
    const echoes = Object.entries(peers).map(([name, words]) => ({ name, ...processes.start(name, words) }));
    const spaces = [PAWL, ...Object.keys(peers)].map((name) => SPACES[name]);
    const driver = processes.start("The driver", [join(BUILT, "driver"), ...spaces]);
    daemon = await startDaemon(processes, options, policy.url, out);

    const responders = [{ name: PAWL, ...daemon }, ...echoes];
    await takeTurns(processes, driver, responders.slice(0, 1), WARM_UP_TURNS);
    await takeTurns(processes, driver, responders, 1);
    const from = 1e3 * Date.now();
    const [pawl, c, rclpy] = (await takeTurns(processes, driver, responders, seconds)).map(summarise);
    const until = 1e3 * Date.now();
    const kilobytes = Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${daemon.pid}/status`, "utf8"))[1]);
    const resident = residentByKind(daemon.pid);
    const fault = daemon.said.find((line) => /\bfault\b/.test(line));
    if (fault) throw new Error("Pawl had a fault.");
    await daemon.end();
    await processes.end();

    const details = [[pawl, c, rclpy].flatMap((each) => each?.detail ?? []), resident];
    if (loaded) details.push([await loadIn(out, from, until)]);
    if (profile) details.push(mainThreadDuring(join(out, "profile"), pawl.trips));
    const megabytes = (kilobytes * 1024) / 1e6;
    const memory = {
      figure: "peak memory",
      unit: "MB",
      pawl: megabytes,
      target: MAX_MEGABYTES,
      met: megabytes < MAX_MEGABYTES,
    };
    return { pawl, c, rclpy, memory, details };
  } catch (error) {
    throw daemon ? new Error(`${error.message} The daemon said:\n${daemon.said.join("\n")}`) : error;
  } finally {
    await daemon?.end();
    await processes.end();
    policy.close();
    rmSync(out, { recursive: true });
  }
}

export async function bareRoundTrip(options) {
  const { pawl, c, rclpy, memory, details } = await measure({ ...options, loaded: false });
  const lines = [
    against(RCLPY_ECHO, 0.75, "median", "µs", pawl.median, rclpy.median),
    against(C_ECHO, 1.75, "median", "µs", pawl.median, c.median),
    memory,
  ];
  return { lines, details };
}

export async function loadedRoundTrip(options) {
  const { pawl, c, memory, details } = await measure({ ...options, loaded: true });
  const loss = { figure: "loss", unit: "%", pawl: pawl.lostPercent, peer: C_ECHO, theirs: c.lostPercent };
  const lines = [
    against(C_ECHO, 2, "median", "µs", pawl.median, c.median),
    { ...loss, target: c.lostPercent + 1, met: pawl.lostPercent <= c.lostPercent + 1 },
    { ...against(C_ECHO, 2, "99%", "µs", pawl.p99, c.p99), aim: true },
    memory,
  ];
  return { lines, details };
}
