// What the LeRobot format needs of a config, and of the one that a recording kept.
import { Refusal } from "../core/errors.js";
import { PICTURE_AGE_SECONDS, type RecordedCell } from "../learn/demonstrations/cut.js";
import type { LeRobotSettings } from "../learn/demonstrations/lerobot.js";
import type { Preset } from "../models/preset.js";
import type { Recording } from "../record/recording.js";
import { configOver } from "./config/load.js";
import { checkFit, loadPreset } from "./config/presets.js";
import type { Config } from "./config/schema.js";

function cellOf({ file, header }: Recording, preset: Preset): RecordedCell {
  const config = configOver(header.config, [], ["gripper", "cameras", "recording", "task"]);
  const parts = { cameras: header.cameras.map(({ name }) => name), jointNames: header.arm.jointNames };
  checkFit(preset, { ...config, policy: { ...config.policy, url: undefined } }, parts);
  const used = Object.values(preset.images).map(({ camera }) => camera);
  if (used.length > 0 && config.recording.previewHz * PICTURE_AGE_SECONDS < 1) {
    const message = `${file} has too few pictures for demonstrations. Record with recording.previewHz at ${preset.actions.rateHz}.`;
    throw new Refusal("tooFewPictures", message);
  }
  const rectified = used.find((camera) => config.cameras[camera]?.rectifyForPolicy);
  if (rectified !== undefined) {
    const message = `${file} keeps the pictures of "${rectified}" with the lens's distortion, and a policy would get them without. Record and serve with cameras.${rectified}.rectifyForPolicy off.`;
    throw new Refusal("rectifiedPictures", message);
  }
  return { maxOpeningMetres: config.gripper.maxOpeningMetres, shadow: config.task.shadow };
}

export function lerobotSettings({ policy, serving, recording }: Config, python = serving.python): LeRobotSettings {
  const stated = loadPreset(policy.preset);
  const startJointsRad = policy.startJointsRad ?? stated.startJointsRad;
  return { preset: { ...stated, startJointsRad }, python, previewHz: recording.previewHz, cellOf };
}
