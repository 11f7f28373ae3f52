import * as v from "valibot";
import { messageOf, Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { readYaml } from "../../core/yaml.js";
import { LAST_POSITION } from "./sts.js";

const MAX_BYTES = 64 * 1024;
const MOTORS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"] as const;

const whole = (least: number, most: number) => {
  const message = `must be a whole number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
};

const Motor = v.pipe(
  v.object(
    {
      id: whole(0, 252),
      drive_mode: whole(0, 1),
      homing_offset: whole(-2047, 2047),
      range_min: whole(0, LAST_POSITION),
      range_max: whole(0, LAST_POSITION),
    },
    "is missing",
  ),
  v.check(({ range_min, range_max }) => range_min < range_max, "has no range, as when it was not moved"),
);
const File = v.object(v.entriesFromList(MOTORS, Motor), "is missing");

export interface MotorCalibration extends v.InferOutput<typeof Motor> {
  readonly name: string;
  /** The ends of the range that LeRobot calls 0 and 100 in a gripper. */
  readonly closed: number;
  readonly open: number;
}

/** LeRobot's calibration of an SO-100/101, base first and the gripper last. Throws a `Refusal`. */
export function readCalibration(file: string): MotorCalibration[] {
  const refuse = (why: string): never => {
    throw new Refusal("badCalibration", `${file} (serial.arm.calibration) ${why}. Run lerobot-calibrate for this arm.`);
  };
  const text = readUserText(file, MAX_BYTES).replace(/^[ \t]*\/\/.*$/gm, "");
  let stated: unknown;
  try {
    // As for a cell file: it takes comments and a trailing comma, and refuses a key that is given twice.
    stated = readYaml(text);
  } catch (error) {
    refuse(`is not JSON: ${messageOf(error)}`);
  }
  if (v.is(v.object({ motor_names: v.array(v.string()) }), stated))
    refuse("is in LeRobot's older format, whose angles have another zero");
  const { success, output, issues } = v.safeParse(File, stated);
  if (!success) return refuse(`cannot be used: ${v.getDotPath(issues[0]) ?? "each motor"} ${issues[0].message}`);
  const motors = MOTORS.map((name) => {
    const { range_min: low, range_max: high, drive_mode: reversed } = output[name];
    return { name, ...output[name], closed: reversed ? high : low, open: reversed ? low : high };
  });
  if (new Set(motors.map(({ id }) => id)).size < motors.length) refuse("gives two motors one id");
  // LeRobot heeds it in one of its two units and not in the other, and never writes it for this arm.
  const reversed = motors.slice(0, -1).find((motor) => motor.drive_mode === 1);
  if (reversed) refuse(`reverses ${reversed.name} by drive_mode, where Pawl needs serial.arm.directions`);
  return motors;
}
