// A data set's keys and units are a preset's, so that the same preset serves whatever is trained on it.
import { Refusal } from "../../core/errors.js";
import type { Preset, PresetState, RotationForm, StatePart } from "../../models/preset.js";
import type { Index } from "./index-file.js";

export const STATE_KEY = "observation.state";
const IMAGE_KEY = /^observation\.images\.\w+$/;
const SERVE = ["{python}", "{pawl}/python/lerobot_server.py", "--checkpoint", "{checkpoint}", "--port", "{port}"];

const TURNS: Readonly<Record<RotationForm, readonly string[]>> = {
  axisAngle: ["rx", "ry", "rz"],
  euler: ["roll", "pitch", "yaw"],
  quaternionXyzw: ["qx", "qy", "qz", "qw"],
};
const POSITION = ["x", "y", "z"];

/** LeRobot has one state vector. */
function oneState(vectors: readonly PresetState[]): PresetState {
  const [{ parts, take } = { parts: ["joints", "gripper"] as const, take: undefined }] = vectors;
  return vectors.length > 1 ? { parts: [...new Set(vectors.flatMap((vector) => vector.parts))] } : { parts, take };
}

/** The same pictures, units and rate, under LeRobot's keys and behind Pawl's LeRobot server. Throws a `Refusal`. */
export function leRobotPreset(preset: Preset): Preset {
  const { name, actions } = preset;
  const refuse = (flaw: string) => new Refusal("badPreset", `The preset ${name} cannot lay out a data set: ${flaw}`);
  if (!Number.isInteger(actions.rateHz)) throw refuse("LeRobot needs a whole actions.rateHz. Round it.");
  const images = Object.entries(preset.images).map(([key, { under: _, ...image }]) => {
    const own = IMAGE_KEY.test(key) ? key : `observation.images.${image.camera.replaceAll(/\W/g, "_")}`;
    return [own, { ...image, layout: "hwc" }] as const;
  });
  if (new Set(images.map(([key]) => key)).size < images.length)
    throw refuse("two of its images have one camera. Give each a key such as observation.images.left.");
  return {
    ...preset,
    standIn: false,
    protocol: "openpi",
    serve: { command: SERVE },
    prompt: { key: undefined },
    extra: undefined,
    images: Object.fromEntries(images),
    state: { [STATE_KEY]: oneState(Object.values(preset.state)) },
    actions: { ...actions, keys: ["actions"], clip: undefined },
  };
}

function stateNames({ parts, take }: PresetState, joints: readonly string[]): string[] {
  const names: Record<StatePart, readonly string[]> = {
    joints,
    toolPosition: POSITION,
    toolAxisAngle: TURNS.axisAngle,
    toolEuler: TURNS.euler,
    toolQuaternionXyzw: TURNS.quaternionXyzw,
    fingerPositions: ["finger", "other_finger"],
    gripper: ["gripper"],
    zero: ["zero"],
  };
  const whole = parts.flatMap((part) => names[part]);
  return take?.map((index) => whole[index] as string) ?? whole;
}

function actionNames({ actions }: Preset, joints: readonly string[]): string[] {
  const motion = actions.space === "joint" ? joints : [...POSITION, ...TURNS[actions.rotation]];
  return [...motion.map((name) => (actions.mode === "relative" ? `delta_${name}` : name)), "gripper"];
}

const plain = (value: object): unknown => JSON.parse(JSON.stringify(value));

/** As a preset's file says it. */
export const statedPreset = (preset: Preset): unknown => plain({ ...preset, name: undefined });

/** What gives the numbers and the pictures their meaning. The rest may change between cutting and serving. */
export function conventionsOf(preset: Preset): unknown {
  const { prompting, images, state, joints, frames, gripper } = preset;
  const { stepsPerChunk: _, ...actions } = preset.actions;
  return plain({ prompting, images, state, joints, frames, actions, gripper: [gripper.open, gripper.closed] });
}

export function layoutOf(preset: Preset, joints: readonly string[]): Index["layout"] {
  const shapes = Object.entries(preset.images).map(([key, { sizePixels, heightPixels = sizePixels }]) => [
    key,
    [heightPixels, sizePixels, 3],
  ]);
  return {
    fps: preset.actions.rateHz,
    images: Object.fromEntries(shapes),
    state: stateNames(preset.state[STATE_KEY] as PresetState, joints),
    action: actionNames(preset, joints),
    conventions: conventionsOf(preset),
  };
}
