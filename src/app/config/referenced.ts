import { Refusal } from "../../core/errors.js";
import { ROLES } from "../../models/vision/protocol.js";
import { checkReferences } from "../../perception/choosing/reference-file.js";
import { ColourRecogniser } from "../../perception/colour-recogniser.js";
import { readDescription } from "../../robot/description/description.js";
import { readArm } from "../../robot/ros/arm.js";
import { readSoArm } from "../../robot/serial/so-arm.js";
import { findHead } from "../open-head.js";
import { hostSettings } from "../open-vision.js";
import { checkFit, presetFor, usesPolicy } from "./presets.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";

/** What only a live cell can show, if that leaves part of a sound config unchecked. */
export const uncheckedIn = ({ cell, robot, ros }: Config): string[] =>
  cell.kind === "ros" && robot.urdf === undefined
    ? [
        `The URDF comes from ${ros.descriptionTopic}, so the chain, its limits and the start pose are unchecked. ` +
          "Run pawl doctor, or add --set robot.urdf=FILE.",
      ]
    : [];

/** Opens what a sound config refers to: the preset, the URDF, each colour and picture, and each model's manifest. */
export async function inspectReferenced(config: Config): Promise<Problem[]> {
  const problems: Problem[] = [];
  async function inspect<T>(where: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push({ where, message: `cannot be used: ${error.message}` });
      return undefined;
    }
  }

  const { urdf, tipLink, rootLink } = config.robot;
  const preset = usesPolicy(config) ? await inspect("policy.preset", () => presetFor(config)) : undefined;
  const described = await inspect("robot.urdf", () => urdf && tipLink && readDescription(urdf, { tipLink, rootLink }));
  const arm = described && config.cell.kind === "ros" ? await inspect("cell", () => readArm(config)) : undefined;
  if (arm && config.serial.arm.driver) await inspect("serial.arm", () => readSoArm(config, arm.description));
  if (preset && config.cell.kind === "ros") {
    const cameras = Object.keys(config.cameras);
    await inspect("policy", () => checkFit(preset, config, { jointNames: arm?.jointNames, cameras }));
  }
  for (const [name, looks] of Object.entries(config.objects)) {
    const read = await inspect(`objects.${name}`, () => ColourRecogniser.appearances({ [name]: looks }));
    if (read && config.vision.embedder.model) await inspect(`objects.${name}`, () => checkReferences([looks]));
  }
  for (const role of ROLES) await inspect(`vision.${role}`, () => hostSettings(role, config));
  await inspect("head", () => findHead(config));
  return problems;
}
