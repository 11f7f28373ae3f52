import { parse } from "node:path";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { needsPolicy } from "../../core/skills.js";
import { suggest } from "../../core/suggest.js";
import { isPresetFile, PROMPT_KEYS, type Preset } from "../../models/preset.js";
import { widthOf } from "../../models/state.js";
import { endpointOf } from "../../models/wire/endpoint.js";
import { formatProblem } from "./load.js";
import { presetFile, presetNames } from "./preset-file.js";
import { presetSchema } from "./preset-schema.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";
import { MAX_YAML_BYTES, parseYaml, readParsed } from "./yaml.js";

const MAX_IMAGES = 8;

export { presetNames };

/** Keys that would land on one another in the observation. */
function clashes({ protocol, prompt, images, state, extra = {} }: Preset): string[] {
  const fields = [
    { key: prompt.key ?? PROMPT_KEYS[protocol], under: prompt.under },
    ...[...Object.entries(images), ...Object.entries(state)].map(([key, { under }]) => ({ key, under })),
    ...Object.keys(extra).map((key) => ({ key, under: undefined })),
  ];
  const clash = ({ key, under }: (typeof fields)[number], index: number): boolean =>
    fields.slice(0, index).some((other) => other.key === key && other.under === under) ||
    (under === undefined && fields.some((other) => other.under === key));
  return fields.filter(clash).map(({ key }) => key);
}

/** Each `take` that reaches past its vector on an arm with so many joints. */
function overreaches({ state }: Preset, joints: number): string[] {
  return Object.entries(state)
    .filter(([, { parts, take = [] }]) => take.some((index) => index >= widthOf(parts, joints)))
    .map(([key]) => `state.${key}.take`);
}

function crossCheck(preset: Preset): Problem[] {
  const { images, actions, gripper } = preset;
  const problems: Problem[] = [];
  if (!((gripper.threshold - gripper.open) * (gripper.closed - gripper.threshold) > 0)) {
    problems.push({ where: "gripper.threshold", message: "must lie between gripper.open and gripper.closed." });
  }
  if (Object.keys(images).length > MAX_IMAGES) {
    problems.push({ where: "images", message: `has too many entries; the limit is ${MAX_IMAGES}.` });
  }
  if (actions.frame === "tool" && (actions.space === "joint" || actions.mode === "absolute")) {
    problems.push({ where: "actions.frame", message: "can be tool only for Cartesian, relative actions." });
  }
  if (actions.rotation !== "axisAngle" && actions.space === "joint") {
    problems.push({ where: "actions.rotation", message: "means nothing for joint actions. Remove it." });
  }
  for (const where of clashes(preset)) {
    problems.push({ where, message: "names two things in the observation. Give each its own key." });
  }
  for (const where of overreaches(preset, Number.POSITIVE_INFINITY)) {
    problems.push({ where, message: "reaches past the end of its parts. Count from 0." });
  }
  return problems;
}

/** The preset is sound only if there are no problems. */
export function inspectPreset(file: string): { preset: Preset; problems: Problem[] } {
  const problems: Problem[] = [];
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), problems, ["actions", "joints", "frames"]);
  const preset = { name: parse(file).name, ...readParsed(presetSchema, stated, problems) };
  return { preset, problems: problems.length > 0 ? problems : crossCheck(preset) };
}

/** Throws a `Refusal`. */
export function loadPreset(nameOrFile: string): Preset {
  if (!isPresetFile(nameOrFile) && !presetNames().includes(nameOrFile)) {
    const hint = `${suggest(nameOrFile, presetNames())} For another policy, give the path of a preset's YAML file.`;
    throw new Refusal("unknownPreset", `There is no preset ${JSON.stringify(nameOrFile.slice(0, 60))}. ${hint}`);
  }
  const { preset, problems } = inspectPreset(presetFile(nameOrFile));
  if (problems.length === 0) return preset;
  const lines = problems.map((problem) => `\n  ${formatProblem(problem)}`).join("");
  throw new Refusal("badPreset", `The preset ${nameOrFile} cannot be used:${lines}`);
}

export const usesPolicy = ({ task }: Config): boolean => !task.shadow && needsPolicy(task.skill);

/** The cell's preset. A real cell refuses a stand-in. */
export function presetFor({ cell, policy }: Config): Preset {
  const preset = loadPreset(policy.preset);
  if (cell.kind === "embedded" || !preset.standIn) return preset;
  const message = `"${preset.name}" is a scripted stand-in for the embedded cell. Set policy.preset to your policy's.`;
  throw new Refusal("standInRefused", message);
}

/** Refuses a preset that needs a camera which the cell lacks, is for another arm, or cannot use the URL or the CA file. */
export function checkFit(
  preset: Preset,
  { policy }: Config,
  { cameras, jointNames }: { readonly cameras: readonly string[]; readonly jointNames?: readonly string[] | undefined },
): void {
  const missing = Object.values(preset.images).find(({ camera }) => !cameras.includes(camera))?.camera;
  if (missing !== undefined) {
    const message = `The policy needs a camera "${missing}". Add it to the cell file, or change the preset. ${suggest(missing, cameras)}`;
    throw new Refusal("cameraMissing", message);
  }
  const start = policy.startJointsRad ?? preset.startJointsRad;
  if (start !== undefined && jointNames !== undefined && start.length !== jointNames.length) {
    const message = `The start pose has ${start.length} values and the arm has ${jointNames.length} joints. Set policy.startJointsRad.`;
    throw new Refusal("badStartPose", message);
  }
  if (policy.url !== undefined) endpointOf(preset.protocol, { ...policy, url: policy.url });
  if (jointNames === undefined) return;
  const lists = Object.entries(preset.joints).filter(
    ([, v]) => typeof v !== "number" && v.length !== jointNames.length,
  );
  const [misfit] = [...lists.map(([key]) => `joints.${key}`), ...overreaches(preset, jointNames.length)];
  if (misfit !== undefined) {
    const message = `The preset's ${misfit} is not for an arm of ${jointNames.length} joints. Correct it, or choose this arm's preset.`;
    throw new Refusal("badPreset", message);
  }
}
