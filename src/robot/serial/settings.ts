import type { SettingProblem } from "../parts.js";
import type { ReflexSettings } from "../reflex/settings.js";

/** Each model's stroke, and the position that it reports with its fingers shut. */
export const ROBOTIQS = {
  "robotiq-2f-85": { strokeMetres: 0.085, closedPosition: 230 },
  "robotiq-2f-140": { strokeMetres: 0.14, closedPosition: 230 },
  "robotiq-hand-e": { strokeMetres: 0.05, closedPosition: 250 },
} as const;

export type RobotiqName = keyof typeof ROBOTIQS;
export const GRIPPER_DRIVERS = [...(Object.keys(ROBOTIQS) as RobotiqName[]), "dynamixel", "feetech"] as const;
export type GripperDriver = (typeof GRIPPER_DRIVERS)[number];
export const ARM_DRIVERS = ["so101", "so100"] as const;
export const ARM_JOINTS = 5;

export const isRobotiq = (driver: string | undefined): driver is RobotiqName => Object.hasOwn(ROBOTIQS, driver ?? "");

export interface SerialGripperSettings {
  readonly driver: GripperDriver | undefined;
  readonly port: string | undefined;
  readonly baud: number | undefined;
  readonly id: number | undefined;
  readonly openPosition: number | undefined;
  readonly closedPosition: number | undefined;
  readonly forceShare: number;
  readonly speedShare: number;
}

export interface SerialArmSettings {
  readonly driver: (typeof ARM_DRIVERS)[number] | undefined;
  readonly port: string | undefined;
  readonly calibration: string | undefined;
  readonly baud: number;
  readonly leadRadians: number;
  readonly followingRadians: number;
  readonly speedScale: number;
  readonly torqueShare: number;
  readonly directions: readonly number[];
  readonly offsetsRadians: readonly number[];
  readonly park: boolean;
  readonly parkRadians: readonly number[] | undefined;
}

/** The config's `serial` section, which documents each key. */
export interface SerialSettings {
  readonly rateHz: number;
  readonly replySeconds: number;
  readonly attempts: number;
  readonly hotCelsius: number;
  readonly gripper: SerialGripperSettings;
  readonly arm: SerialArmSettings;
}

export interface SerialCellSettings {
  readonly serial: SerialSettings;
  readonly gripper: Pick<ReflexSettings["gripper"], "maxOpeningMetres" | "jaw" | "swingRadians">;
}

/** For a command that must leave a servo arm where it is as the cell closes. */
export const withoutParking = <T extends SerialCellSettings>(settings: T): T => ({
  ...settings,
  serial: { ...settings.serial, arm: { ...settings.serial.arm, park: false } },
});

const when = (wrong: boolean, where: string, message: string): SettingProblem[] => (wrong ? [{ where, message }] : []);

const needs = (section: string, values: Readonly<Record<string, unknown>>): SettingProblem[] =>
  Object.entries(values).flatMap(([key, value]) =>
    when(
      value === undefined,
      `${section}.${key}`,
      `is missing, and this ${section}.driver needs it. See docs/serial.md.`,
    ),
  );

/** What is wrong with the fingers' range, whichever port they are on. */
export function rangeProblems({ driver, openPosition, closedPosition }: SerialGripperSettings): SettingProblem[] {
  const [least, most] = isRobotiq(driver) ? [0, 255] : driver === "dynamixel" ? [-Infinity, Infinity] : [0, 4095];
  return [
    ...Object.entries({ openPosition, closedPosition }).flatMap(([key, value = least]) =>
      when(value < least || value > most, `serial.gripper.${key}`, `must be from ${least} to ${most} for this driver.`),
    ),
    ...when(
      isRobotiq(driver) && (openPosition ?? 0) >= (closedPosition ?? ROBOTIQS[driver].closedPosition),
      "serial.gripper.openPosition",
      "must be below closedPosition: a Robotiq counts up as it closes.",
    ),
    ...when(
      !isRobotiq(driver) && openPosition !== undefined && openPosition === closedPosition,
      "serial.gripper.closedPosition",
      "must differ from openPosition.",
    ),
  ];
}

function gripperProblems({ serial: { gripper }, gripper: { maxOpeningMetres } }: SerialCellSettings): SettingProblem[] {
  const { driver, port, openPosition, closedPosition } = gripper;
  if (driver === undefined)
    return when(port !== undefined, "serial.gripper.driver", "is missing, but a port is stated.");
  const stroke = isRobotiq(driver) ? ROBOTIQS[driver].strokeMetres : undefined;
  return [
    ...needs("serial.gripper", stroke ? { port } : { port, openPosition, closedPosition }),
    ...when(
      maxOpeningMetres > (stroke ?? Infinity),
      "gripper.maxOpeningMetres",
      `is more than a ${driver} opens. Set it to ${stroke} or less.`,
    ),
  ];
}

function armProblems({ arm, gripper }: SerialSettings): SettingProblem[] {
  const { port, calibration, directions, offsetsRadians, parkRadians } = arm;
  return [
    ...needs("serial.arm", { port, calibration }),
    ...Object.entries({ directions, offsetsRadians, parkRadians }).flatMap(([key, list]) =>
      when((list?.length ?? ARM_JOINTS) !== ARM_JOINTS, `serial.arm.${key}`, "must have five values, base first."),
    ),
    ...when(
      directions.some((sign) => Math.abs(sign) !== 1),
      "serial.arm.directions",
      "must hold only 1 and -1.",
    ),
    ...(["driver", "port", "baud", "id"] as const).flatMap((key) =>
      when(gripper[key] !== undefined, `serial.gripper.${key}`, "must go: this arm's gripper is on the arm's own bus."),
    ),
  ];
}

export function serialProblems(settings: SerialCellSettings): SettingProblem[] {
  const { arm, gripper } = settings.serial;
  if (arm.driver !== undefined) return [...armProblems(settings.serial), ...rangeProblems(gripper)];
  return [
    ...when(arm.port !== undefined, "serial.arm.driver", "is missing, but a port is stated."),
    ...gripperProblems(settings),
    ...rangeProblems(gripper),
  ];
}
