// The reflex's step beside Ruckig's update: seven joints, the same limits, and the same new target at every call.
// Ruckig times itself in C++. The step is timed from JavaScript, so it also pays for the call into the addon.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { HOME, poseRow, Rig, settingsWith } from "../../test/robot/rig.js";
import { peerPython } from "../peers.js";
import { against, quantilesOf } from "./figures.js";

const PERIOD_SECONDS = 0.001;
const CALLS = 10_000;
const ROUNDS = 5;
const TARGET = 0.5;

/** A sweep of all joints at working speed. */
const targets = Array.from({ length: CALLS + 1 }, (_, call) =>
  HOME.map((home, joint) => home + 0.3 * Math.sin((1.5 + 0.3 * joint) * call * PERIOD_SECONDS)),
);

function timeRuckig() {
  const { limits } = settingsWith();
  const input = JSON.stringify({
    periodSeconds: PERIOD_SECONDS,
    velocity: limits.jointVelocityRadPerS,
    acceleration: limits.jointAccelerationRadPerS2,
    jerk: limits.jointJerkRadPerS3,
    targets,
  });
  const script = fileURLToPath(new URL("reflex_ruckig.py", import.meta.url));
  return JSON.parse(execFileSync(peerPython(), [script], { input, encoding: "utf8" }));
}

function timeStep(space, options) {
  const rig = new Rig({ hertz: 1 / PERIOD_SECONDS, ...options });
  const { reflex } = rig;
  reflex.sample.efforts.fill(0);
  reflex.sample.force.fill(0);
  reflex.sample.openingMetres = 0.08;
  rig.engage();
  const micros = targets.slice(1).map((target) => {
    rig.now += PERIOD_SECONDS;
    reflex.renewLease();
    rig.follow(space, [space === "joint" ? target : poseRow(reflex.toolAt(target))]);
    reflex.sample.observedAt = rig.now;
    const start = performance.now();
    const command = reflex.step();
    const end = performance.now();
    reflex.sample.positions.set(command.positions);
    return (end - start) * 1000;
  });
  if (rig.faults.length > 0) throw new Error(`The reflex did not follow: ${rig.faults[0]}`);
  return micros;
}

const everything = {
  output: { signals: { opening: true, effort: true, wrench: "tool" } },
  settings: { workspace: { keepOut: { post: { minMetres: [0.2, 0.6, 0], maxMetres: [0.3, 0.7, 1] } } } },
};
const cases = {
  "Ruckig update": timeRuckig,
  "step, joint targets": () => timeStep("joint"),
  "step, Cartesian targets": () => timeStep("cartesian"),
  "step, Cartesian, every signal, a keep-out box": () => timeStep("cartesian", everything),
};

export function reflexStep() {
  // Taking turns spreads the machine's other work over all of them.
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(cases).map((time) => time()));
  const took = Object.keys(cases).map((_, index) => quantilesOf(rounds.flatMap((round) => round[index])));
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
