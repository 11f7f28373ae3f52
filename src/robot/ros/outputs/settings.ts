import type { SettingProblem } from "../../parts.js";
import type { Drive } from "../../reflex/settings.js";
import { lacking } from "../stated.js";

export const OUTPUT_NAMES = ["trajectory", "position", "servoTwist", "servoPose", "pose", "crisp"] as const;
export type OutputName = (typeof OUTPUT_NAMES)[number];

/** The config's `ros.arm`, which documents each key. */
export interface ArmSettings {
  readonly output: OutputName;
  readonly topic: string | undefined;
  readonly node: string | undefined;
  readonly controlledLink: string | undefined;
  readonly allowOtherPublishers: boolean;
  readonly rateHz: number | undefined;
  readonly bufferSeconds: number;
  readonly followingRadians: number;
  readonly followingMetres: number | undefined;
  readonly positionLeadRadians: number;
  readonly positionSpeedScale: number;
  readonly poseLeadMetres: number;
  readonly poseSpeedScale: number;
}

interface Traits {
  readonly type: string;
  /** Without one, a command goes out for each joint sample. */
  readonly rateHz?: number;
  /** Only a Cartesian output has one. */
  readonly followingMetres?: number;
  /** It may run, with a warning, where its controller's parameters cannot be read. */
  readonly trusting?: boolean;
}

const POSE = "geometry_msgs/msg/PoseStamped";

export const OUTPUTS: Readonly<Record<OutputName, Traits>> = {
  trajectory: { type: "trajectory_msgs/msg/JointTrajectory", trusting: true },
  position: { type: "std_msgs/msg/Float64MultiArray" },
  servoTwist: { type: "geometry_msgs/msg/TwistStamped", rateHz: 100, followingMetres: 0.06 },
  servoPose: { type: POSE, rateHz: 100, followingMetres: 0.06 },
  pose: { type: POSE, followingMetres: 0.08, trusting: true },
  crisp: { type: POSE, rateHz: 200, followingMetres: 0.1 },
};

/** Behind a dead daemon, the arm must have begun to brake after this long. */
export const RUN_ON_SECONDS = 0.1;
/** What the reflex's own tail leaves of that, at 100 joint samples a second. */
const LONGEST_DELAY_SECONDS = 0.07;
export const LONGEST_LEAD_METRES = 0.1;
const LONGEST_LEAD_RADIANS = 0.25;

/** Zero where there is a command for each joint sample. */
export const periodOf = (arm: ArmSettings): number => 1 / (arm.rateHz ?? OUTPUTS[arm.output].rateHz ?? Infinity);

/** How far a trajectory plays behind the reflex. Each message must last until the next, however late that is. */
export const delayOf = (arm: ArmSettings): number => arm.bufferSeconds + periodOf(arm);

export const nodeOf = ({ node, topic }: ArmSettings): string | undefined =>
  node ?? /^([^~].*)\/[^/]+$/.exec(topic ?? "")?.[1];

export function armProblems(arm: ArmSettings): SettingProblem[] {
  const { output } = arm;
  const { trusting, followingMetres } = OUTPUTS[output];
  const runsOn = "The arm would run on that far if Pawl died.";
  const rules: [broken: boolean, key: keyof ArmSettings, message: string][] = [
    [
      !trusting && arm.topic !== undefined && nodeOf(arm) === undefined,
      "node",
      `is missing, and ${arm.topic} has no parent. Name the controller's node, so that its parameters can be checked.`,
    ],
    [
      output.startsWith("servo") && arm.controlledLink === undefined,
      "controlledLink",
      "is missing. Name the last link of Servo's move group.",
    ],
    [
      output === "crisp" && arm.allowOtherPublishers,
      "allowOtherPublishers",
      "must be false: CRISP drops every command, stops included, while its topic has a second publisher.",
    ],
    [
      output === "position" && arm.positionLeadRadians > LONGEST_LEAD_RADIANS,
      "positionLeadRadians",
      `must be at most ${LONGEST_LEAD_RADIANS}. ${runsOn}`,
    ],
    [
      followingMetres !== undefined && !trusting && arm.poseLeadMetres > LONGEST_LEAD_METRES,
      "poseLeadMetres",
      `must be at most ${LONGEST_LEAD_METRES}. ${runsOn}`,
    ],
    [
      output === "trajectory" && delayOf(arm) > LONGEST_DELAY_SECONDS + 1e-9,
      "bufferSeconds",
      `plus one period of ros.arm.rateHz must be at most ${LONGEST_DELAY_SECONDS} s, or braking would come too late.`,
    ],
  ];
  return [
    ...lacking({ "ros.arm.topic": arm.topic }),
    ...rules.filter(([broken]) => broken).map(([, key, message]) => ({ where: `ros.arm.${key}`, message })),
  ];
}

export function driveOf(arm: ArmSettings): Drive {
  const usualMetres = OUTPUTS[arm.output].followingMetres;
  if (usualMetres !== undefined) {
    return {
      kind: "setpoint",
      space: "cartesian",
      maxLead: arm.poseLeadMetres,
      speedScale: arm.poseSpeedScale,
      followingTolerance: arm.followingMetres ?? usualMetres,
    };
  }
  const followingTolerance = arm.followingRadians;
  if (arm.output === "trajectory") return { kind: "trajectory", followingTolerance };
  const { positionLeadRadians: maxLead, positionSpeedScale: speedScale } = arm;
  return { kind: "setpoint", space: "joint", maxLead, speedScale, followingTolerance };
}
