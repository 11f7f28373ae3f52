// A cell on a stand-in SO-101. Run as a program, it swings the arm on the port that it is given.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadConfig } from "#pawl/app/config/load.js";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { FakeNode } from "../ros/fake-node.js";
import { until } from "./cable.js";
import { FeetechStandIn, StsServo } from "./stand-ins.js";

export const CELL = fileURLToPath(new URL("so101.yaml", import.meta.url));
export const CALIBRATION = JSON.parse(readFileSync(new URL("so101.json", import.meta.url), "utf8"));
/** Folded, with the shoulder a little beyond the URDF's limit, as it lies on its stop. */
export const REST = [0, -1.78, 1.5, 0.6, 0];
export const RAISED = [0.4, -1.2, 1, 0.3, 0.5];
export const STEPS_PER_RADIAN = (4095 / 360) * (180 / Math.PI);

const middleOf = ({ range_min, range_max }) => (range_min + range_max) / 2;

export class SoStandIn extends FeetechStandIn {
  constructor(pose = REST) {
    const place = (motor, joint) => (joint < 5 ? Math.round(middleOf(motor) + pose[joint] * STEPS_PER_RADIAN) : 3300);
    const motors = Object.values(CALIBRATION);
    super(Object.fromEntries(motors.map((motor, joint) => [motor.id, new StsServo(place(motor, joint), motor)])));
    this.all = Object.values(this.servos);
    this.joints = this.all.slice(0, 5);
    this.jaw = this.all[5];
  }

  get radians() {
    const motors = Object.values(CALIBRATION);
    return this.joints.map(({ motor }, joint) => (motor.advance() - middleOf(motors[joint])) / STEPS_PER_RADIAN);
  }

  get writes() {
    return this.all.flatMap((servo) => servo.writes);
  }
}

export function cellOn(port, overrides = {}) {
  const warnings = [];
  const config = loadConfig(CELL, Object.entries({ "serial.arm.port": port, ...overrides }));
  return { warnings, cell: new RosCell(new FakeNode(), config, (text) => warnings.push(text)) };
}

/** Resolves once the arm is at rest again, or a stop is latched. */
export async function moveTo({ reflex, clock }, target, { seconds = 0.6, openingMetres } = {}) {
  const epoch = await reflex.beginAttempt();
  const from = reflex.body().joints;
  const rows = Array.from({ length: 20 }, (_, row) => ({
    values: from.map((value, joint) => value + ((row + 1) / 20) * (target[joint] - value)),
    openingMetres,
  }));
  const startAt = clock.now();
  reflex.renewLease();
  reflex.follow({ epoch, observedAt: startAt, startAt, stepSeconds: seconds / 20, space: "joint", rows });
  await until(() => {
    reflex.renewLease();
    return reflex.stop() || (clock.now() > startAt + seconds && reflex.body().atRest);
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { cell } = cellOn(process.argv[2]);
  await cell.start();
  for (let side = 1; ; side = -side) await moveTo(cell, RAISED.with(0, 1.5 * side), { seconds: 2 });
}
