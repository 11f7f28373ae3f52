// Asks the policy for motion that goes nowhere.
import { messageOf } from "../../core/errors.js";
import { FaultError } from "../../core/faults.js";
import { distance, norm, type Vec3 } from "../../core/geometry.js";
import type { Actions, Observation, Policy } from "../../core/policy.js";
import type { Body } from "../../core/reflex.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";
import type { Config } from "../config/schema.js";
import { type Check, failed, passed } from "./check.js";

const STEPS: Readonly<Record<string, string>> = {
  policyUnreachable: "Start the policy's server, or correct policy.url.",
  policyFailed: "Read the server's log: the preset's observation keys may not be the policy's.",
  policyInvalid: "Correct `actions` in the preset.",
};

async function ask(policy: Policy, observation: Observation, seconds: number): Promise<Actions> {
  const signal = AbortSignal.timeout(Math.ceil(1000 * seconds));
  return policy.infer(observation, signal).catch((error) => {
    throw signal.aborted ? new FaultError("policyUnreachable", `no answer came in ${seconds} s`) : error;
  });
}

/** Degrees for radians, or a step read as a target, shows in the very first row. */
function checkUnits({ rows, space, relativeTo, stepSeconds }: Actions, from: Body[], { limits }: Config): Check {
  const first = rows[0]?.values ?? [];
  const point = first.slice(0, 3) as unknown as Vec3;
  const stepFrom = ({ joints, tool }: Body): number => {
    if (space === "cartesian") return relativeTo ? norm(point) : distance(point, tool.position);
    return Math.max(...first.map((value, joint) => Math.abs(value - (relativeTo ? 0 : (joints[joint] as number)))));
  };
  const step = Math.min(...from.map(stepFrom));
  const [unit, most] =
    space === "cartesian"
      ? ["m", limits.targetStepMetres + limits.toolSpeedMetresPerS * stepSeconds]
      : ["rad", limits.targetStepRadians + limits.jointVelocityRadPerS * stepSeconds];
  const found = `Its first row is ${step.toPrecision(2)} ${unit} from the arm`;
  if (step <= most) return passed("policy.actions", `${found}.`);
  const cure = "Check the units and the mode under `actions` in the preset, and the start pose.";
  return failed("policy.actions", `${found}, and the guard refuses more than ${most.toPrecision(2)}.`, cure);
}

/** @param start the arm at the policy's start pose, where a run would first ask. */
export async function checkPolicy(
  policy: Policy,
  observation: Observation,
  start: Body | undefined,
  config: Config,
): Promise<Check[]> {
  const { warmUpSeconds, deadlineSeconds } = config.policy;
  try {
    await ask(policy, observation, warmUpSeconds);
    if (policy.keepsRows) policy.reset();
    const askedAt = wallSeconds();
    const actions = await ask(policy, observation, warmUpSeconds);
    const seconds = wallSeconds() - askedAt;
    const found = `${policy.label} answers in ${(1000 * seconds).toFixed(0)} ms`;
    const slow = "Give it a faster computer or link, or raise policy.deadlineSeconds and limits.chunkAgeSeconds.";
    return [
      seconds <= deadlineSeconds
        ? passed("policy.server", `${found}.`)
        : failed("policy.server", `${found}, past its deadline of ${deadlineSeconds} s.`, slow),
      checkUnits(actions, start ? [observation.body, start] : [observation.body], config),
    ];
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    return [failed("policy.server", `The policy gave no actions: ${messageOf(error)}.`, STEPS[error.code] ?? "")];
  } finally {
    policy.reset();
  }
}
