// Loads each vision model as a run would, and shows it one picture.
import { messageOf } from "../../core/errors.js";
import { type HostSettings, ModelHost } from "../../models/vision/host.js";
import type { Role } from "../../models/vision/protocol.js";
import { TRIAL } from "../../models/vision/trial.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";
import type { Config } from "../config/schema.js";
import { hostSettings } from "../open-vision.js";
import { type Check, failed, passed } from "./check.js";

export async function tryModel<R extends Role>(name: string, role: R, settings: HostSettings): Promise<Check> {
  const host = new ModelHost(role, settings);
  try {
    await host.start();
    const askedAt = wallSeconds();
    await host.call(...TRIAL[role]);
    const seconds = wallSeconds() - askedAt;
    const slow = `That is over half of vision.${role}.deadlineSeconds: a call may be late when the computer is busy.`;
    const found = `${settings.label} answers in ${seconds.toFixed(1)} s.`;
    return passed(name, found, 2 * seconds > settings.deadlineSeconds ? slow : "");
  } catch (error) {
    return failed(name, messageOf(error), "");
  } finally {
    await host.close();
  }
}

/** Nothing for a role that has no model. Throws a `Refusal` for one that is missing. */
export async function checkVision(role: Role, config: Config): Promise<Check[]> {
  const settings = await hostSettings(role, config);
  return settings ? [await tryModel(`vision.${role}`, role, settings)] : [];
}
