// How many samples of a 1 kHz JointState stream the reflex misses while it follows chunks and publishes commands.
// Run it with `npm run bench:ros`; an argument sets the seconds.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpus, loadavg } from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { loadConfig } from "#pawl/app/config/load.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";

const SECONDS = Number(process.argv[2] ?? 20);
const MAX_LOST = 0.001;
const STEP_SECONDS = 0.05;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

if (!(SECONDS >= 1 && SECONDS <= 3600)) throw new RangeError("Give a number of seconds from 1 to 3600.");
Object.assign(process.env, { ROS_AUTOMATIC_DISCOVERY_RANGE: "LOCALHOST", ROS_STATIC_PEERS: "", ROS_DOMAIN_ID: "79" });
const config = loadConfig(here("../test/robot/ros/cell.yaml"));
const cell = await RosCell.create(config);
const sender = spawn("python", [here("joint_sender.py"), String(Math.round(SECONDS * 1000))], {
  stdio: ["pipe", "pipe", "inherit"],
});
const ended = once(sender, "exit");
const { reflex, clock } = cell;

/** Sweeps the tool round a circle, so that every step solves inverse kinematics. */
function followCircle(epoch, { position: [x, y, z], rotation }, since) {
  const now = clock.now();
  const rows = Array.from({ length: 16 }, (_, row) => {
    const angle = now + (row + 1) * STEP_SECONDS - since;
    const position = [x + 0.1 * (Math.cos(angle) - 1), y + 0.1 * Math.sin(angle), z];
    return { values: [...position, rotation.w, rotation.x, rotation.y, rotation.z] };
  });
  reflex.renewLease();
  reflex.follow({ epoch, observedAt: now, startAt: now, stepSeconds: STEP_SECONDS, space: "cartesian", rows });
}

let chunks;
try {
  await cell.start();
  const faults = [];
  reflex.onEvent((event) => event.type === "fault" && faults.push(event.fault.message));
  const epoch = await reflex.plan([{ kind: "held", subject: "nothing" }]);
  chunks = setInterval(followCircle, 100, epoch, reflex.body().tool, clock.now());

  // The sender marks the samples that it counts by closing the fingers a little.
  let stepped = 0;
  const step = reflex.step.bind(reflex);
  reflex.step = () => {
    if (reflex.sample.buffer[1] < config.gripper.maxOpeningMetres) stepped++;
    return step();
  };
  await sleep(1000);
  const [began, cpu] = [clock.now(), process.cpuUsage()];
  sender.stdin.write("\n");
  const counts = json(sender.stdout);
  await once(sender.stdout, "readable");
  const [seen, { user, system }, seconds] = [[...faults], process.cpuUsage(cpu), clock.now() - began];
  const { sent, commands, rateHz, gapP99Ms } = await counts;

  const lost = (sent - stepped) / sent;
  console.log(`${cpus()[0].model}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}`);
  console.log(`sent      ${sent} samples at ${rateHz.toFixed(1)} Hz; 99% of the gaps under ${gapP99Ms.toFixed(2)} ms`);
  console.log(`stepped   ${stepped}`);
  console.log(`lost      ${(100 * lost).toFixed(3)}% (the target is under ${100 * MAX_LOST}%)`);
  console.log(`commands  ${commands} received`);
  console.log(`cpu       ${((user + system) / 1e4 / seconds).toFixed(0)}% of one core`);
  for (const message of seen) console.log(`fault     ${message}`);
  process.exitCode = lost < MAX_LOST && seen.length === 0 && rateHz > 990 ? 0 : 1;
} finally {
  clearInterval(chunks);
  await cell.close();
  sender.kill();
  await ended;
}
