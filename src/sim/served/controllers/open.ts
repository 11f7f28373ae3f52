import { STEP_SECONDS } from "../../mjcf.js";
import type { Judging } from "../../tabletop.js";
import type { Output, Service } from "../names.js";
import { CartesianController } from "./cartesian.js";
import type { Controller, ControllerHost } from "./controller.js";
import { PositionController } from "./position.js";
import { ServoController } from "./servo.js";
import { TrajectoryController } from "./trajectory.js";

/** Stamps are rounded to nanoseconds, which finite differences magnify. */
const SLACK = 1.01;

export const takesJoints = (output: Output): boolean => output === "trajectory" || output === "position";

export function openController(output: Output, host: ControllerHost): Controller {
  if (output === "trajectory") return new TrajectoryController(host);
  if (output === "position") return new PositionController(host);
  return output === "pose" || output === "crisp" ? new CartesianController(host, output) : new ServoController(host);
}

/** A Cartesian controller chooses its own acceleration and jerk, and only a trajectory says what lies between samples. */
export function judgingFor({ output, rateHz }: Service, limits: Judging["limits"]): Judging {
  const slack = takesJoints(output) ? SLACK : Number.POSITIVE_INFINITY;
  return {
    stepSeconds: output === "trajectory" ? STEP_SECONDS : 1 / rateHz,
    limits: {
      ...limits,
      speedScale: limits.speedScale * SLACK,
      jointAccelerationRadPerS2: limits.jointAccelerationRadPerS2 * slack,
      jointJerkRadPerS3: limits.jointJerkRadPerS3 * slack,
    },
  };
}
