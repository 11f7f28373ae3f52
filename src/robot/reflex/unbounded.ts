import type { Description } from "../description/description.js";
import { NativeReflex } from "./native-reflex.js";
import type { OutputSettings, ReflexSettings } from "./settings.js";

export const FAR = 1e6;

/** A setpoint needs no lead-in, so a chunk takes effect at once. */
export const setpointOutput = (signals: OutputSettings["signals"]): OutputSettings => ({
  kind: "setpoint",
  space: "joint",
  maxLead: FAR,
  speedScale: 1,
  followingTolerance: FAR,
  signals,
});

/** A reflex that senses as the cell's does, and objects to no motion unless `limits` says so. It drives nothing. */
export function unboundedReflex(
  description: Description,
  settings: ReflexSettings,
  signals: OutputSettings["signals"],
  clock: { now(): number },
  limits: Partial<ReflexSettings["limits"]> = {},
): NativeReflex {
  const joints = description.joints.map((joint) =>
    Number.isFinite(joint.upper) ? { ...joint, lower: -FAR, upper: FAR } : joint,
  );
  const free: ReflexSettings = {
    ...settings,
    workspace: { minMetres: [-FAR, -FAR, -FAR], maxMetres: [FAR, FAR, FAR], tableHeightMetres: -FAR, keepOut: {} },
    limits: {
      ...settings.limits,
      speedScale: 1,
      jointVelocityRadPerS: 10,
      jointAccelerationRadPerS2: 100,
      jointJerkRadPerS3: 10_000,
      toolSpeedMetresPerS: 10,
      forceNewtons: undefined,
      targetStepRadians: FAR,
      sampleAgeSeconds: FAR,
      leaseSeconds: FAR,
      clampingSeconds: FAR,
      ...limits,
    },
  };
  return new NativeReflex({ ...description, joints }, free, setpointOutput(signals), clock);
}

/** For `--shadow`. Its lease is short, so that it gives commands only just after the fingers have moved. */
export const shadowReflex = (
  description: Description,
  settings: ReflexSettings,
  { signals }: OutputSettings,
  clock: { now(): number },
): NativeReflex => unboundedReflex(description, settings, signals, clock, { leaseSeconds: 0.25 });

export const isUnbounded = (output: OutputSettings): boolean => output.followingTolerance === FAR;
