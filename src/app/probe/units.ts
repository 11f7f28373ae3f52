// Whether actions, once read through their preset, look like motion that anyone meant.
import { distance, norm, turnBetween } from "../../core/geometry.js";
import type { Actions } from "../../core/policy.js";
import type { Body } from "../../core/reflex.js";
import type { Preset } from "../../models/preset.js";
import { gap, poseOf, type Target, targetsOf } from "../../skills/targets.js";
import type { Config } from "../config/schema.js";

/** Faster than any demonstration: by hand, a tool goes at some 0.3 m/s and turns at 1 rad/s. */
const FAST = { metresPerS: 1.5, radPerS: 7 };
/** Slower than any: a scale that was applied twice gives this. */
const SLOW = { metresPerS: 0.001, radPerS: 0.003 };
/** Of the way from open to closed. A policy may overshoot either end a little. */
const GRIPPER_OVERSHOOT = 0.25;
const CLIP_OVERSHOOT = 2;
const ABSURD_RADIANS = 2 * Math.PI + 0.1;

type Rows = readonly (readonly number[])[];

const figure = (value: number): string => String(Number(value.toPrecision(2)));

/** Per second, over the quickest step. An absolute chunk's first row is no step, since the arm may be anywhere. */
function peak(actions: Actions, path: readonly Target[], measure: (from: Target, to: Target) => number): number {
  const steps = path.slice(1).map((to, index) => measure(path[index] ?? to, to));
  return Math.max(0, ...steps.slice(actions.relativeTo ? 0 : 1)) / actions.stepSeconds;
}

function speedWarnings(actions: Actions, path: readonly Target[]): string[] {
  const { space, relativeTo, rows, stepSeconds } = actions;
  const speed = peak(actions, path, (from, to) => gap(space, from, to));
  const [what, unit, key, limit, mistake] =
    space === "joint"
      ? (["a joint", "rad/s", "radiansPerUnit", "radPerS", "degrees"] as const)
      : (["the tool", "m/s", "metresPerUnit", "metresPerS", "millimetres or normalised values"] as const);
  const warnings: string[] = [];
  if (speed > FAST[limit]) {
    const found = `The actions move ${what} at ${figure(speed)} ${unit}`;
    warnings.push(`${found}, like ${mistake}, or targets read as steps. Check actions.${key} and actions.mode.`);
  } else if (relativeTo && speed < SLOW[limit]) {
    const found = `The actions move ${what} at only ${figure(speed)} ${unit}`;
    warnings.push(`${found}. Unless the policy means to stand still, actions.${key} is too small.`);
  }
  if (space === "joint") return warnings;
  // A step of more than half a turn would look small once it is a rotation.
  const turn = relativeTo
    ? Math.max(...rows.map(({ values }) => Math.hypot(...values.slice(3)))) / stepSeconds
    : peak(actions, path, (from, to) => norm(turnBetween(poseOf(from).rotation, poseOf(to).rotation)));
  if (turn > FAST.radPerS)
    warnings.push(`The actions turn the tool at ${figure(turn)} rad/s, like degrees. Check actions.radiansPerUnit.`);
  return warnings;
}

function targetWarnings({ space }: Actions, [from = [], ...targets]: readonly Target[], config: Config): string[] {
  const { limits, workspace } = config;
  const first = targets[0] ?? from;
  if (space === "joint") {
    const largest = Math.max(...targets.flat().map(Math.abs));
    if (largest > ABSURD_RADIANS)
      return [`A joint's target is ${figure(largest)} rad, which looks like degrees. Check actions.radiansPerUnit.`];
  } else {
    const farthest = Math.max(...targets.map((target) => norm(poseOf(target).position)));
    const size = distance(workspace.minMetres, workspace.maxMetres);
    const reach = Math.max(norm(workspace.minMetres), norm(workspace.maxMetres)) + size;
    if (farthest > reach)
      return [`A target is ${figure(farthest)} m from the base, like millimetres. Check actions.metresPerUnit.`];
  }
  const [unit, most] = space === "joint" ? ["rad", limits.targetStepRadians] : ["m", limits.targetStepMetres];
  const away = gap(space, from, first);
  if (away <= most) return [];
  const found = `The first target is ${figure(away)} ${unit} from the arm, so the guard may refuse it.`;
  return [`${found} Give the pictured pose with --joints, or check actions.mode and the units.`];
}

function clipWarnings(rows: Rows, { actions: { clip } }: Preset): string[] {
  const largest = Math.max(...rows.flatMap((row) => row.slice(0, -1).map(Math.abs)));
  if (clip === undefined || largest <= CLIP_OVERSHOOT * clip) return [];
  return [`A value is ${figure(largest)}, and actions.clip cuts it to ${clip}. The policy may count in other units.`];
}

function gripperWarnings(rows: Rows, { gripper: { open, closed } }: Preset): string[] {
  const stray = rows
    .map((row) => row.at(-1) ?? open)
    .find((value) => Math.abs((value - open) / (closed - open) - 0.5) > 0.5 + GRIPPER_OVERSHOOT);
  if (stray === undefined) return [];
  return [
    `A gripper value is ${figure(stray)}, far outside ${open} to ${closed}. Check gripper.open and gripper.closed.`,
  ];
}

/** @param rows as they were received, and `actions` what the preset made of them. */
export function unitWarnings(
  rows: Rows,
  actions: Actions,
  { joints, tool }: Body,
  preset: Preset,
  config: Config,
): string[] {
  const { w, x, y, z } = tool.rotation;
  const path = [actions.space === "joint" ? joints : [...tool.position, w, x, y, z], ...targetsOf(actions)];
  return [
    ...(actions.relativeTo ? [] : targetWarnings(actions, path, config)),
    ...speedWarnings(actions, path),
    ...clipWarnings(rows, preset),
    ...gripperWarnings(rows, preset),
  ];
}
