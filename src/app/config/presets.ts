import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { MAX_CHUNK_ROWS } from "../../core/reflex.js";
import { suggest } from "../../core/suggest.js";
import { isPresetFile, type Preset, STATE_PARTS, type StatePart } from "../../models/preset.js";
import { boolean, choice, integer, Leaf, number, numbers, optional, table, text } from "./fields.js";
import { formatProblem } from "./load.js";
import { type Problem, readSection } from "./read-section.js";
import type { Config } from "./schema.js";
import { MAX_YAML_BYTES, parseYaml } from "./yaml.js";

const FOLDER = fileURLToPath(new URL("../../../config/presets/", import.meta.url));
const MAX_IMAGES = 8;
const MAX_WORDS = 64;
const gripperRange = { min: -1000, max: 1000 };

export const presetSchema = {
  standIn: boolean({ doc: "A script in place of a learned policy. A real cell refuses it.", default: false }),
  serve: {
    command: optional(
      new Leaf<readonly string[]>({
        doc: "Starts the policy's server, without a shell.",
        expects: 'a list of words with {port} in one, such as [python, serve.py, --port, "{port}"]',
        accepts: (words) =>
          Array.isArray(words) &&
          words.length <= MAX_WORDS &&
          words.every((word) => typeof word === "string" && word !== "" && !word.includes("\0")) &&
          words.some((word) => word.includes("{port}")),
      }),
    ),
  },
  prompting: choice({ doc: "Whether the prompt is the current subgoal or the whole task.", of: ["subgoal", "task"] }),
  startJointsRad: optional(numbers({ doc: "The joint values that the policy starts from.", min: -10, max: 10 })),
  images: table("The pictures to send, by the observation's key.", {
    camera: text({ doc: "The camera's name in the cell." }),
    sizePixels: integer({ doc: "The side of the square that it is fitted into.", default: 224, min: 16, max: 1024 }),
    rotate180: boolean({ doc: "Turns it upside down first.", default: false }),
  }),
  state: table("The vectors to send, by the observation's key.", {
    parts: new Leaf<readonly StatePart[]>({
      doc: "What the vector holds, in order.",
      expects: `a list drawn from ${STATE_PARTS.join(", ")}`,
      accepts: (parts) =>
        Array.isArray(parts) &&
        parts.length > 0 &&
        parts.length <= STATE_PARTS.length &&
        parts.every((part) => STATE_PARTS.includes(part)),
    }),
  }),
  actions: {
    space: choice({ doc: "A row holds a value for each joint, or a position and a turn.", of: ["joint", "cartesian"] }),
    mode: choice({ doc: "A row is a target, or a step from the row before.", of: ["absolute", "relative"] }),
    metresPerUnit: number({ doc: "What 1.0 means in a position.", default: 1, min: 1e-6, max: 10 }),
    radiansPerUnit: number({ doc: "What 1.0 means in a turn or a joint.", default: 1, min: 1e-6, max: 10 }),
    rateHz: number({ doc: "Rows a second.", min: 1, max: 100 }),
    stepsPerChunk: integer({ doc: "The rows that run before the next chunk takes over.", min: 1, max: MAX_CHUNK_ROWS }),
  },
  gripper: {
    open: number({ doc: "The policy's value for an open gripper.", ...gripperRange }),
    closed: number({ doc: "The policy's value for a closed gripper.", ...gripperRange }),
    threshold: number({ doc: "A value past this one, towards closed, closes the gripper.", ...gripperRange }),
  },
};

/** The presets that come with Pawl. */
export function presetNames(): string[] {
  return readdirSync(FOLDER)
    .map((file) => parse(file).name)
    .sort();
}

function crossCheck({ images, state, gripper }: Preset): Problem[] {
  const problems: Problem[] = [];
  if (!((gripper.threshold - gripper.open) * (gripper.closed - gripper.threshold) > 0)) {
    problems.push({ where: "gripper.threshold", message: "must lie between gripper.open and gripper.closed." });
  }
  if (Object.keys(images).length > MAX_IMAGES) {
    problems.push({ where: "images", message: `has too many entries; the limit is ${MAX_IMAGES}.` });
  }
  const keys = ["prompt", ...Object.keys(images), ...Object.keys(state)];
  for (const key of keys.filter((name, index) => keys.indexOf(name) < index)) {
    problems.push({ where: key, message: "names two things in the observation. Give each its own key." });
  }
  return problems;
}

/** The preset is sound only if there are no problems. */
export function inspectPreset(file: string): { preset: Preset; problems: Problem[] } {
  const problems: Problem[] = [];
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), problems);
  const preset = {
    name: parse(file).name,
    ...readSection(presetSchema, stated, "", problems.length > 0 ? [] : problems),
  };
  return { preset, problems: problems.length > 0 ? problems : crossCheck(preset) };
}

/** Throws a `Refusal`. */
export function loadPreset(nameOrFile: string): Preset {
  const isFile = isPresetFile(nameOrFile);
  if (!isFile && !presetNames().includes(nameOrFile)) {
    const hint = `${suggest(nameOrFile, presetNames())} For another policy, give the path of a preset's YAML file.`;
    throw new Refusal("unknownPreset", `There is no preset ${JSON.stringify(nameOrFile.slice(0, 60))}. ${hint}`);
  }
  const { preset, problems } = inspectPreset(isFile ? nameOrFile : join(FOLDER, `${nameOrFile}.yaml`));
  if (problems.length === 0) return preset;
  const lines = problems.map((problem) => `\n  ${formatProblem(problem)}`).join("");
  throw new Refusal("badPreset", `The preset ${nameOrFile} cannot be used:${lines}`);
}

/** The cell's preset. A real cell refuses a stand-in. */
export function presetFor({ cell, policy }: Config): Preset {
  const preset = loadPreset(policy.preset);
  if (cell.kind === "embedded" || !preset.standIn) return preset;
  const message = `"${preset.name}" is a scripted stand-in for the embedded cell. Set policy.preset to your policy's.`;
  throw new Refusal("standInRefused", message);
}

/** Refuses a preset that needs a camera which the cell lacks, and a start pose for another arm. */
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
}
