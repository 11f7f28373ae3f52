import { Refusal } from "../../core/errors.js";
import { type Description, readDescription } from "../description/description.js";
import { buildSpec } from "../reflex/spec.js";
import { outputOf } from "./hardware.js";
import type { RosCellSettings } from "./settings.js";
import { stated } from "./stated.js";

/** Throws each `Refusal` that a ROS cell's settings can earn before it touches ROS. */
export function readArm(settings: RosCellSettings): { description: Description; jointNames: string[] } {
  const { robot, ros } = settings;
  const tipLink = stated(robot.tipLink, "robot.tipLink");
  const description = readDescription(stated(robot.urdf, "robot.urdf"), { tipLink, rootLink: robot.rootLink });
  const jointNames = description.joints.map(({ name }) => name);
  if (jointNames.some((name) => name === ros.gripper.joint)) {
    throw new Refusal("badConfig", "ros.gripper.joint is in the arm's chain. Set robot.tipLink to the hand.");
  }
  buildSpec(description, settings, outputOf(settings));
  return { description, jointNames };
}
