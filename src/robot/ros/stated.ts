import { Refusal } from "../../core/errors.js";
import type { SettingProblem } from "../parts.js";

/** A problem for each of these keys that has no value. */
export const lacking = (needed: Readonly<Record<string, unknown>>): SettingProblem[] =>
  Object.entries(needed)
    .filter(([, value]) => value === undefined)
    .map(([where]) => ({ where, message: "is missing, and this ROS cell needs it. See docs/ros.md." }));

/** For a key that `lacking` has been asked about. */
export function stated<T>(value: T | undefined, key: string): T {
  if (value === undefined) throw new Refusal("badConfig", `${key} is missing, and this ROS cell needs it.`);
  return value;
}
