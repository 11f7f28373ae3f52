// The registers of a Feetech STS servo. Pawl writes none below 40, so nothing that it sets outlives the power.
import { Refusal } from "../../core/errors.js";
import { clamp } from "../../core/geometry.js";
import type { MotorState } from "./device.js";
import { read } from "./feetech-bus.js";
import { type Link, littleEndian } from "./link.js";

export const TORQUE_ENABLE = 40;
/** Acceleration, goal, time, speed and torque limit. */
export const MOTION = 41;
/** From `TORQUE_ENABLE` to the status. */
export const STATE_BYTES = 26;
export const LAST_POSITION = 4095;
/** An STS3215's speed with no load, in steps a second. */
export const FULL_SPEED = 3400;
const FULL_TORQUE = 1000;
const QUICKEST_ACCELERATION = 254;
/** The first byte of its model. It takes the same packets, but with the high byte first and no torque limit. */
const SCS_SERIES = 5;
const STATUS_BITS = [
  "a wrong voltage",
  "a sensor fault",
  "overheating",
  "too much current",
  "an angle fault",
  "an overload",
];

export interface StsSetup {
  readonly minPosition: number;
  readonly maxPosition: number;
  readonly homingOffset: number;
  /** The most torque, in thousandths, that it can keep up without its own protection stepping in. */
  readonly lastingTorque: number;
}

const signed = (value: number, signBit: number): number => (value & (1 << signBit) ? -1 : 1) * (value % (1 << signBit));

/** Throws a `Refusal` unless the servo has this table, and is in position mode. */
export async function readSetup(link: Link, id: number): Promise<StsSetup> {
  const table = await read(link, id, 0, TORQUE_ENABLE);
  if (table[3] === SCS_SERIES) {
    throw new Refusal(
      "wrongDevice",
      `${link.name}: servo ${id} is of the SCS series, which would misread each goal. Pawl drives only the STS series.`,
    );
  }
  if (table[33] !== 0) {
    throw new Refusal(
      "wrongDevice",
      `${link.name}: servo ${id} is in mode ${table[33]}, where a goal is not a position. Set its mode to 0, as lerobot-calibrate does.`,
    );
  }
  const overloadPercent = table.readUInt8(36);
  const belowOverload = overloadPercent > 1 ? 10 * (overloadPercent - 1) : FULL_TORQUE;
  return {
    minPosition: table.readUInt16LE(9),
    maxPosition: table.readUInt16LE(11),
    homingOffset: signed(table.readUInt16LE(31), 11),
    lastingTorque: Math.min(table.readUInt16LE(16) || FULL_TORQUE, belowOverload),
  };
}

/** `bytes` start at `TORQUE_ENABLE`. */
export function stateOf(bytes: Buffer): MotorState {
  const word = (address: number): number => bytes.readUInt16LE(address - TORQUE_ENABLE);
  const byte = (address: number): number => bytes.readUInt8(address - TORQUE_ENABLE);
  const faults = STATUS_BITS.filter((_, bit) => byte(65) & (1 << bit));
  return {
    powered: byte(TORQUE_ENABLE) === 1,
    goal: signed(word(42), 15),
    position: signed(word(56), 15),
    effort: clamp(Math.abs(signed(word(60), 10)) / (word(48) || FULL_TORQUE), 0, 1),
    celsius: byte(63),
    fault:
      faults.length > 0
        ? `reports ${faults.join(" and ")}. Free it, support what it carries, and switch its power off and on`
        : undefined,
  };
}

/** The bytes at `MOTION`. The caps go with each goal, because a servo forgets them whenever its supply dips. */
export function motionBytes(setup: StsSetup, position: number, stepsPerS: number, torqueShare: number): number[] {
  const torque = Math.min(torqueShare * FULL_TORQUE, setup.lastingTorque);
  // A speed of zero would mean the fastest.
  const words = [clamp(position, 0, LAST_POSITION), 0, clamp(stepsPerS, 1, FULL_SPEED), torque];
  return [QUICKEST_ACCELERATION, ...words.flatMap((value) => littleEndian(Math.round(value), 2))];
}
