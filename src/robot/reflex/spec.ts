import { Refusal } from "../../core/errors.js";
import { type Box, compose, type Pose, transform, type Vec3 } from "../../core/geometry.js";
import { suggest } from "../../core/suggest.js";
import type { Description } from "../description/description.js";
import { fromRollPitchYaw } from "../description/urdf.js";
import type { OutputSettings, ReflexSettings } from "./settings.js";

const MAX_KEEP_OUTS = 16;

/** A point fixed in the frame that a joint moves, and how much room it needs. */
export interface Sphere {
  readonly joint: number;
  readonly centre: Vec3;
  readonly radius: number;
}

const isBox = (box: Box): boolean => box.minMetres.every((low, axis) => low < (box.maxMetres[axis] as number));

/** What is wrong with a workspace whose keys are each in range. */
export function workspaceProblems(workspace: ReflexSettings["workspace"]): { where: string; message: string }[] {
  const keepOuts = Object.entries(workspace.keepOut).map(([name, box]) => [`workspace.keepOut.${name}`, box] as const);
  const problems = [["workspace", workspace] as const, ...keepOuts]
    .filter(([, box]) => !isBox(box))
    .map(([where]) => ({ where: `${where}.maxMetres`, message: "must be above minMetres on every axis." }));
  if (keepOuts.length > MAX_KEEP_OUTS) {
    problems.push({ where: "workspace.keepOut", message: `may hold at most ${MAX_KEEP_OUTS} boxes. Merge some.` });
  }
  if (workspace.tableHeightMetres >= workspace.maxMetres[2]) {
    problems.push({ where: "workspace.tableHeightMetres", message: "must be below the top of the workspace." });
  }
  return problems;
}

function refuseUnenforceable({ limits, workspace, gripper }: ReflexSettings, output: OutputSettings): void {
  const [problem] = workspaceProblems(workspace);
  if (problem) throw new Refusal("badConfig", `${problem.where} ${problem.message}`);
  if (gripper.emptyBelowMetres >= gripper.maxOpeningMetres / 2) {
    throw new Refusal("badConfig", "gripper.emptyBelowMetres must be less than half of gripper.maxOpeningMetres.");
  }
  if (limits.forceNewtons !== undefined && !output.signals.effort && output.signals.wrench === "none") {
    throw new Refusal(
      "unenforceableLimit",
      "limits.forceNewtons is set, but this cell has no wrench and no joint effort to enforce it with. " +
        "Connect one of them, or remove the limit.",
    );
  }
  const sizes = output.kind === "setpoint" ? [output.maxLead, output.speedScale, 1 - output.speedScale + 1e-9] : [];
  if (![output.followingTolerance, ...sizes].every((size) => size > 0 && Number.isFinite(size))) {
    throw new Refusal("badConfig", "An output's tolerance and lead must be positive, and its speed scale up to 1.");
  }
}

function linkSphere(
  description: Description,
  key: string,
  link: string | undefined,
  usual: number,
): Omit<Sphere, "radius"> {
  if (link === undefined) return { joint: usual, centre: [0, 0, 0] };
  const placement = description.links.get(link);
  if (placement === undefined || placement.joint < 0) {
    const moving = [...description.links].filter(([, { joint }]) => joint >= 0).map(([name]) => name);
    throw new Refusal("unknownLink", `robot.${key}: the arm moves no link "${link}". ${suggest(link, moving)}`);
  }
  return { joint: placement.joint, centre: placement.pose.position };
}

/** In the order of `Part` in native/reflex/settings.hpp. */
export function spheres(description: Description, robot: ReflexSettings["robot"], tool: Pose): Sphere[] {
  const last = description.joints.length - 1;
  return [
    { joint: last, centre: tool.position, radius: robot.toolRadiusMetres },
    { joint: last, centre: tool.position, radius: 0 },
    { joint: last, centre: transform(tool, [0, 0, -robot.handSetBackMetres]), radius: robot.handRadiusMetres },
    {
      ...linkSphere(description, "wristLink", robot.wristLink, Math.max(3, last - 1)),
      radius: robot.wristRadiusMetres,
    },
    { ...linkSphere(description, "elbowLink", robot.elbowLink, last === 6 ? 3 : 2), radius: robot.elbowRadiusMetres },
  ];
}

/** The tool in the last joint's frame. */
export function toolOf(description: Description, robot: ReflexSettings["robot"]): Pose {
  const rotation = fromRollPitchYaw(robot.toolRollPitchYawRadians);
  return compose(description.tip, { position: robot.toolOffsetMetres, rotation });
}

/** Checks the settings against each other, and lays them out as native/addon/reflex_values.cpp reads them. */
export function buildSpec(description: Description, settings: ReflexSettings, output: OutputSettings): object {
  refuseUnenforceable(settings, output);
  const { robot, limits, workspace, gripper, triggers } = settings;
  const tip = toolOf(description, robot);
  const setpoint = output.kind === "setpoint" ? output : undefined;
  return {
    chain: { joints: description.joints, tip },
    spheres: spheres(description, robot, tip),
    freeHandNewtons: robot.freeHandNewtons,
    limits: {
      ...limits,
      speedScale: limits.speedScale * (setpoint?.speedScale ?? 1),
      forceNewtons: limits.forceNewtons ?? Infinity,
    },
    workspace: { ...workspace, keepOut: Object.values(workspace.keepOut) },
    gripper: { ...gripper, holdingEffort: gripper.holdingEffort ?? Infinity },
    triggers,
    output: {
      cartesian: setpoint?.space === "cartesian",
      maxLead: setpoint?.maxLead ?? Infinity,
      followingTolerance: output.followingTolerance,
      ignoresStalls: output.ignoresStalls ?? false,
      gripSteadySeconds: output.gripSteadySeconds ?? 0,
      opening: output.signals.opening,
      effort: output.signals.effort,
      wrench: ["none", "base", "tool"].indexOf(output.signals.wrench),
    },
  };
}
