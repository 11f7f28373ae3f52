// The reflex's step beside Ruckig's update: seven joints, the same limits, and the same new target at every call.
// Ruckig times itself in C++. The step is timed from JavaScript, so it also pays for the call into the addon.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { HOME, poseRow, Rig, settingsWith } from "../../test/robot/rig.js";
import { peerPython } from "../peers.js";
import { against, quantilesOf } from "./figures.js";

const PERIOD_SECONDS = 0.001;
const CALLS = 50_000;
/** A turn lasts milliseconds, since a shared processor's speed changes within a second. */
const TURN_CALLS = 250;
const TARGET = 0.5;

/** A sweep of all joints at working speed. */
const targets = Array.from({ length: CALLS + 1 }, (_, call) =>
  HOME.map((home, joint) => home + 0.3 * Math.sin((1.5 + 0.3 * joint) * call * PERIOD_SECONDS)),
);

function startRuckig() {
  const { limits } = settingsWith();
  const job = {
    periodSeconds: PERIOD_SECONDS,
    velocity: limits.jointVelocityRadPerS,
    acceleration: limits.jointAccelerationRadPerS2,
    jerk: limits.jointJerkRadPerS3,
    targets,
  };
  const script = fileURLToPath(new URL("reflex_ruckig.py", import.meta.url));
  const peer = spawn(peerPython(), [script], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(peer.stdout)[Symbol.asyncIterator]();
  peer.stdin.on("error", () => {});
  peer.stdin.write(`${JSON.stringify(job)}\n`);
  async function time(range) {
    peer.stdin.write(`${JSON.stringify(range)}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error("Ruckig's side ended early; its error is above.");
    return JSON.parse(value);
  }
  return { time, end: () => peer.stdin.end() };
}

function stepTimer(space, options) {
  const rig = new Rig({ hertz: 1 / PERIOD_SECONDS, ...options });
  const { reflex } = rig;
  reflex.sample.efforts.fill(0);
  reflex.sample.force.fill(0);
  reflex.sample.openingMetres = 0.08;
  rig.engage();
  const timeStep = (target) => {
    rig.now += PERIOD_SECONDS;
    reflex.renewLease();
    rig.follow(space, [space === "joint" ? target : poseRow(reflex.toolAt(target))]);
    reflex.sample.observedAt = rig.now;
    const start = performance.now();
    const command = reflex.step();
    const end = performance.now();
    if (rig.events.some(({ fault }) => fault)) throw new Error(`The reflex did not follow: ${rig.faults[0]}`);
    reflex.sample.positions.set(command.positions);
    return (end - start) * 1000;
  };
  return (range) => targets.slice(...range).map(timeStep);
}

const everything = {
  output: { signals: { opening: true, effort: true, wrench: "tool" } },
  settings: { workspace: { keepOut: { post: { minMetres: [0.2, 0.6, 0], maxMetres: [0.3, 0.7, 1] } } } },
};

export async function reflexStep() {
  const peer = startRuckig();
  const cases = {
    "Ruckig update": peer.time,
    "step, joint targets": stepTimer("joint"),
    "step, Cartesian targets": stepTimer("cartesian"),
    "step, Cartesian, every signal, a keep-out box": stepTimer("cartesian", everything),
  };
  const micros = Object.values(cases).map(() => []);
  try {
    for (let call = 1; call <= CALLS; call += TURN_CALLS)
      for (const [index, time] of Object.values(cases).entries())
        micros[index].push(...(await time([call, call + TURN_CALLS])));
  } finally {
    peer.end();
  }
  const took = micros.map(quantilesOf);
  const [ruckig, ...steps] = took.map((quantile) => quantile(0.5));
  const detail = Object.keys(cases).map((name, index) => ({
    Call: name,
    "median µs": took[index](0.5),
    "99%": took[index](0.99),
    worst: took[index](1),
    ratio: took[index](0.5) / ruckig,
  }));
  const line = against("Ruckig", TARGET, "median, slowest case", "µs", Math.max(...steps), ruckig);
  return { lines: [line], details: [detail] };
}
