import { Refusal } from "../../core/errors.js";
import { clamp } from "../../core/geometry.js";
import type { MotorCalibration } from "./calibration.js";
import type { MotorState } from "./device.js";
import type { Health } from "./health.js";
import type { Link } from "./link.js";
import { LAST_POSITION, readSetup, type StsSetup } from "./sts.js";

/** LeRobot divides a turn by 4095, not 4096, and a policy has learned its angles. */
export const STEPS_PER_RADIAN = LAST_POSITION / (2 * Math.PI);
/** The farthest that taking up torque may move a joint, to bring it within its calibrated range. */
const TAKE_UP_STEPS = 0.05 * STEPS_PER_RADIAN;
const GOALS_TO_TAKE_UP = 15;

/** The servos keep their calibration too, so a file from another arm shows here, before its angles are believed. */
export function checkSetup(name: string, motor: MotorCalibration, setup: StsSetup): void {
  const inFile = [motor.homing_offset, motor.range_min, motor.range_max].join(", ");
  const inServo = [setup.homingOffset, setup.minPosition, setup.maxPosition].join(", ");
  if (inFile === inServo) return;
  throw new Refusal(
    "badCalibration",
    `${name}: the offset and range of ${motor.name} are ${inServo}, but serial.arm.calibration says ${inFile}. ` +
      "It may be the leader's port, or another arm's file. Name the right ones, or run lerobot-calibrate.",
  );
}

/** One of an SO arm's five joints. Its zero is the middle of its calibrated range, as in LeRobot. */
export class ArmJoint {
  /** Both are there once the arm has been read. */
  setup!: StsSetup;
  state!: MotorState;
  /** The last goal that was sent to it. */
  sent: number | undefined;
  /** How many goals it has been sent while it stayed limp. */
  #unheeded = 0;
  readonly #middle: number;

  constructor(
    readonly motor: MotorCalibration,
    private readonly health: Health,
    private readonly direction: number,
    private readonly offsetRadians: number,
  ) {
    this.#middle = (motor.range_min + motor.range_max) / 2;
  }

  get radians(): number {
    return (this.direction * (this.state.position - this.#middle)) / STEPS_PER_RADIAN + this.offsetRadians;
  }

  /** What is wrong, to follow its name. */
  get trouble(): string | undefined {
    const { powered, position } = this.state;
    if (powered || this.health.trouble) return this.health.trouble;
    if (this.#unheeded >= GOALS_TO_TAKE_UP) return "does not take up torque. Check the motors' power supply";
    const outside = Math.abs(this.positionFor(this.radians) - position) > TAKE_UP_STEPS;
    return outside ? "lies outside its calibrated range. Move it in by hand" : undefined;
  }

  take(state: MotorState): void {
    this.state = state;
    this.health.take(state);
  }

  note(goal: number): void {
    this.sent = goal;
    this.#unheeded = this.state.powered ? 0 : this.#unheeded + 1;
  }

  excuse(): void {
    this.#unheeded = 0;
    this.health.excuse();
  }

  /** Within the calibrated range, as the servo itself would keep it. */
  positionFor(radians: number): number {
    const position = this.#middle + this.direction * (radians - this.offsetRadians) * STEPS_PER_RADIAN;
    return clamp(Math.round(position), this.motor.range_min, this.motor.range_max);
  }

  async connect(link: Link): Promise<void> {
    this.sent = undefined;
    this.setup = await readSetup(link, this.motor.id);
    checkSetup(link.name, this.motor, this.setup);
  }
}
