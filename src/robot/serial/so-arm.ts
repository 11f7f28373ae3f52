import { messageOf, Refusal } from "../../core/errors.js";
import { clamp } from "../../core/geometry.js";
import type { Description } from "../description/description.js";
import type { GripReading } from "../parts.js";
import type { Command, Sample } from "../reflex/buffers.js";
import type { ReflexSettings } from "../reflex/settings.js";
import { stated } from "../ros/stated.js";
import { ArmJoint, checkSetup, STEPS_PER_RADIAN } from "./arm-joint.js";
import { type MotorCalibration, readCalibration } from "./calibration.js";
import { Connection } from "./connection.js";
import type { MotorState } from "./device.js";
import { Feetech } from "./feetech.js";
import { syncRead, syncWrite, write } from "./feetech-bus.js";
import { Fingers } from "./fingers.js";
import { Health } from "./health.js";
import { Alarm, type SerialHost } from "./host.js";
import type { Link } from "./link.js";
import { moveToPark, noParkAdvice, PARKED_RADIANS, type ParkingReflex, widestGap } from "./park.js";
import { nameOf } from "./port.js";
import { scaleOf } from "./scale.js";
import { ARM_JOINTS, type SerialCellSettings } from "./settings.js";
import { MOTION, motionBytes, STATE_BYTES, stateOf, TORQUE_ENABLE } from "./sts.js";

/** A servo's own speed cap is only a backstop. Near the guard's, it would make the arm trail. */
const [SPEED_HEADROOM, LEAST_CAP_RAD_PER_S] = [2, 1.5];
const PARKING_SPEED_SHARE = 0.5;

export type SoArmSettings = SerialCellSettings & Pick<ReflexSettings, "limits">;

export interface SoArmHost extends SerialHost {
  readonly reflex: ParkingReflex & { readonly description: Description; readonly sample: Sample };
}

/** Throws each `Refusal` that the arm's files can earn before its port is opened. */
export function readSoArm({ serial: { arm } }: SerialCellSettings, { joints }: Description): MotorCalibration[] {
  if (joints.length !== ARM_JOINTS) {
    throw new Refusal(
      "badConfig",
      `The chain has ${joints.length} joints, and an ${arm.driver} has five. Set robot.tipLink to the hand, not the jaw.`,
    );
  }
  return readCalibration(stated(arm.calibration, "serial.arm.calibration"));
}

/** An SO-100/101: five joints and the gripper on one Feetech bus. It writes nothing until the reflex commands it. */
export class SoArm {
  readonly #settings: SoArmSettings;
  readonly #host: SoArmHost;
  readonly #name: string;
  readonly #joints: readonly ArmJoint[];
  readonly #ids: readonly number[];
  readonly #fingers: Fingers;
  readonly #connection: Connection;
  readonly #armAlarm: Alarm;
  readonly #gripperAlarm: Alarm;
  readonly #radPerS: number;
  #setpoint: number[] | undefined;
  #read = false;
  #driven = false;
  /** The reflex sends for as long as its lease lasts, and a goal would turn the torque on again. */
  #released = false;
  /** Where it was with no torque before it was driven. A hand may have held it there, so it is only a hint. */
  #restedAt: number[] | undefined;

  /** @param sampled is called once the joints are in the reflex's sample, and has the reflex stepped. */
  constructor(settings: SoArmSettings, host: SoArmHost, sampled: () => void) {
    const { serial, limits } = settings;
    const { arm, gripper } = serial;
    const motors = readSoArm(settings, host.reflex.description);
    const port = { path: stated(arm.port, "serial.arm.port"), baud: arm.baud, key: "serial.arm.port" };
    this.#settings = settings;
    this.#host = host;
    this.#name = nameOf(port);
    this.#radPerS = limits.jointVelocityRadPerS * limits.speedScale * arm.speedScale;
    this.#ids = motors.map(({ id }) => id);
    this.#joints = motors.slice(0, ARM_JOINTS).map((motor, joint) => {
      const health = new Health(serial.hotCelsius, (text) => host.warn(`The servo of ${motor.name} ${text}`));
      return new ArmJoint(motor, health, arm.directions[joint] as number, arm.offsetsRadians[joint] as number);
    });
    const jaw = motors[ARM_JOINTS] as MotorCalibration;
    const { openPosition = jaw.open, closedPosition = jaw.closed } = gripper;
    const device = new Feetech(jaw.id, gripper, (setup) => {
      checkSetup(this.#name, jaw, setup);
      return scaleOf(openPosition, closedPosition, settings.gripper);
    });
    this.#armAlarm = new Alarm("controllerFault", host);
    this.#gripperAlarm = new Alarm("gripperFault", host);
    this.#fingers = new Fingers(device, serial.hotCelsius, { warn: host.warn, stopped: () => this.#stopped });
    this.#connection = new Connection(port, serial, {
      connect: async (link) => {
        for (const joint of this.#joints) await joint.connect(link);
        await device.connect(link);
      },
      cycle: (link) => this.#cycle(link, sampled),
      settle: () => {
        if (this.#connection.failure) this.#forget();
        this.#sound();
      },
    });
  }

  get reading(): GripReading | undefined {
    return this.#fingers.reading;
  }

  start(): Promise<void> {
    return this.#connection.next();
  }

  missing(): string[] {
    if (!this.#read && !this.#connection.failure) return [`${this.#name}: the arm has not been read yet.`];
    return [this.#armTrouble(), this.#gripperTrouble()].filter((line) => line !== undefined);
  }

  send({ send, positions }: Command): void {
    if (send && !this.#released) this.#setpoint = [...positions];
  }

  move(openingMetres: number): void {
    this.#fingers.move(openingMetres);
  }

  async recover(): Promise<void> {
    await this.#connection.next((link) => this.#excuse(link));
    const [trouble] = this.missing();
    if (trouble) throw new Refusal("controllerFault", trouble);
  }

  /** Moves the arm to its park and releases the torque. Says why not, if it must keep it. */
  async park(): Promise<string | undefined> {
    const { reflex, clock } = this.#host;
    const park = this.#settings.serial.arm.parkRadians;
    const hindrance = this.#hindrance();
    if (hindrance || !park) return hindrance ?? noParkAdvice(this.#restedAt);
    const within = reflex.description.joints.map(({ lower, upper }, joint) =>
      clamp(park[joint] as number, lower, upper),
    );
    // It would be let fall the rest of the way.
    if (widestGap(within, park) > PARKED_RADIANS)
      return "its park lies beyond a joint's limit in the URDF. Set serial.arm.parkRadians within the limits";
    this.#host.warn("The arm now moves to its park, and then goes limp. Keep clear.");
    const short = await moveToPark(reflex, clock, within, PARKING_SPEED_SHARE * this.#radPerS);
    let kept = short ?? this.#hindrance();
    if (kept) return kept;
    await this.#connection.next(async (link) => {
      this.#released = true;
      reflex.hold();
      await this.#excuse(link);
      const release = async (): Promise<void> => {
        for (const id of this.#ids) await write(link, id, TORQUE_ENABLE, [0]);
      };
      if (!(await link.while(() => !this.#stopped, release))) kept = this.#hindrance();
    });
    return kept;
  }

  /** As the cell closes. */
  async leave(): Promise<void> {
    // An arm that Pawl has only watched is somebody else's to move.
    if (this.#driven && !this.#released && this.#settings.serial.arm.park) {
      const kept = await this.park().catch(messageOf);
      if (kept)
        this.#host.warn(`The arm keeps its torque: ${kept.replace(/\.$/, "")}. Support it before its power goes off.`);
    }
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  get #stopped(): boolean {
    return this.#armAlarm.stopped || this.#gripperAlarm.stopped;
  }

  #hindrance(): string | undefined {
    if (this.#stopped) return "a stop is latched";
    const holds = this.#fingers.mayHold ? "the fingers may hold something, until `pawl gripper open`" : undefined;
    return this.missing()[0] ?? holds;
  }

  #armTrouble(): string | undefined {
    if (this.#connection.failure) return this.#connection.failure.message;
    const joint = this.#joints.find(({ trouble }) => trouble !== undefined);
    return joint && `${this.#name}: the servo of ${joint.motor.name} ${joint.trouble}.`;
  }

  #gripperTrouble(): string | undefined {
    const trouble = this.#connection.failure ? undefined : this.#fingers.trouble;
    return trouble && `${this.#name}: ${trouble}`;
  }

  #sound(): void {
    this.#armAlarm.follow(this.#armTrouble());
    this.#gripperAlarm.follow(this.#gripperTrouble());
  }

  #forget(): void {
    this.#setpoint = undefined;
    this.#fingers.forget();
  }

  async #excuse(link: Link): Promise<void> {
    for (const joint of this.#joints) joint.excuse();
    await this.#fingers.revive(link);
  }

  async #cycle(link: Link, sampled: () => void): Promise<void> {
    const { clock, reflex } = this.#host;
    const askedAt = clock.now();
    const states = (await syncRead(link, this.#ids, TORQUE_ENABLE, STATE_BYTES)).map(stateOf);
    this.#joints.forEach((joint, index) => {
      joint.take(states[index] as MotorState);
      reflex.sample.positions[index] = joint.radians;
    });
    this.#fingers.take(states[ARM_JOINTS] as MotorState, askedAt);
    this.#read = true;
    this.#sound();
    reflex.sample.observedAt = askedAt;
    // Only a command from this very sample is known to be within the lead.
    this.#setpoint = undefined;
    sampled();
    if (this.#setpoint) this.#drive(link, this.#setpoint);
    await this.#fingers.act(link);
  }

  #drive(link: Link, setpoint: readonly number[]): void {
    const { torqueShare, leadRadians } = this.#settings.serial.arm;
    const stepsPerS = STEPS_PER_RADIAN * Math.max(SPEED_HEADROOM * this.#radPerS, LEAST_CAP_RAD_PER_S);
    const goals: number[][] = [];
    const takeUps: number[][] = [];
    if (!this.#driven && this.#joints.every(({ state }) => !state.powered))
      this.#restedAt = this.#joints.map(({ radians }) => radians);
    this.#joints.forEach((joint, index) => {
      const { motor, state, setup } = joint;
      const goal = joint.positionFor(setpoint[index] as number);
      const near = (position: number): boolean => Math.abs(position - state.position) <= leadRadians * STEPS_PER_RADIAN;
      // A goal may itself turn the torque on, so a limp joint gets none under a stop, or from afar.
      if (!state.powered && (this.#stopped || !near(goal))) return;
      // The goal is read back first: its packet may have been lost, and left an old one.
      if (!state.powered && state.goal === joint.sent && near(state.goal)) takeUps.push([motor.id, 1]);
      goals.push([motor.id, ...motionBytes(setup, goal, stepsPerS, torqueShare)]);
      joint.note(goal);
      this.#driven = true;
    });
    syncWrite(link, MOTION, goals);
    syncWrite(link, TORQUE_ENABLE, takeUps);
  }
}
