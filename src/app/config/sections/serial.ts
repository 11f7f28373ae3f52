import { ARM_DRIVERS, GRIPPER_DRIVERS } from "../../../robot/serial/settings.js";
import { boolean, choice, integer, number, numbers, optional, path } from "../fields.js";

const baud = { min: 9600, max: 4_500_000 };
const position = { min: -1_048_575, max: 1_048_575 };
const share = { min: 0.01, max: 1 };
const angle = { min: -6.3, max: 6.3 };

export const serial = {
  rateHz: number({ doc: "How often the hardware is read, and an arm commanded.", default: 50, min: 20, max: 200 }),
  replySeconds: number({
    doc: "How long a reply may take, beyond its time on the wire.",
    default: 0.05,
    min: 0.005,
    max: 2,
  }),
  attempts: integer({
    doc: "How often a request is sent before the link counts as lost.",
    default: 3,
    min: 1,
    max: 10,
  }),
  hotCelsius: number({ doc: "The temperature of a servo that latches a stop.", default: 60, min: 30, max: 80 }),
  gripper: {
    driver: optional(
      choice({ doc: "A gripper on a port of its own, in place of `ros.gripper`.", of: GRIPPER_DRIVERS }),
    ),
    port: optional(path({ doc: "Its port. A name under /dev/serial/by-id survives unplugging." })),
    baud: optional(integer({ doc: "Without it: Robotiq 115200, Dynamixel 57600, Feetech 1000000.", ...baud })),
    id: optional(integer({ doc: "Its address. Without it: Robotiq 9, Dynamixel 1, Feetech 6.", min: 0, max: 252 })),
    openPosition: optional(
      integer({
        doc: "The position that `pawl gripper status` shows with the fingers open. A Robotiq or an SO arm knows its own.",
        ...position,
      }),
    ),
    closedPosition: optional(integer({ doc: "The same, with them closed on nothing.", ...position })),
    forceShare: number({ doc: "The cap on its force, as a share of the most that it has.", default: 0.3, ...share }),
    speedShare: number({ doc: "Its speed, as a share of the most that it has.", default: 0.5, ...share }),
  },
  arm: {
    driver: optional(
      choice({ doc: "An arm and its gripper on one Feetech bus, in place of the ROS ones.", of: ARM_DRIVERS }),
    ),
    port: optional(path({ doc: "Its port." })),
    calibration: optional(path({ doc: "The JSON file that `lerobot-calibrate` wrote for this arm." })),
    baud: integer({ doc: "The bus's speed.", default: 1_000_000, ...baud }),
    leadRadians: number({
      doc: "How far ahead of a joint its goal may be, and so how far it runs on if Pawl dies.",
      default: 0.15,
      min: 0.02,
      max: 0.5,
    }),
    followingRadians: number({ doc: "How far a joint may be pushed from its goal.", default: 0.25, min: 0.02, max: 1 }),
    speedScale: number({ doc: "Multiplies the speed limits of this arm.", default: 0.8, ...share }),
    torqueShare: number({ doc: "The cap on each joint's torque, as a share of its most.", default: 0.75, ...share }),
    directions: numbers({
      doc: "For each joint, -1 if the URDF turns it the other way from LeRobot.",
      default: [1, 1, 1, 1, 1],
      min: -1,
      max: 1,
    }),
    offsetsRadians: numbers({
      doc: "Each joint's angle in the URDF when it is at LeRobot's zero.",
      default: [0, 0, 0, 0, 0],
      ...angle,
    }),
    park: boolean({ doc: "Park and release the torque when a run ends with no stop and nothing held.", default: true }),
    parkRadians: optional(
      numbers({ doc: "Where the arm rests with no torque. Without it, the arm keeps its torque.", ...angle }),
    ),
  },
};
