import { Argument, type Command } from "commander";
import { formatProblem } from "../../app/config/load.js";
import { readSection } from "../../app/config/read-section.js";
import type { Config } from "../../app/config/schema.js";
import { serial } from "../../app/config/sections/serial.js";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import type { SettingProblem } from "../../robot/parts.js";
import { readCalibration } from "../../robot/serial/calibration.js";
import {
  ARM_DRIVERS,
  GRIPPER_DRIVERS,
  type GripperDriver,
  isRobotiq,
  rangeProblems,
  type SerialGripperSettings,
} from "../../robot/serial/settings.js";
import { GRIPPER_ORDERS, type GripperOrder, type GripperStatus, tryGripper } from "../../robot/serial/try-gripper.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish, parseNumber } from "../command.js";

type Flags = CommonFlags & Partial<Omit<SerialGripperSettings, "driver">> & { readonly driver?: string };

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

/** By each name that a person may type, without its case or its dashes. */
const DRIVERS = new Map<string, GripperDriver>([
  ...GRIPPER_DRIVERS.flatMap((driver) =>
    [driver, driver.replace("robotiq-", "")].map((name) => [plain(name), driver] as const),
  ),
  ...[...ARM_DRIVERS, "sts", "sts3215"].map((name) => [name, "feetech"] as const),
]);
const NAMES = `${GRIPPER_DRIVERS.join(", ")} or so101`;

const ROS_GRIPPERS = "To try a gripper that is driven over ROS, run pawl calibrate gripper.";

const say = (text: string): void => void process.stderr.write(`${text}\n`);

function driverNamed(name: string, stated: GripperDriver | undefined): GripperDriver {
  if (plain(name) === "robotiq") {
    if (isRobotiq(stated)) return stated;
    say("Taking it for a 2F-85. For another stroke, give --driver robotiq-2f-140 or robotiq-hand-e.");
    return "robotiq-2f-85";
  }
  const driver = DRIVERS.get(plain(name));
  if (driver) return driver;
  throw new Refusal("badUsage", `--driver must be one of ${NAMES}. ${ROS_GRIPPERS}`);
}

/** The cell file's gripper, which an SO arm has on its own bus. */
function statedIn({ serial: { arm, gripper } }: Config): SerialGripperSettings {
  const jaw = arm.driver && arm.calibration ? readCalibration(arm.calibration).at(-1) : undefined;
  if (jaw === undefined) return gripper;
  const { openPosition = jaw.open, closedPosition = jaw.closed } = gripper;
  return { ...gripper, driver: "feetech", port: arm.port, baud: arm.baud, id: jaw.id, openPosition, closedPosition };
}

function gripperFrom(config: Config, flags: Flags): SerialGripperSettings {
  const given = Object.entries(flags).filter(([key]) => Object.hasOwn(serial.gripper, key));
  const inFile = statedIn(config);
  const driver = flags.driver === undefined ? inFile.driver : driverNamed(flags.driver, inFile.driver);
  // Another gripper's id and range would drive this one to the wrong place.
  const { port, forceShare, speedShare } = inFile;
  const kept = (inFile.driver ?? driver) === driver ? inFile : { port, forceShare, speedShare };
  const stated = { ...kept, ...Object.fromEntries(given) };
  const problems: SettingProblem[] = [];
  const gripper = readSection(serial.gripper, { ...stated, driver }, "serial.gripper", problems);
  const [problem] = problems.length > 0 ? problems : rangeProblems(gripper);
  if (problem) {
    const flag = problem.where
      .replace("serial.gripper.", "--")
      .replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new Refusal("badUsage", formatProblem({ ...problem, where: flag }));
  }
  if (gripper.driver === undefined || gripper.port === undefined)
    throw new Refusal("badUsage", `Give --port, and --driver with one of ${NAMES}. ${ROS_GRIPPERS}`);
  return gripper;
}

function format({ openingMetres, holding, fault, activated, position, effort, celsius }: GripperStatus): string {
  const gap = openingMetres === null ? "unknown without its range" : `${(1000 * openingMetres).toFixed(1)} mm`;
  return [
    `opening  ${gap} (position ${position})`,
    `holding  ${holding ? "yes" : "no"}`,
    `effort   ${Math.round(100 * effort)}%`,
    ...(celsius === null ? [] : [`heat     ${celsius} °C`]),
    `fault    ${fault ? printable(fault.message) : "none"}`,
    ...(activated ? [] : ["It is not activated. `pawl gripper open` does that, and sweeps the fingers."]),
  ].join("\n");
}

export function addGripper(program: Command): void {
  addCommand(program, "gripper", "try a serial gripper; needs no ROS and no cell file")
    .addArgument(new Argument("<order>", "status moves nothing").choices(GRIPPER_ORDERS))
    .option("--driver <name>", NAMES)
    .option("--port <path>", "such as /dev/ttyUSB0")
    .option("--baud <n>", "default: Robotiq 115200, Dynamixel 57600, Feetech 1000000", parseNumber)
    .option("--id <n>", "default: Robotiq 9, Dynamixel 1, Feetech 6", parseNumber)
    .option("--open-position <n>", "a servo's position with the fingers open", parseNumber)
    .option("--closed-position <n>", "the same, with them closed on nothing", parseNumber)
    .option("--force-share <n>", "the cap on its force, up to 1 (default: 0.3)", parseNumber)
    .action(async (order: GripperOrder, flags: Flags) => {
      const config = configFrom(flags);
      const settings = { ...config, serial: { ...config.serial, gripper: gripperFrom(config, flags) } };
      const key = flags.port ? "--port" : `serial.${config.serial.arm.driver ? "arm" : "gripper"}.port`;
      const status = await tryGripper(order, settings, key, say);
      const failed = order === "status" ? EXIT.notAchieved : EXIT.stopped;
      finish(flags, status, format(status), status.fault ? failed : EXIT.done);
    });
}
