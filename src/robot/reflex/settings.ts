import type { Box, Vec3 } from "../../core/geometry.js";

export const JAWS = ["linear", "hinged", "robotiq2f85"] as const;

/** The config sections of the same names, which document each key. */
export interface ReflexSettings {
  readonly robot: {
    readonly toolOffsetMetres: Vec3;
    readonly toolRollPitchYawRadians: Vec3;
    readonly freeHandNewtons: number;
    readonly toolRadiusMetres: number;
    readonly handRadiusMetres: number;
    readonly handSetBackMetres: number;
    readonly wristLink?: string | undefined;
    readonly wristRadiusMetres: number;
    readonly elbowLink?: string | undefined;
    readonly elbowRadiusMetres: number;
  };
  readonly limits: {
    readonly speedScale: number;
    readonly jointVelocityRadPerS: number;
    readonly jointAccelerationRadPerS2: number;
    readonly jointJerkRadPerS3: number;
    readonly toolSpeedMetresPerS: number;
    readonly forceNewtons?: number | undefined;
    readonly targetStepRadians: number;
    readonly targetStepMetres: number;
    readonly chunkAgeSeconds: number;
    readonly sampleAgeSeconds: number;
    readonly sampleJumpRadians: number;
    readonly leaseSeconds: number;
    readonly clampingSeconds: number;
  };
  readonly workspace: Box & {
    readonly tableHeightMetres: number;
    readonly keepOut: Readonly<Record<string, Box>>;
  };
  readonly gripper: {
    readonly maxOpeningMetres: number;
    readonly emptyBelowMetres: number;
    readonly startDelaySeconds: number;
    readonly stillSeconds: number;
    readonly travelSeconds: number;
    readonly jaw: (typeof JAWS)[number];
    readonly swingRadians: number;
    readonly steadySeconds?: number | undefined;
    readonly holdingEffort?: number | undefined;
    readonly detects: boolean;
  };
  readonly triggers: {
    readonly contactNewtons: number;
    readonly torqueSpikeNewtonMetres: number;
    readonly payloadNewtons: number;
    readonly noProgressSeconds: number;
    readonly noProgressMetres: number;
  };
}

export interface Signals {
  readonly opening: boolean;
  /** Joint torques in newton metres, gravity included. */
  readonly effort: boolean;
  /** The frame of the wrench's force: the outside force on the tool, with or without the hand's weight. */
  readonly wrench: "none" | "base" | "tool";
}

/** Every message carries its own braking tail. */
interface TrajectoryOutput {
  readonly kind: "trajectory";
}

/** A message is one target, so the only stop is that it stays near the measured state. */
interface SetpointOutput {
  readonly kind: "setpoint";
  /** With `cartesian` the controller chooses the joints, so only the tool is compared with the command. */
  readonly space: "joint" | "cartesian";
  /** How far the setpoint may be from the measured state: radians, or metres for `cartesian`. */
  readonly maxLead: number;
  /** Multiplies every speed limit, on top of `limits.speedScale`. */
  readonly speedScale: number;
}

/** How an arm is commanded and stops. */
export type Drive = (TrajectoryOutput | SetpointOutput) & {
  /** How far the arm may trail its command: radians, or metres for a Cartesian setpoint. */
  readonly followingTolerance: number;
};

/** What a cell declares about its arm's driver. */
export type OutputSettings = Drive & {
  readonly signals: Signals;
  /** How long an opening that turns back must last to be sent. Without it, every opening is sent. */
  readonly gripSteadySeconds?: number | undefined;
  /** Only for the replay of a recording from before a stall was a stop. */
  readonly ignoresStalls?: boolean | undefined;
};
